from django.urls import path

from inbox.blockers.views import decisions, instructions

urlpatterns = [
    path("decisions", decisions.decisions, name="decisions"),
    path("decisions/<int:decision_id>/reverse", decisions.reverse_one, name="reverse-decision"),
    path("settings/rules", instructions.InstructionsView.as_view(), name="settings-rules"),
]
