"""Editing the rota. No edit takes the current shift from its holder unless it says so."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.utils import timezone

from inbox.blockers.actions.locking import require_responder
from inbox.config import current
from inbox.core.errors import Conflict, Invalid, NotFound
from inbox.core.events import record_setting
from inbox.core.transactions import atomic_write, save_fields
from inbox.core.vocabulary import Route
from inbox.models import Override, Person, Rota, RotaMember
from inbox.oncall.actions.announcing import announce_gains, plan_before_a_change
from inbox.oncall.queries.plan import Plan
from inbox.oncall.rules.rota import Schedule, shift_length_in_words, starting_with

_FIRST_HANDOVER_TIME = time(9)
_FIRST_SHIFT_LENGTH = timedelta(weeks=1)
_FURTHEST_AHEAD = timedelta(days=2 * 366)
MOST_OVERRIDES = 200


@atomic_write
def add_to_rota(*, person: Person, via: Route, by: Person | None = None) -> None:
    _require_able_to_answer(person)

    def append(people: list[Person]) -> None:
        if person in people:
            raise Conflict(f"{person.name} is already on the rota.", field="person")
        people.append(person)

    _rearrange(append, f"added {person.name} to the rota", by=by, via=via)


@atomic_write
def remove_from_rota(*, person: Person, by: Person, via: Route) -> None:
    def remove(people: list[Person]) -> None:
        del people[_position(person, people)]

    _rearrange(remove, f"took {person.name} off the rota", by=by, via=via)


@atomic_write
def move_in_rota(*, person: Person, places: int, by: Person, via: Route) -> None:
    def move(people: list[Person]) -> None:
        position = _position(person, people)
        people.insert(max(0, position + places), people.pop(position))

    _rearrange(move, f"moved {person.name} {'up' if places < 0 else 'down'} the rota", by=by, via=via)


@atomic_write
def start_shift_now(*, person: Person, by: Person, via: Route) -> None:
    """They take the rest of this shift, and the rota goes on from them."""
    _require_able_to_answer(person)
    before, rota = plan_before_a_change(), _restated_rota(by)
    save_fields(rota, turn=_position(person, before.people))
    _record(before, f"gave {person.name} the current shift", by=by, via=via)


@atomic_write
def set_schedule(
    *, length: timedelta, handover_date: date, handover_time: time, zone: ZoneInfo, by: Person, via: Route
) -> None:
    """A hand-over in the past is moved forward by whole shifts."""
    before, rota, now = plan_before_a_change(), _restated_rota(by), timezone.now()
    _require_within_two_years(handover_date, field="handover_date")
    schedule = Schedule(datetime.combine(handover_date, handover_time), length, zone)
    _save_next_handover(rota, schedule, now, shift_length=length, time_zone=zone.key)
    detail = f"set shifts of {shift_length_in_words(length)}, changing at {handover_time:%H:%M} {zone.key}"
    _record(before, detail, by=by, via=via)


@atomic_write
def add_override(*, person: Person, starts_at: datetime, ends_at: datetime, by: Person, via: Route) -> None:
    require_responder(by)
    _require_able_to_answer(person)
    _require_within_two_years(starts_at.date(), field="starts_at")
    _require_within_two_years(ends_at.date(), field="ends_at")
    before, now = plan_before_a_change(), timezone.now()
    if ends_at <= max(starts_at, now):
        raise Invalid("An override must end after it starts, and in the future.", field="ends_at")
    if Override.objects.filter(ends_at__gt=now).count() >= MOST_OVERRIDES:
        raise Conflict(f"There are already {MOST_OVERRIDES} overrides. Remove one first.")
    Override.objects.create(person=person, starts_at=starts_at, ends_at=ends_at)
    detail = f"put {person.name} on call from {starts_at:%Y-%m-%d %H:%M %Z} to {ends_at:%Y-%m-%d %H:%M %Z}"
    _record(before, detail, by=by, via=via, in_brief=f"added an override for {person.name}")


@atomic_write
def remove_override(*, override_id: int, by: Person, via: Route) -> None:
    require_responder(by)
    before = plan_before_a_change()
    for override in Override.objects.filter(pk=override_id).select_related("person"):
        override.delete()
        _record(before, f"removed an override of {override.person.name}", by=by, via=via)


def _rearrange(edit: Callable[[list[Person]], None], detail: str, *, by: Person | None, via: Route) -> None:
    before, rota = plan_before_a_change(), _restated_rota(by)
    people = list(before.people)
    edit(people)
    rota.members.all().delete()
    RotaMember.objects.bulk_create(
        RotaMember(rota=rota, person=person, position=position) for position, person in enumerate(people)
    )
    save_fields(rota, turn=_turn_that_keeps_the_holder(starting_with(before.people, rota.turn), people))
    _record(before, detail, by=by, via=via)


def _turn_that_keeps_the_holder(in_turn: list[Person], people: list[Person]) -> int:
    """The shift of someone who cannot answer is covered by the next who can, and an edit keeps that so."""
    staying = [person for person in in_turn if person in people]
    turn = people.index(staying[0]) if staying else 0
    holder, would_be = (
        next((person for person in order if person.can_answer), None)
        for order in (staying, starting_with(people, turn))
    )
    return people.index(holder) if holder and holder != would_be else turn


def _record(before: Plan, detail: str, *, by: Person | None, via: Route, in_brief: str = "") -> None:
    record_setting(detail, by=by, via=via)
    announce_gains(before, in_brief or detail, by=by)


def _restated_rota(by: Person | None) -> Rota:
    """Rewrites `turn` and the hand-over date, so that the current shift is shift 0. The rota is locked."""
    if by is not None:
        require_responder(by)
    now, zone = timezone.now(), current().time_zone
    rota = Rota.objects.first() or Rota.objects.create(
        shift_length=_FIRST_SHIFT_LENGTH,
        handover_date=now.astimezone(zone).date() + _FIRST_SHIFT_LENGTH,
        handover_time=_FIRST_HANDOVER_TIME,
        time_zone=zone.key,
    )
    turn = (rota.turn + rota.schedule.shift_at(now)) % max(1, rota.members.count())
    _save_next_handover(rota, rota.schedule, now, turn=turn)
    return rota


def _save_next_handover(rota: Rota, schedule: Schedule, now: datetime, **also: object) -> None:
    handover = schedule.wall_clock_end(schedule.shift_at(now))
    save_fields(rota, handover_date=handover.date(), handover_time=handover.time(), **also)


def _position(person: Person, people: list[Person]) -> int:
    if person not in people:
        raise NotFound(f"{person.name} is not on the rota.", field="person")
    return people.index(person)


def _require_able_to_answer(person: Person) -> None:
    if not person.can_answer:
        why = "a viewer" if person.is_active else "deactivated"
        raise Invalid(f"{person.name} is {why}, so cannot answer a page or be on call.", field="person")


def _require_within_two_years(day: date, *, field: str) -> None:
    if abs(day - timezone.now().date()) > _FURTHEST_AHEAD:
        raise Invalid("That date is more than two years from today.", field=field)
