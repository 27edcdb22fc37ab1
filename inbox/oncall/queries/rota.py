"""What the rota page and the phone page show."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet

from inbox.models import Override, Person, Role, Text
from inbox.oncall.queries.oncall import members
from inbox.oncall.queries.ways import phone_of, why_unreachable
from inbox.oncall.sms.rules.twilio_errors import ErrorCategory

_TEXTS_SHOWN = 5


@dataclass(frozen=True)
class Turn:
    """A member's current or next shift. The current one has no start."""

    person: Person
    starts_at: datetime | None
    ends_at: datetime


def turns(now: datetime) -> list[Turn]:
    """In the rota's order."""
    in_order = members()
    if not in_order:
        return []
    rota = in_order[0].rota
    schedule = rota.schedule
    this_shift = schedule.shift_at(now)
    found = []
    for position, member in enumerate(in_order):
        shift = this_shift + (position - rota.turn - this_shift) % len(in_order)
        starts_at = schedule.end(shift - 1) if shift > this_shift else None
        found.append(Turn(member.person, starts_at, schedule.end(shift)))
    return found


def coming_overrides(now: datetime) -> list[Override]:
    overrides = Override.objects.filter(ends_at__gt=now).select_related("person__phone")
    return list(overrides.order_by("starts_at", "pk"))


def responders() -> QuerySet[Person]:
    return Person.objects.filter(is_active=True).exclude(role=Role.VIEWER).order_by("username")


def delivery_problem(person: Person) -> str:
    """A sentence on why texts to them do not arrive, or nothing."""
    if why := why_unreachable(person):
        return f"{person.name} {why}."
    phone = phone_of(person)
    if phone.error_category is ErrorCategory.SET_UP:
        return f"The last text failed. {phone.fault}"
    return ""


def last_texts(person: Person) -> list[Text]:
    return list(Text.objects.filter(person=person).order_by("-at")[:_TEXTS_SHOWN])
