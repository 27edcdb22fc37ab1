"""Notices for the notify channels."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

from django.db.models import Q, TextField
from django.db.models.functions import Cast

from inbox.config import current
from inbox.core.courier import Send
from inbox.core.durations import counted
from inbox.core.errors import NotFound
from inbox.core.events import record_events, record_setting
from inbox.core.outbox import enqueue
from inbox.core.send_errors import Retryability, SendFailed
from inbox.core.state import inbox_state, last_run, record_run, update_inbox_state
from inbox.core.transactions import advisory_lock, atomic_write
from inbox.core.vocabulary import Impact, Route
from inbox.models import ChannelResult, Event, LastRun, Message, Person
from inbox.notices import queries, rules
from inbox.notices.apprise.client import channel_id

_IDS_KEPT = 500


def post_notice(*, purpose: str, subject: str, lines: Sequence[str] = (), about: Sequence[int] = ()) -> None:
    """Queues one message for each channel. Call it inside a write.

    `subject` and `lines` are the inbox's own words. The rows numbered in `about` are listed below them when
    it is sent, each with its link; if none of them is still open by then, it is not sent.
    """
    payload = _payload(subject, lines, about)
    copies = [
        enqueue(Message.Channel.NOTICE, purpose=purpose, destination=channel_id(url), payload=payload).pk
        for url in current().notify_urls
    ]
    if len(copies) > 1:
        Message.objects.filter(pk__in=copies).update(payload={**payload, "copies": copies})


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
        record_setting(f"tested {what}", by=by, via=via)


def without_retries_if_test(message: Message, send: Send) -> Send:
    """Whoever pressed the test button wants the result now, and no stray test hours later."""

    def once() -> str:
        try:
            return send()
        except SendFailed as failure:
            raise SendFailed(failure.reason, Retryability.PERMANENT, code=failure.code) from None

    return once if message.purpose == queries.TEST else send


def record_result(message: Message, now: datetime) -> None:
    if message.state != Message.State.CANCELLED:
        result = {"at": now, "error": message.error}
        ChannelResult.objects.update_or_create(destination=message.destination, defaults=result)


@atomic_write
def record_reached(message: Message, recipients: list[str]) -> None:
    """Those of one URL's recipients who have the notice, so that the next try leaves them out."""
    Message.objects.filter(pk=message.pk).update(payload={**message.payload, "reached": recipients})


def prune_channel_results() -> None:
    results = ChannelResult.objects.exclude(pk__in=[channel_id(url) for url in current().notify_urls])
    results.exclude(pk__in=queries.agents_with_callbacks().values_list(Cast("pk", TextField()))).delete()


def digest_due(now: datetime) -> date | None:
    config = current()
    if config.digest_at is None:
        return None
    return rules.digest_due(
        now, at=config.digest_at, zone=config.time_zone, last=inbox_state().last_digest_on
    )


@atomic_write
def post_digest(*, now: datetime) -> None:
    """A day with nothing to answer has no digest."""
    advisory_lock("digest")
    if (day := digest_due(now)) is None:
        return
    update_inbox_state(last_digest_on=day)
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
    if not rules.has_passed(rules.BATCH_WINDOW, since=last_run(LastRun.Job.NEW_ROWS_NOTICE), now=now):
        return False
    since = inbox_state().new_rows_since
    return since is None or since > now or queries.unnoticed_rows(since=since).exists()


@atomic_write
def post_new_rows(*, now: datetime) -> None:
    advisory_lock("new-rows-notice")
    if not new_rows_are_due(now):
        return
    since = inbox_state().new_rows_since
    if since is None or since > now:  # The setting has just been turned on, or the clock was wrong.
        since = now - rules.BATCH_WINDOW
        update_inbox_state(new_rows_since=since)
    if not (ids := list(queries.unnoticed_rows(since=since).values_list("pk", flat=True))):
        return
    record_events(ids, Event.NOTICED, at=now, detail="listed in a notice of new blockers")
    record_run(LastRun.Job.NEW_ROWS_NOTICE, at=now)
    subject = f"New blocker #{ids[0]}" if len(ids) == 1 else f"{len(ids)} new blockers"
    post_notice(purpose="new", subject=subject, about=ids)
