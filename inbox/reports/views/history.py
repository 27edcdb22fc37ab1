"""History, and its exports."""

from dataclasses import replace

from django.http import HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from inbox.blockers.queries.filters import filter_choices, read_filters
from inbox.core.errors import Invalid
from inbox.reports.queries import exports
from inbox.reports.queries import history as settled
from inbox.web.access import PageRequest

_STATUSES = [("", "Settled"), ("answered", "Answered"), ("returned", "Sent back"), ("closed", "Closed")]


@require_safe
def history(request: PageRequest) -> HttpResponse:
    filters, before = read_filters(request.GET), request.GET.get("before", "")
    try:
        rows, older = settled.page(filters, before=before)
    except Invalid as refusal:
        filters, before = replace(filters, problems=(*filters.problems, refusal.detail)), ""
        rows, older = settled.page(filters)
    context = {"filters": filters, "choices": filter_choices(), "statuses": _STATUSES}
    shown = {"lines": [(row, settled.waited(row)) for row in rows], "before": before, "older": older}
    return render(request, "reports/history.html", context | shown)


@require_safe
def export(request: PageRequest, extension: str) -> HttpResponseBase:
    filters = read_filters(request.GET)
    if filters.problems:
        # A file cannot show a warning, and would hold more than was asked for.
        said = "\n".join(["Nothing was exported.", *filters.problems])
        return HttpResponse(said, status=Invalid.status, content_type="text/plain; charset=utf-8")
    if extension == "csv":
        # Read the zone now: the response is streamed after the middleware has deactivated it.
        pieces, kind = exports.as_csv(filters, timezone.get_current_timezone()), "text/csv; charset=utf-8"
    else:
        pieces, kind = exports.as_json(filters), "application/json"
    disposition = f'attachment; filename="blockers-{timezone.localdate()}.{extension}"'
    return StreamingHttpResponse(pieces, content_type=kind, headers={"Content-Disposition": disposition})
