"""Notices for the notify channels."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

from django.db.models import Q

from inbox.config import current
from inbox.core.durations import counted
from inbox.core.errors import NotFound
from inbox.core.events import record_event, record_events
from inbox.core.marks import marked_at, marked_text
from inbox.core.outbox import enqueue
from inbox.core.set_marks import set_mark
from inbox.core.transactions import advisory_lock, atomic_write
from inbox.core.vocabulary import Impact, Route
from inbox.models import Event, Message, Person
from inbox.notices import queries, rules
from inbox.notices.apprise.client import channel_id

_DIGEST_MARK = "digest"  # its text is the local day of the last one
_NEW_ROWS_MARK = "new-rows-notice"
_NEW_ROWS_SINCE_MARK = "new-rows-since"  # rows from before the setting was turned on are not news
_IDS_KEPT = 500


def post_notice(*, purpose: str, subject: str, lines: Sequence[str] = (), about: Sequence[int] = ()) -> None:
    """Queues one message for each channel. Call it inside a write.

    `subject` and `lines` are the inbox's own words. The rows numbered in `about` are listed below them when
    it is sent, each with its link; if none of them is still open by then, it is not sent.
    """
    payload = _payload(subject, lines, about)
    for url in current().notify_urls:
        enqueue(Message.Channel.NOTICE, purpose=purpose, destination=channel_id(url), payload=payload)


def _payload(subject: str, lines: Sequence[str], ids: Sequence[int]) -> dict[str, Any]:
    kept = list(ids[:_IDS_KEPT])
    return {"subject": subject, "lines": list(lines), "about": kept, "unlisted": len(ids) - len(kept)}


@atomic_write
def send_test_notice(*, destination: str, by: Person, via: Route) -> None:
    channels = [channel_id(url) for url in current().notify_urls]
    if destination not in channels:
        raise NotFound("That channel is no longer in INBOX_NOTIFY_URLS.", field="destination")
    payload = _payload("Test from Blocker Inbox", [f"This channel works. Tested by {by.name}."], [])
    what = f"notify channel {channels.index(destination) + 1}"
    queue_test(Message.Channel.NOTICE, destination=destination, payload=payload, what=what, by=by, via=via)


def queue_test(
    channel: Message.Channel, *, destination: str, payload: dict[str, Any], what: str, by: Person, via: Route
) -> None:
    """A second click while the first test is under way adds nothing."""
    advisory_lock("test", channel, destination)
    if destination not in queries.tests_under_way(channel):
        enqueue(channel, purpose=queries.TEST, destination=destination, payload=payload)
        record_event(None, Event.SETTINGS, by=by, via=via, detail=f"tested {what}")


def keep_result(message: Message, now: datetime) -> None:
    """For the settings page."""
    if message.state != Message.State.CANCELLED:
        set_mark(queries.result_mark(message.channel, message.destination), at=now, text=message.error)


def digest_due(now: datetime) -> date | None:
    config = current()
    if config.digest_at is None:
        return None
    last = marked_text(_DIGEST_MARK)
    return rules.digest_due(
        now, at=config.digest_at, zone=config.time_zone, last=date.fromisoformat(last) if last else None
    )


@atomic_write
def post_digest(*, now: datetime) -> None:
    """A day with nothing to answer has no digest."""
    advisory_lock(_DIGEST_MARK)
    if (day := digest_due(now)) is None:
        return
    set_mark(_DIGEST_MARK, at=now, text=day.isoformat())
    awake = queries.open_rows().filter(Q(snoozed_until=None) | Q(snoozed_until__lte=now))
    if not (rows := list(awake.values_list("pk", "impact"))):
        return
    impacts = Counter(impact for _, impact in rows)
    lines = [", ".join(f"{impacts[impact]} {impact}" for impact in Impact if impacts[impact]) + "."]
    if snoozed := queries.open_rows().filter(snoozed_until__gt=now).count():
        lines.append(f"Not counted: {snoozed} snoozed.")
    subject = f"Daily digest: {counted(len(rows), 'open blocker')}"
    post_notice(purpose="digest", subject=subject, lines=lines, about=[pk for pk, _ in rows])


def new_rows_are_due(now: datetime) -> bool:
    if not current().notify_new:
        return False
    if not rules.has_passed(rules.BATCH_WINDOW, since=marked_at(_NEW_ROWS_MARK), now=now):
        return False
    since = marked_at(_NEW_ROWS_SINCE_MARK)
    return since is None or since > now or queries.unnoticed_rows(since=since).exists()


@atomic_write
def post_new_rows(*, now: datetime) -> None:
    advisory_lock(_NEW_ROWS_MARK)
    if not new_rows_are_due(now):
        return
    since = marked_at(_NEW_ROWS_SINCE_MARK)
    if since is None or since > now:
        since = now - rules.BATCH_WINDOW
        set_mark(_NEW_ROWS_SINCE_MARK, at=since)
    if not (ids := list(queries.unnoticed_rows(since=since).values_list("pk", flat=True))):
        return
    record_events(ids, Event.NOTICED, at=now, detail="listed in a notice of new blockers")
    set_mark(_NEW_ROWS_MARK, at=now)
    subject = f"New blocker #{ids[0]}" if len(ids) == 1 else f"{len(ids)} new blockers"
    post_notice(purpose="new", subject=subject, about=ids)
