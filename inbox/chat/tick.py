"""The engine's steps for chat. Each reads before it writes, so an idle tick takes no lock."""

from datetime import datetime, timedelta

from inbox.chat.actions.announcing import announce, catch_up
from inbox.chat.queries.accounts import linked_accounts
from inbox.chat.queries.audience import untold
from inbox.chat.rules import noise
from inbox.config import current
from inbox.core.signals import nudge, nudge_in
from inbox.core.transactions import atomic_write
from inbox.models import Blocker, Event, Post

_EVENTS_A_PASS = 500
_DRAFT_LASTS = _CHANNEL_CATCHES_UP = timedelta(days=1)


def update_chats(now: datetime) -> None:
    if not current().chat_services:
        return
    news = Event.objects.filter(news=True).order_by("pk").values_list("pk", "kind", "at")[:_EVENTS_A_PASS]
    if not news:
        return
    filings = [at for _, kind, at in news if kind == Event.FILED and at <= now + noise.GATHER]
    gathered_at = min(max(filings) + noise.GATHER, min(filings) + noise.GATHER_AT_MOST) if filings else now
    is_full = len(news) == _EVENTS_A_PASS
    if ready := [pk for pk, kind, _ in news if kind != Event.FILED or gathered_at <= now or is_full]:
        if any(kind == Event.SETTINGS for _, kind, _ in news):
            _catch_up(now)
        announce(ready, now)
    if is_full:
        nudge()
    elif gathered_at > now:
        nudge_in((gathered_at - now).total_seconds())


def tidy_chats(now: datetime) -> None:
    if not current().chat_services:
        return
    if (held := linked_accounts().filter(held_until__lte=now)).exists():
        _catch_up(now)
        atomic_write(held.update)(held_until=None)
    if (drafts := Post.objects.filter(kind=Post.Kind.DRAFT, created_at__lt=now - _DRAFT_LASTS)).exists():
        atomic_write(drafts.delete)()


def _catch_up(now: datetime) -> None:
    """After a change of people or rules, the end of quiet hours, or a fault. A link brings no older rows."""
    not_gathering = Blocker.objects.exclude(
        pk__in=Event.objects.filter(news=True, kind=Event.FILED).values("blocker_id")
    )
    for place, rows in untold(not_gathering, now).items():
        since = place.account.linked_at if place.account else now - _CHANNEL_CATCHES_UP
        if ids := [row.pk for row in rows if row.created_at >= since]:
            catch_up(place, ids, now)
