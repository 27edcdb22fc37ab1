from django.urls import path

from inbox.oncall.views import phone, rota

urlpatterns = [
    path("rota", rota.rota, name="rota"),
    path("settings/phone", phone.phone, name="settings-phone"),
]
