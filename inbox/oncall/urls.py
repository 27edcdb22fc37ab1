from django.urls import path

from inbox.oncall.views import phone, rota

urlpatterns = [
    path("rota", rota.RotaView.as_view(), name="rota"),
    path("settings/phone", phone.PhoneView.as_view(), name="settings-phone"),
]
