"""The page of standing answers, and the form with which Insights gives one."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_safe

from inbox.blockers.actions import standing as actions
from inbox.blockers.queries import standing as query
from inbox.blockers.rules.standing import read_span
from inbox.core.durations import in_words
from inbox.core.errors import Refused
from inbox.core.ids import read_id
from inbox.core.inputs import read_typed
from inbox.core.vocabulary import Route
from inbox.web.access import PageRequest, responders_only

_PER_PAGE = 20


@require_safe
def standing_answers(request: PageRequest) -> HttpResponse:
    now = timezone.now()
    context = {
        "page": Paginator(query.in_force(now), _PER_PAGE).get_page(request.GET.get("page")),
        "ended": query.last_ended(now),
        "can_answer": request.user.can_answer,
    }
    return render(request, "standing/answers.html", context)


@responders_only
def revoke(request: PageRequest, standing_id: int) -> HttpResponse:
    if request.method != "POST":  # Signing in again leads back here.
        return redirect("standing")
    try:
        was_in_force = actions.revoke(standing_id=standing_id, by=request.user, via=Route.WEB)
    except Refused as refusal:
        messages.error(request, refusal.detail)
        return redirect("standing")
    if was_in_force:
        messages.success(request, "Revoked. That question will wait for a person again.")
    else:
        messages.warning(request, "That one had already ended. Look below for any that has replaced it.")
    return redirect("standing")


@responders_only
def give(request: PageRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect("insights")
    form = request.POST
    try:
        span = read_typed(read_span, form.get("standing", ""), what="The duration", field="standing")
        given = actions.give_the_usual_answer(
            blocker_id=read_id(form.get("blocker", "")) or 0,
            digest=form.get("digest", ""),
            word=form.get("verdict", ""),
            span=span,
            by=request.user,
            via=Route.WEB,
        )
    except Refused as refusal:
        messages.error(request, refusal.detail)
        return redirect("insights")
    messages.success(request, f'"{given.verdict}" now stands for {in_words(span)}.')
    return redirect("standing")
