from django.urls import path

from inbox.chat import views

urlpatterns = [path("settings/chat", views.ChatView.as_view(), name="settings-chat")]
