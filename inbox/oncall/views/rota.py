"""The rota: who is on call, in which order, and who stands in."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils import timezone

from inbox.config import current, readers
from inbox.core.errors import Refused
from inbox.core.inputs import read_typed
from inbox.core.vocabulary import Route
from inbox.core.zones import zone_names
from inbox.models import Person
from inbox.oncall.actions import rota as actions
from inbox.oncall.queries import oncall
from inbox.oncall.queries import rota as queries
from inbox.oncall.rules.rota import read_shift_length, shift_length_in_words
from inbox.people.queries import one_person
from inbox.web import forms
from inbox.web.access import PageRequest, responders_only

Value = TypeVar("Value")


def rota(request: PageRequest) -> HttpResponseBase:
    steps = {
        "add": _add,
        "remove": _remove,
        "up": lambda request: _move(request, -1),
        "down": lambda request: _move(request, 1),
        "hand-over": _hand_over,
        "schedule": _schedule,
        "override": _override,
        "remove-override": _remove_override,
    }
    return forms.serve(request, _show, {name: responders_only(step) for name, step in steps.items()})


def _show(request: PageRequest, refusal: Refused | None = None) -> HttpResponse:
    now, zone = timezone.now(), _zone()
    turns, overrides = queries.turns(now), queries.coming_overrides(now)
    people = [*(turn.person for turn in turns), *(override.person for override in overrides)]
    troubles = {person: queries.reachability(person) for person in people}
    responders, saved = list(queries.responders()), _schedule_as_typed(now)
    context = {
        "refusal": refusal,
        "shift_length": saved.get("length"),
        "typed": saved | (request.POST.dict() if refusal else {}),
        "now": now,
        "zone": zone,
        "zones": zone_names(zone.key),
        "on_call": oncall.on_call_now(now),
        "chain": oncall.reachable_chain(now),
        "sms_is_on": current().sms_is_on,
        "next_after": current().page_next_after,
        "turns": [(turn, troubles[turn.person]) for turn in turns],
        "overrides": [(override, troubles[override.person]) for override in overrides],
        "responders": responders,
        "others": [person for person in responders if person not in people[: len(turns)]],
    }
    with timezone.override(zone):
        return render(request, "oncall/rota.html", context, status=refusal.status if refusal else 200)


def _schedule_as_typed(now: datetime) -> dict[str, Any]:
    if (rota := queries.the_rota()) is None:
        return {}
    handover = rota.schedule.wall_clock_end(rota.schedule.shift_at(now))
    return {
        "length": shift_length_in_words(rota.shift_length),
        "handover_date": handover.date().isoformat(),
        "handover_time": f"{handover:%H:%M}",
        "time_zone": rota.time_zone,
    }


def _add(request: PageRequest) -> HttpResponse:
    person = _person(request)
    actions.add_to_rota(person=person, by=request.user, via=Route.WEB)
    return forms.done(request, f"{person.name} is on the rota.")


def _remove(request: PageRequest) -> HttpResponse:
    person = _person(request)
    actions.remove_from_rota(person=person, by=request.user, via=Route.WEB)
    return forms.done(request, f"{person.name} is off the rota.")


def _move(request: PageRequest, places: int) -> HttpResponse:
    person = _person(request)
    actions.move_in_rota(person=person, places=places, by=request.user, via=Route.WEB)
    return forms.done(request, f"Moved {person.name}. The current shift stays with its holder.")


def _hand_over(request: PageRequest) -> HttpResponse:
    person = _person(request)
    actions.start_shift_now(person=person, by=request.user, via=Route.WEB)
    return forms.done(request, f"{person.name} has the current shift.")


def _schedule(request: PageRequest) -> HttpResponse:
    actions.set_schedule(
        length=_read(request, "length", "The shift length", read_shift_length),
        handover_date=_read(request, "handover_date", "The hand-over date", _day),
        handover_time=_read(request, "handover_time", "The hand-over time", _time_of_day),
        zone=_read(request, "time_zone", "The time zone", readers.time_zone),
        by=request.user,
        via=Route.WEB,
    )
    return forms.done(request, "The shifts are saved.")


def _override(request: PageRequest) -> HttpResponse:
    person, starts_now = _person(request), not request.POST.get("starts_at", "").strip()
    actions.add_override(
        person=person,
        starts_at=timezone.now() if starts_now else _read(request, "starts_at", "The start", _moment),
        ends_at=_read(request, "ends_at", "The end", _moment),
        by=request.user,
        via=Route.WEB,
    )
    return forms.done(request, f"Added an override for {person.name}.")


def _remove_override(request: PageRequest) -> HttpResponse:
    actions.remove_override(override_id=forms.number(request, "override"), by=request.user, via=Route.WEB)
    return forms.done(request, "The override is removed.")


def _person(request: PageRequest) -> Person:
    return one_person(forms.number(request, "person"))


def _read(request: PageRequest, field: str, what: str, read: Callable[[str], Value]) -> Value:
    return read_typed(read, request.POST.get(field, "").strip(), what=what, field=field)


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ValueError("must be a date such as 2027-03-01") from None


def _time_of_day(text: str) -> time:
    if (found := readers.time_of_day(text)) is None:
        raise ValueError("must be a time of day such as 09:00")
    return found


def _moment(text: str) -> datetime:
    try:
        typed = datetime.fromisoformat(text)
        return typed.replace(tzinfo=typed.tzinfo or _zone()).astimezone(UTC)
    except (ValueError, OverflowError):
        raise ValueError("must be a date and a time, such as 2027-03-01 18:00") from None


def _zone() -> ZoneInfo:
    rota = queries.the_rota()
    return rota.schedule.zone if rota else current().time_zone
