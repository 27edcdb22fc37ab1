"""Sending one message: claim it with a lease, check it, send outside any transaction, record the result."""

import logging
import time
from datetime import datetime, timedelta
from functools import partial

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from inbox.chat import courier as chat
from inbox.core import reserve
from inbox.core.connection import is_outage, reset_connection
from inbox.core.courier import Courier, Send
from inbox.core.send_errors import Retryability, SendFailed
from inbox.core.signals import nudge
from inbox.core.transactions import atomic_write, save_fields
from inbox.models import Message
from inbox.notices.apprise import courier as notice
from inbox.notices.callbacks import courier as callback
from inbox.oncall.sms import courier as sms

logger = logging.getLogger(__name__)

COURIERS: dict[str, Courier] = {
    Message.Channel.SMS: sms,
    Message.Channel.NOTICE: notice,
    Message.Channel.CALLBACK: callback,
    Message.Channel.SLACK: chat,
    Message.Channel.TELEGRAM: chat,
}
# Longer than any channel's timeout, so that only a send whose process died outlives it.
LEASE = timedelta(seconds=30)
SENDING_THREADS = 24
# All but texts may take only some of those threads, so that hung sends block no other channel.
_MAX_THREADS = {
    Message.Channel.NOTICE: 4,
    Message.Channel.CALLBACK: 8,
    Message.Channel.SLACK: 3,
    Message.Channel.TELEGRAM: 3,
}
_TEXTS_A_PASS = 500
_RECORD_AGAIN_SECONDS = 0.25


def due_messages(now: datetime) -> list[int]:
    """Every due text; and of the others, one for each destination that has none under way."""
    due = Message.objects.filter(due_at__lte=now).order_by("due_at", "pk")
    if not due.exists():
        return []
    found = list(_in_channel(due, Message.Channel.SMS).values_list("pk", flat=True)[:_TEXTS_A_PASS])
    leased = Message.objects.filter(due_at__gt=now, state=Message.State.SENDING)
    under_way = set(leased.values_list("channel", "destination"))
    for channel, max_threads in _MAX_THREADS.items():
        busy = [destination for of, destination in under_way if of == channel]
        while len(busy) < max_threads:
            # One query for each message, so that one destination's backlog cannot hide another's message.
            free = _in_channel(due, channel).exclude(destination__in=busy)
            if (first := free.values_list("pk", "destination").first()) is None:
                break
            found.append(first[0])
            busy.append(first[1])
    return found


def _in_channel(messages: QuerySet[Message], channel: str) -> QuerySet[Message]:
    # With `channel=`, SQLite would choose the index of every message ever sent over that of the due ones.
    return messages.exclude(channel__in=[other for other in Message.Channel.values if other != channel])


def deliver(message_id: int) -> None:
    """Safe to call twice, or from two processes: only one claim succeeds."""
    claimed = reserve.run(partial(_claim, message_id))
    if claimed is None:
        return
    attempt, send = claimed
    outcome: str | SendFailed
    try:
        outcome = send()
    except SendFailed as failure:
        outcome = failure
    except Exception:
        logger.exception("Sending message %s failed in an unforeseen way", message_id)
        outcome = SendFailed("The send broke off; the server's log has the cause.", Retryability.UNKNOWN)
    _record_with_retries(message_id, attempt, outcome)


def _record_with_retries(message_id: int, attempt: int, outcome: str | SendFailed) -> None:
    """A send that is never recorded is sent again, so keep trying while the database restarts."""
    deadline = time.monotonic() + LEASE.total_seconds()
    while True:
        try:
            return reserve.run(partial(_record, message_id, attempt, outcome))
        except Exception as error:
            if not is_outage(error) or time.monotonic() > deadline:
                raise
            reset_connection()
            time.sleep(_RECORD_AGAIN_SECONDS)


@atomic_write
def _claim(message_id: int) -> tuple[int, Send] | None:
    now = timezone.now()
    if not Message.objects.filter(pk=message_id, due_at__lte=now).update(due_at=now + LEASE):
        return None
    message = Message.objects.get(pk=message_id)
    if message.state == Message.State.SENDING:
        _fail(message, SendFailed("The server stopped while it was sending.", Retryability.UNKNOWN), now)
        if message.due_at is None:
            return None
    save_fields(message, state=Message.State.SENDING, tries=message.tries + 1)
    try:
        with transaction.atomic():
            send = COURIERS[message.channel].prepare(message, now)
    except Exception as error:
        if is_outage(error):
            raise
        # Left pending, it would be first in line for its destination for ever.
        logger.exception("Message %s cannot be prepared", message_id)
        _fail(
            message, SendFailed("It could not be worded; the log has the cause.", Retryability.PERMANENT), now
        )
        return None
    if send is None:
        _conclude(message, now, Message.State.CANCELLED)
        return None
    save_fields(message, due_at=timezone.now() + LEASE)  # Preparing may have waited for locks.
    return message.tries, send


@atomic_write
def _record(message_id: int, attempt: int, outcome: str | SendFailed) -> None:
    now = timezone.now()
    still_ours = Message.objects.select_for_update().filter(state=Message.State.SENDING, tries=attempt)
    for message in still_ours.filter(pk=message_id):
        if isinstance(outcome, SendFailed):
            _fail(message, outcome, now)
        else:
            save_fields(message, reference=outcome, error="", error_code=None)
            _conclude(message, now, Message.State.SENT)


def _fail(message: Message, failure: SendFailed, now: datetime) -> None:
    logger.warning("Message %s (%s) was not sent: %s", message.pk, message.channel, failure.reason)
    cut_off = failure.retryability is Retryability.UNKNOWN
    save_fields(
        message, error=failure.reason, error_code=failure.code, interruptions=message.interruptions + cut_off
    )
    pauses = COURIERS[message.channel].BACK_OFF[message.tries - 1 :]
    if failure.retry_after:
        # Being told to wait is no failed try.
        save_fields(message, tries=message.tries - 1)
        _conclude(message, now, Message.State.PENDING, again_at=now + timedelta(seconds=failure.retry_after))
    elif cut_off and message.interruptions == 1:
        # Retry once, immediately: a double page is better than a lost one.
        _conclude(message, now, Message.State.PENDING, again_at=now)
    elif failure.retryability is Retryability.TEMPORARY and pauses:
        _conclude(message, now, Message.State.PENDING, again_at=now + pauses[0])
    else:
        _conclude(message, now, Message.State.FAILED)


def _conclude(
    message: Message, now: datetime, state: Message.State, again_at: datetime | None = None
) -> None:
    save_fields(message, state=state, due_at=again_at, finished_at=None if again_at else now)
    COURIERS[message.channel].finish(message, now)
    nudge()  # The next message for this destination, or the next person, may be due now.
