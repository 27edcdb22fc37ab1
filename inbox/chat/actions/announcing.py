"""Bringing chat up to date with the rows: new messages, folded in a burst, and edits."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby

from inbox.chat.actions import posting
from inbox.chat.queries.accounts import SLACK, linked_accounts, quiet_until
from inbox.chat.queries.audience import Place, loudness, untold
from inbox.chat.rules import noise
from inbox.chat.rules.noise import Loudness
from inbox.core.transactions import atomic_write, save_fields
from inbox.core.vocabulary import Status
from inbox.models import Blocker, Event, Post


@atomic_write
def announce(event_ids: Sequence[int], now: datetime) -> None:
    """Safe to run twice, or from two processes: it sends only what is lacking."""
    posting.lock_posts()
    events = Event.objects.filter(pk__in=event_ids, news=True)
    for reply in events.filter(kind=Event.REPLIED, blocker__status=Status.OPEN):
        _show_to_the_asker(reply, now)
    row_ids = set(events.values_list("blocker_id", flat=True))
    for place, rows in untold(Blocker.objects.filter(pk__in=row_ids), now).items():
        _post(place, rows, now)
    posting.refresh(Post.objects.filter(rows__in=row_ids).distinct())
    events.update(news=None)


@atomic_write
def catch_up(place: Place, row_ids: Sequence[int], now: datetime) -> None:
    """For rows that have come to belong in a place with no change of their own."""
    posting.lock_posts()
    _post(place, untold(Blocker.objects.filter(pk__in=row_ids), now).get(place, []), now)


def _post(place: Place, rows: Sequence[Blocker], now: datetime) -> None:
    """Each loudness folds alone, so that a quiet burst cannot swallow an urgent row."""
    for level, alike in groupby(sorted(rows, key=loudness, reverse=True), key=loudness):
        if level != Loudness.URGENT and _is_held(place, now):
            continue
        ids = [row.pk for row in alike]
        recent = Post.objects.filter(
            service=place.service,
            place=place.address,
            loudness=level,
            grown_at__gt=now - noise.BURST,
            rows__status=Status.OPEN,
        )
        if fold := recent.filter(kind=Post.Kind.FOLD, created_at__gt=now - noise.FOLD_LASTS).first():
            fold.rows.add(*ids)
            save_fields(fold, grown_at=now)
            posting.refresh([fold])
        elif (
            len(ids) + recent.exclude(kind__in=(Post.Kind.PROMPT, Post.Kind.DRAFT)).count() > noise.MOST_CARDS
        ):
            posting.send(posting.new_post(place.service, place.address, Post.Kind.FOLD, ids, loudness=level))
        else:
            for pk in ids:
                posting.send(
                    posting.new_post(place.service, place.address, Post.Kind.CARD, [pk], loudness=level)
                )


def _show_to_the_asker(reply: Event, now: datetime) -> None:
    """If they asked in chat, where the row's message is by now far above."""
    last = (
        Event.objects.filter(blocker=reply.blocker, kind__in=Event.MESSAGES, pk__lt=reply.pk)
        .order_by("pk")
        .last()
    )
    if last is None or last.kind != Event.ASKED or reply.blocker_id is None:
        return
    for account in linked_accounts().filter(service=last.via, person__username=last.actor):
        if not (account.service == SLACK and quiet_until(account, now)):
            ids = [reply.blocker_id]
            posting.send(
                posting.new_post(
                    account.service, account.user_id, Post.Kind.CARD, ids, loudness=Loudness.LOUD
                )
            )


def _is_held(place: Place, now: datetime) -> bool:
    """Slack has no silent direct message, so in quiet hours the row waits."""
    if place.service != SLACK or place.account is None or not (ends := quiet_until(place.account, now)):
        return False
    save_fields(place.account, held_until=ends)
    return True
