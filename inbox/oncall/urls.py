from django.urls import path

from inbox.oncall.views import people, phone, rota

urlpatterns = [
    path("rota", rota.RotaView.as_view(), name="rota"),
    path("settings/people", people.PeopleOnCallView.as_view(), name="settings-people"),
    path("settings/phone", phone.PhoneView.as_view(), name="settings-phone"),
]
