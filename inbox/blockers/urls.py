from django.urls import path

from inbox.blockers.views import decisions, instructions, standing

urlpatterns = [
    path("decisions", decisions.decisions, name="decisions"),
    path("decisions/<int:decision_id>/reverse", decisions.reverse_one, name="reverse-decision"),
    path("standing", standing.standing_answers, name="standing"),
    path("standing/give", standing.give, name="give-standing"),
    path("standing/<int:standing_id>/revoke", standing.revoke, name="revoke-standing"),
    path("settings/rules", instructions.InstructionsView.as_view(), name="settings-rules"),
]
