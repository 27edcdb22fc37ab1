"""The courier of callbacks.

An answer is collected in a short write between connecting and sending. Any earlier, and an agent that is
down would count as having its answer; any later, and a person could undo one that is already on its way.
"""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from inbox.blockers.queries.messages import messages_of
from inbox.blockers.queries.serializers import as_row, timestamp
from inbox.core.courier import Send
from inbox.core.events import record_event
from inbox.core.send_errors import Retryability, SendFailed
from inbox.core.tokens import sha256_hex
from inbox.core.vocabulary import Route
from inbox.models import Agent, Blocker, Event, Message
from inbox.notices.actions.notices import record_result, without_retries_if_test
from inbox.notices.callbacks import actions, client
from inbox.notices.queries import MESSAGE, TEST, why_withheld

BACK_OFF: tuple[timedelta, ...] = tuple(
    timedelta(seconds=seconds) for seconds in (5, 15, 60, 300, 1800, 2 * 3600, 5 * 3600, 10 * 3600, 10 * 3600)
)
_WITHHELD = "The answer was withheld at the last moment."


def prepare(message: Message, now: datetime) -> Send | None:
    agent = _agent(message)
    release: Callable[[], dict[str, Any]]
    if message.purpose == TEST:
        if agent.is_revoked or not agent.callback_url:
            return None
        release = partial(_event, "inbox.test", now, {"agent": agent.name})
    elif _why_withheld(message):
        return None
    else:
        release = partial(_release, message.payload["blocker"], _revision(message))
    send = partial(
        client.post,
        agent.callback_url,
        secret=agent.callback_secret,
        webhook_id=message.payload["webhook_id"],
        release=release,
    )
    return without_retries_if_test(message, send)


def finish(message: Message, now: datetime) -> None:
    if message.purpose != TEST and (line := _history_line(message)):
        record_event(_blocker(message), Event.CALLBACK, by=None, via=Route.CALLBACK, detail=line)
    if message.error != _WITHHELD:
        record_result(message, now)
    agent = Agent.objects.filter(pk=message.destination)
    if message.error_code == client.GONE:
        # Callbacks stop until the agent has another URL, or this one passes a test.
        agent.update(gone_callback_hash=sha256_hex(_agent(message).callback_url))
    elif message.state == Message.State.SENT:
        agent.exclude(gone_callback_hash="").update(gone_callback_hash="")


def _release(blocker_id: int, revision: int | None) -> dict[str, Any]:
    blocker = actions.release_answer(blocker_id=blocker_id, revision=revision)
    if blocker is None:
        raise SendFailed(_WITHHELD, Retryability.PERMANENT)
    if revision is None:
        return _event("blocker.message", messages_of([blocker])[blocker.pk][-1].at, as_row(blocker))
    return _event(f"blocker.{blocker.status}", blocker.answered_at, as_row(blocker))


def _event(kind: str, at: datetime | None, data: dict[str, Any]) -> dict[str, Any]:
    return {"type": kind, "timestamp": timestamp(at), "data": data}


def _history_line(message: Message) -> str:
    """What the row's history says of this try. Empty for a second or later failure that will be retried."""
    if message.state == Message.State.SENT:
        return "delivered" if message.tries == 1 else f"delivered at try {message.tries}"
    if message.state == Message.State.CANCELLED or message.error == _WITHHELD:
        return f"not sent: {_why_withheld(message) or 'it was withheld'}"
    if message.state == Message.State.FAILED:
        return f"given up at try {message.tries}. {message.error}"
    return f"failed, and will be tried again. {message.error}" if message.tries == 1 else ""


def _why_withheld(message: Message) -> str:
    return why_withheld(_blocker(message), _revision(message))


def _revision(message: Message) -> int | None:
    """Of the answer that it carries. None if it carries a message."""
    return None if message.purpose == MESSAGE else message.payload["revision"]


def _blocker(message: Message) -> Blocker:
    return Blocker.objects.select_related("agent").get(pk=message.payload["blocker"])


def _agent(message: Message) -> Agent:
    return Agent.objects.get(pk=int(message.destination))
