"""What is too large to put in a row's page: its pictures, and the bodies of its earlier revisions."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from inbox.models import Attachment, BodyText
from inbox.triage.queries.carried import earlier_question
from inbox.triage.views.contexts import find_row
from inbox.web.access import PageRequest


@require_safe
def picture(request: PageRequest, blocker_id: int, attachment_id: int) -> HttpResponse:
    """Only through a row that shows it. Its type was read from its bytes when it was uploaded."""
    row = find_row(blocker_id)
    found = get_object_or_404(Attachment, pk=attachment_id, blockers=row)
    name = f"blocker-{row.pk}-{found.pk}.{found.media_type.removeprefix('image/')}"
    headers = {
        "Content-Disposition": content_disposition_header(as_attachment=False, filename=name),
        "Cross-Origin-Resource-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
    }
    return HttpResponse(bytes(found.content), content_type=found.media_type, headers=headers)


@require_safe
def earlier_revision(request: PageRequest, blocker_id: int, revision: int) -> HttpResponse:
    row = find_row(blocker_id)
    was = earlier_question(row.pk, revision)
    if was is None:
        raise Http404
    text = BodyText.read(was["body"]["key"]) if was.get("body") else None
    context = {"row": row, "was": was, "text": text, "can_answer": request.user.can_answer}
    return render(request, "triage/revision.html", context)
