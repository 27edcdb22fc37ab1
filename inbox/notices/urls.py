from django.urls import path

from inbox.notices import views

urlpatterns = [
    path("settings/channels", views.channels, name="settings-channels"),
    path("settings/channels/test-notice", views.try_notice, name="settings-channels-test-notice"),
    path("settings/channels/test-callback", views.try_callback, name="settings-channels-test-callback"),
]
