from django.urls import path, re_path

from inbox.triage.views import changes, reading
from inbox.triage.views.steps import STEPS

_STEP = f"(?P<step>{'|'.join(STEPS)})"

urlpatterns = [
    path("", reading.table, name="table"),
    path("live", reading.live_table, name="live-table"),
    path("b/<int:blocker_id>", reading.row, name="row"),
    path("b/<int:blocker_id>/", reading.row),
    path("b/<int:blocker_id>/evidence", reading.evidence, name="row-evidence"),
    path("b/<int:blocker_id>/standing", reading.live_row, name="row-standing"),
    re_path(rf"^b/(?P<number>[0-9]{{1,18}})/{_STEP}$", changes.change_row, name="change-row"),
    re_path(rf"^rows/{_STEP}$", changes.change_rows, name="change-rows"),
    path("note-check", changes.check_note, name="note-check"),
]
