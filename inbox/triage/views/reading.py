"""Reading the table and a row."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRefresh

from inbox.triage.queries.timeline import last_change
from inbox.triage.views import contexts
from inbox.web.access import PageRequest


@require_safe
def table(request: PageRequest) -> HttpResponse:
    return render(request, "triage/table.html", contexts.table_page(request))


@require_safe
def live_table(request: PageRequest) -> HttpResponse:
    if request.headers.get("Inbox-Version") == contexts.table_version():
        return HttpResponse(status=204)
    return render(request, "triage/update.html", contexts.live_table(request))


@require_safe
def row(request: PageRequest, blocker_id: int) -> HttpResponse:
    context = contexts.row_page(request, blocker_id, typed=contexts.take_kept(request, blocker_id))
    return render(request, "triage/row.html", context)


@require_safe
def evidence(request: PageRequest, blocker_id: int) -> HttpResponse:
    return render(request, "triage/panel.html", contexts.row_evidence(request, blocker_id))


@require_safe
def live_row(request: PageRequest, blocker_id: int) -> HttpResponse:
    """For a row's open page. `read` is the question that the page was opened on."""
    if "opened_at" in request.GET:
        # A tab that was opened before an upgrade has another script.
        return HttpResponseClientRefresh()
    if request.GET.get("seen") == contexts.table_version():
        return HttpResponse(status=204)
    context = contexts.row_page(request, blocker_id)
    line = context["line"]
    has_changed = line.row.is_open and request.GET.get("read", line.question) != line.question
    context |= {"has_changed": has_changed, "what_changed": last_change(blocker_id) if has_changed else ""}
    # A long body is slow to render, and the page asks again whenever anything in the inbox changes.
    context["has_carried"] = request.GET.get("carried") == line.carried_version
    return render(request, "triage/blocker.html", context)
