"""Moving urgent rows along the chain."""

import logging
from datetime import datetime
from functools import cache

from django.db import DatabaseError
from django.utils import timezone

from inbox.config import current
from inbox.core.signals import nudge, nudge_in
from inbox.models import Blocker, Chain, Message
from inbox.oncall.actions import chain as steps
from inbox.oncall.actions.texts import reschedule_waiting_for_people
from inbox.oncall.queries.oncall import chains_for
from inbox.oncall.queries.ways import hash_of, ways_to
from inbox.oncall.sms import client

logger = logging.getLogger(__name__)

# Texts go out between passes, so a long backlog cannot hold up a new row's page.
_ROWS_A_PASS = 100


def advance_paging(now: datetime) -> None:
    """One step of the tick."""
    if current().can_page and (ready := _can_now_page(now)):
        reschedule_waiting_for_people(ready)
        now = max(now, timezone.now())
    due = Chain.objects.filter(due_at__lte=now).values_list("round", "pk", "blocker_id")
    unpaged_first = sorted(due)
    for _, chain_id, blocker_id in unpaged_first[:_ROWS_A_PASS]:
        try:
            steps.advance_chain(chain_id=chain_id, blocker_id=blocker_id)
        except DatabaseError:
            raise
        except Exception:
            logger.exception("Paging for #%s failed", blocker_id)
    if len(unpaged_first) > _ROWS_A_PASS:
        nudge()
    if Chain.objects.filter(news__in=steps.NEWS).exists():
        steps.announce_news()
    if current().sms_is_on:
        client.load_library()
    if current().can_page:
        _nudge_when_a_text_is_due(now)


def _nudge_when_a_text_is_due(now: datetime) -> None:
    """Runs the engine early for a delayed or retried message that falls due before the next tick."""
    soon = Message.objects.filter(due_at__gt=now, due_at__lte=now + current().tick)
    # Not filtered by channel in SQL, where that would choose the index that holds every text ever sent.
    prompt = (Message.Channel.SMS, *current().chat_services)
    if times := [at for channel, at in soon.values_list("channel", "due_at") if at and channel in prompt]:
        nudge_in(max(0.0, (min(times) - timezone.now()).total_seconds()))


def _can_now_page(now: datetime) -> list[int]:
    """The rows that have reached nobody, and whose people or ways to them have changed."""
    waiting = Chain.objects.filter(waits_for_people=True)
    if not (seen := dict(waiting.values_list("blocker_id", "ways"))):
        return []
    rows = Blocker.objects.filter(pk__in=waiting.values("blocker_id"))
    chains = chains_for(list(rows.only("agent", "project", "kind", "approvers", "proposal")), now)
    ways_of = cache(ways_to)
    hashed = cache(lambda *people: hash_of(way for person in people for way in ways_of(person)))
    return [pk for pk, people in chains.items() if hashed(*people) != seen.get(pk)]
