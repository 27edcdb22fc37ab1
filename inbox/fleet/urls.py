from django.urls import path

from inbox.fleet.views import roster, settings

urlpatterns = [
    path("agents", roster.agents, name="agents"),
    path("agents/<int:heartbeat_id>/forget", roster.forget, name="agents-forget"),
    path("agents/<int:heartbeat_id>/restart", roster.restart, name="agents-restart"),
    path("settings/agents", settings.AgentListView.as_view(), name="settings-agents"),
    path("settings/agents/<int:agent_id>", settings.AgentView.as_view(), name="settings-agent"),
]
