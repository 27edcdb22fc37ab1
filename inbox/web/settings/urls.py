from django.urls import path

from inbox.web.settings import account, agents, people

urlpatterns = [
    path("settings", account.account, name="settings"),
    path("settings/agents", agents.agents, name="settings-agents"),
    path("settings/agents/<int:agent_id>", agents.agent, name="settings-agent"),
    path("settings/people", people.people, name="settings-people"),
]
