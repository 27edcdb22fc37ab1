"""Answers that are pushed to an agent's callback URL."""

import secrets
from typing import Any

from inbox.blockers.actions import lifecycle
from inbox.blockers.actions.locking import lock_blocker
from inbox.core.errors import NotFound
from inbox.core.outbox import enqueue
from inbox.core.transactions import atomic_write
from inbox.core.vocabulary import Route
from inbox.models import Blocker, Message, Person
from inbox.notices.actions.notices import queue_test
from inbox.notices.queries import agents_with_callbacks, why_withheld


def queue_callback(blocker: Blocker, *, purpose: str = "answer") -> None:
    """Called when a row is answered or sent back, and when a person sends it a message."""
    if blocker.agent.callback_url:
        payload = {**_new_webhook(), "blocker": blocker.pk, "revision": blocker.revision}
        enqueue(Message.Channel.CALLBACK, purpose=purpose, destination=str(blocker.agent_id), payload=payload)


@atomic_write
def send_test_callback(*, destination: str, by: Person, via: Route) -> None:
    agent = next((agent for agent in agents_with_callbacks() if str(agent.pk) == destination), None)
    if agent is None:
        raise NotFound("That agent no longer has a callback.", field="destination")
    what = f"the callback of {agent.name}"
    queue_test(
        Message.Channel.CALLBACK, destination=destination, payload=_new_webhook(), what=what, by=by, via=via
    )


@atomic_write
def release_answer(*, blocker_id: int, revision: int | None) -> Blocker | None:
    """Marks the answer collected, so that it cannot be undone. None if the answer must be withheld."""
    blocker = lock_blocker(blocker_id)
    if why_withheld(blocker, revision):
        return None
    lifecycle.mark_collected(blocker, via=Route.CALLBACK)
    return blocker


def _new_webhook() -> dict[str, Any]:
    # Random, since a message's number can come again after a restore, and receivers drop ids that they know.
    return {"webhook_id": f"msg_{secrets.token_hex(16)}"}
