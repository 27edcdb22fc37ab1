"""The Decisions page."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from inbox.blockers.actions.decisions import reverse_decision
from inbox.blockers.queries import decisions as query
from inbox.blockers.rules.bodies import MAX_NOTE
from inbox.core.errors import Invalid, Refused
from inbox.core.ids import read_id
from inbox.core.masking import looks_secret
from inbox.core.vocabulary import Route
from inbox.models import Decision
from inbox.web.access import PageRequest, responders_only

_TABS = (("", "All"), ("costly", "Costly to undo"), ("other", "Others"))
_LOOKS_SECRET = (
    "This note seems to hold a secret. It would be stored, and shown to everyone here and to the agent."
)


@require_safe
def decisions(request: PageRequest) -> HttpResponse:
    part = asked if (asked := request.GET.get("show", "")) in query.PARTS else ""
    after = read_id(request.GET.get("after", ""))
    rows, older = query.page(part=part, after=after)
    context = {"decisions": rows, "tabs": _TABS, "part": part, "after": after, "older": older}
    return render(request, "reports/decisions.html", context)


@responders_only
def reverse_one(request: PageRequest, decision_id: int) -> HttpResponse:
    if request.method != "POST":  # Signing in again leads back here.
        return redirect("decisions")
    note = request.POST.get("note", "")
    try:
        if looks_secret(note[:MAX_NOTE]) and "despite_secret" not in request.POST:
            raise Invalid(_LOOKS_SECRET, field="note", code="secret")
        decision = reverse_decision(decision_id=decision_id, note=note, by=request.user, via=Route.WEB)
    except Refused as refusal:
        return _again(request, decision_id, note, refusal)
    messages.success(request, f"Reversed. Your note will be in the next brief of {decision.filer.name}.")
    return redirect(f"{reverse('decisions')}?{request.GET.urlencode()}".removesuffix("?"))


def _again(request: PageRequest, decision_id: int, note: str, refusal: Refused) -> HttpResponse:
    """The one decision, with the note as it was typed."""
    context = {"decision": get_object_or_404(Decision, pk=decision_id), "note": note, "refusal": refusal}
    return render(request, "reports/reversal.html", context, status=refusal.status)
