from django.urls import path

from inbox.web.settings import account, people

urlpatterns = [
    path("settings", account.account, name="settings"),
    path("settings/people", people.people, name="settings-people"),
]
