"""The forms of the table and of a row's page. A script gets the table back; a plain form, a redirect."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from inbox.blockers.rules.bodies import MAX_NOTE
from inbox.core.ids import read_id
from inbox.core.text import visible
from inbox.triage.views import contexts, steps
from inbox.web.access import PageRequest, responders_only


@responders_only
def change_row(request: PageRequest, number: str, step: str) -> HttpResponse:
    row = contexts.find_row(int(number))
    # A sign-in that interrupted the form ends here with a GET.
    if request.method != "POST":
        return redirect("row", row.pk)
    revision = read_id(request.POST.get("revision", "1")) or 0
    target = steps.Target(
        row.pk, revision, request.POST.get("digest", ""), is_unread="unread" in request.POST
    )
    outcome = steps.take_step(step, [target], _form(request), by=request.user)
    if request.htmx:
        return _updated_table(request, outcome)
    if outcome.problems:
        context = contexts.row_page(request, row.pk) | _kept(request, outcome)
        return render(request, "triage/row.html", context, status=outcome.status)
    messages.success(request, outcome.said)
    if note := outcome.notes.get(row.pk) or _unsent_note(request, step):
        contexts.keep_note(request, row.pk, note)
        return redirect("row", row.pk)
    return _to_the_table(request) if request.POST.get("from") == "table" else redirect("row", row.pk)


@responders_only
def change_rows(request: PageRequest, step: str) -> HttpResponse:
    """Each of `rows` is a row's number, its revision and optionally its digest, with colons between."""
    if request.method != "POST":
        return _to_the_table(request)
    unread = request.POST.getlist("unread")
    triples = (f"{text}::".split(":")[:3] for text in dict.fromkeys(request.POST.getlist("rows")))
    targets = [
        steps.Target(read_id(number) or 0, read_id(revision) or 0, digest, is_unread=number in unread)
        for number, revision, digest in triples
    ]
    outcome = steps.take_step(step, targets, _form(request), by=request.user)
    if request.htmx:
        return _updated_table(request, outcome)
    if outcome.said:
        messages.success(request, outcome.said)
    if _unsent_note(request, step):
        messages.warning(request, "Your note was not sent: only an answer or sending back takes one.")
    if not outcome.problems:
        return _to_the_table(request)
    selected = [target.blocker_id for target in targets] if outcome.status == 422 else []
    context = contexts.table_page(request) | _kept(request, outcome) | {"selected": selected}
    return render(request, "triage/table.html", context, status=outcome.status)


@require_POST
@sensitive_post_parameters()
def check_note(request: PageRequest) -> HttpResponse:
    """The warning to show under a note that is being typed, or nothing. The note is not kept."""
    warning = steps.SECRET_WARNING if steps.holds_secret(request.POST.get("note", "")) else ""
    return HttpResponse(warning, content_type="text/plain; charset=utf-8")


def _form(request: PageRequest) -> dict[str, str]:
    return {name: str(value) for name, value in request.POST.items()}


def _unsent_note(request: PageRequest, step: str) -> str:
    note = visible(request.POST.get("note", ""))[:MAX_NOTE]
    return note if note.strip() and step not in steps.STEPS_WITH_NOTES else ""


def _kept(request: PageRequest, outcome: steps.Outcome) -> contexts.Context:
    return {"outcome": outcome, "note": visible(request.POST.get("note", ""))}


def _updated_table(request: PageRequest, outcome: steps.Outcome) -> HttpResponse:
    context = contexts.live_table(request) | {"outcome": outcome}
    return render(request, "triage/update.html", context, status=outcome.status)


def _to_the_table(request: PageRequest) -> HttpResponse:
    query = request.GET.urlencode()
    return redirect(reverse("table") + (f"?{query}" if query else ""))
