from collections import Counter

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from inbox.core.errors import NotFound
from inbox.core.vocabulary import Route
from inbox.fleet.actions.jobs import restart_job
from inbox.fleet.actions.outages import forget_copy
from inbox.fleet.queries.roster import roster
from inbox.fleet.rules.stalls import State
from inbox.models.agents import DEFAULT_PROJECT
from inbox.web.access import PageRequest, responders_only

PAGE_SIZE = 100


@require_safe
def agents(request: PageRequest) -> HttpResponse:
    everyone = roster()
    page = Paginator(everyone.entries, PAGE_SIZE).get_page(request.GET.get("page"))
    everyone.add_details(list(page))
    states = Counter(entry.state for entry in everyone.entries)
    context = {
        "page": page,
        "states": [(state, states[state]) for state in State if states[state]],
        "default_project": DEFAULT_PROJECT,
    }
    return render(request, "fleet/agents.html", context)


@require_POST
@responders_only
def forget(request: PageRequest, heartbeat_id: int) -> HttpResponse:
    try:
        name = forget_copy(heartbeat_id=heartbeat_id, by=request.user, via=Route.WEB)
    except NotFound as refusal:
        messages.info(request, refusal.detail)
    else:
        messages.success(request, f"{name} is no longer watched. If it beats again, it comes back.")
    return redirect("agents")


@require_POST
@responders_only
def restart(request: PageRequest, heartbeat_id: int) -> HttpResponse:
    job, stop = request.POST.get("job", ""), request.POST.get("stop", "")
    try:
        restart_job(heartbeat_id=heartbeat_id, job=job, stop=stop, by=request.user, via=Route.WEB)
    except NotFound as refusal:
        messages.info(request, refusal.detail)
    else:
        messages.success(request, f"{job} runs again at its next turn.")
    return redirect("agents")
