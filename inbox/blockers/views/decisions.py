"""The Decisions page."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from inbox.blockers.actions.decisions import reverse_decision
from inbox.blockers.forms import ReversalForm
from inbox.blockers.queries import decisions as query
from inbox.core.errors import Invalid, Refused
from inbox.core.ids import read_id
from inbox.core.vocabulary import Route
from inbox.models import Decision
from inbox.web.access import PageRequest, responders_only

_TABS = (("", "All"), ("costly", "Costly to undo"), ("other", "Others"))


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
    form, status = ReversalForm(request.POST), Invalid.status
    if form.is_valid():
        note = form.cleaned_data["note"]
        try:
            decision = reverse_decision(decision_id=decision_id, note=note, by=request.user, via=Route.WEB)
        except Refused as refusal:
            status = refusal.status
            form.add_error(
                "note" if refusal.field == "note" else None, refusal.detail.replace("`note`", "The note")
            )
        else:
            messages.success(
                request, f"Reversed. Your note will be in the next brief of {decision.filer.name}."
            )
            return redirect(f"{reverse('decisions')}?{request.GET.urlencode()}".removesuffix("?"))
    decision, has_secret = get_object_or_404(Decision, pk=decision_id), form.has_error("note", "secret")
    context = {"decision": decision, "form": form, "errors": form.errors, "has_secret": has_secret}
    return render(request, "reports/reversal.html", context, status=status)
