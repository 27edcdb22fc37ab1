from django.urls import path, re_path

from inbox.triage.views import approvers, attachments, away, changes, erasing, reading
from inbox.triage.views.steps import STEPS

_STEP = f"(?P<step>{'|'.join(STEPS)})"

urlpatterns = [
    path("", reading.table, name="table"),
    path("live", reading.live_table, name="live-table"),
    path("b/<int:blocker_id>", reading.row, name="row"),
    path("b/<int:blocker_id>/", reading.row),
    path("b/<int:blocker_id>/evidence", reading.evidence, name="row-evidence"),
    path("b/<int:blocker_id>/standing", reading.live_row, name="row-standing"),
    path("b/<int:blocker_id>/changes", changes.preview_edit, name="preview-edit"),
    path("b/<int:blocker_id>/erase", erasing.erase_part, name="erase"),
    path("b/<int:blocker_id>/pictures/<int:attachment_id>", attachments.picture, name="row-picture"),
    path("b/<int:blocker_id>/revisions/<int:revision>", attachments.earlier_revision, name="row-revision"),
    re_path(rf"^b/(?P<number>[0-9]{{1,18}})/{_STEP}$", changes.change_row, name="change-row"),
    re_path(rf"^rows/{_STEP}$", changes.change_rows, name="change-rows"),
    path("note-check", changes.check_note, name="note-check"),
    path("settings/away", away.AwayView.as_view(), name="settings-away"),
    path("settings/approvers", approvers.ApproversView.as_view(), name="settings-approvers"),
]
