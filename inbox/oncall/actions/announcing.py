"""Telling people of the shifts that a change gives them. Never by SMS or a notice: it is not urgent."""

from collections.abc import Callable
from typing import TypeVar

from django.utils import timezone

from inbox import hooks
from inbox.core.links import base_url
from inbox.core.signals import nudge
from inbox.core.transactions import advisory_lock, atomic_write
from inbox.core.zones import zone_of
from inbox.models import Person, ShiftNews
from inbox.oncall.queries.plan import Plan, read_plan

Result = TypeVar("Result")


def plan_before_a_change() -> Plan:
    advisory_lock("rota")
    return read_plan(timezone.now())


def announce_gains(before: Plan, detail: str, *, by: Person | None) -> None:
    """`detail` is the rest of a sentence that starts with whoever made the change."""
    now = timezone.now()
    after, cause = read_plan(now), f"{by.name if by else 'Someone at the command line'} {detail}."
    for news in ShiftNews.objects.select_related("person"):
        if not (before.still_holds(news, now) and after.still_holds(news, now)):
            news.delete()
    for gain in after.gains_over(before, now):
        ShiftNews.objects.create(
            person=gain.person, cause=cause, moment=gain.moment, starts_at=gain.starts_at
        )
        stint = after.stint_in_words(gain, now, zone_of(gain.person))
        hooks.tell(gain.person, f"{stint} {cause}\n{base_url()}/rota")
    nudge()


@atomic_write
def change_person(change: Callable[[], Result], detail: str, *, by: Person) -> Result:
    """Runs a change to whether someone can answer, which moves their shifts."""
    advisory_lock("people")  # Before the rota's, as when a person is added straight to it.
    before = plan_before_a_change()
    result = change()
    announce_gains(before, detail, by=by)
    return result


@atomic_write
def dismiss_news(*, person: Person) -> None:
    ShiftNews.objects.filter(person=person).delete()
