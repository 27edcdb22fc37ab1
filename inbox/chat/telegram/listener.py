"""Presses and replies from Telegram, by long polling. Only `from.id` says who someone is."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from inbox.chat.actions import answering, replies
from inbox.chat.queries.accounts import TELEGRAM
from inbox.chat.rules.cards import Form
from inbox.chat.telegram import client
from inbox.config import current
from inbox.core import reserve
from inbox.core.connection import close_if_unusable, is_outage
from inbox.core.errors import Refused
from inbox.core.send_errors import SendFailed

logger = logging.getLogger(__name__)

_PAUSE_WHEN_EMPTY = 0.1  # seconds, for a proxy that does not hold the poll


def listen(ended: threading.Event, got_through: Callable[[], None]) -> None:
    """An update is confirmed by the next poll, and so only after its work has been committed."""
    offset, waits = 0, False  # The first poll returns at once, so that an old fault is soon cleared.
    while not ended.is_set():
        updates, waits = client.updates(offset, waits=waits), True
        close_if_unusable()
        got_through()
        for update in updates:
            if ended.is_set():
                return
            try:
                reserve.run(partial(receive, update))
            except Exception as error:
                if is_outage(error):
                    raise
                # Left unconfirmed, it would stand before all the others for a day.
                logger.exception("An update from Telegram could not be handled")
            offset = update["update_id"] + 1
        if not updates:
            ended.wait(_PAUSE_WHEN_EMPTY)


def receive(update: dict[str, Any]) -> None:
    receipt = f"telegram {current().telegram_token.partition(':')[0]} {update['update_id']}"
    if query := update.get("callback_query"):
        outcome = _pressed(query, receipt)
        with suppress(SendFailed):  # The edit of the message confirms it too.
            said = outcome.detail if isinstance(outcome, Refused) else outcome
            client.answer_press(query["id"], said, is_refusal=isinstance(outcome, Refused))
    elif (message := update.get("message")) and message["chat"].get("type") == "private":
        earlier = message.get("reply_to_message")
        replies.receive_words(
            service=TELEGRAM,
            user_id=str(message["from"]["id"]),
            text=message.get("text", "").replace("\0", ""),
            receipt=receipt,
            replies_to=client.reference_of(message["chat"]["id"], earlier["message_id"]) if earlier else "",
        )


def _pressed(query: dict[str, Any], receipt: str) -> str | Refused:
    message = query.get("message", {})
    on = client.reference_of(message.get("chat", {}).get("id"), message.get("message_id"))
    user_id, data = str(query["from"]["id"]), query.get("data", "")
    outcome = answering.receive_press(
        service=TELEGRAM, user_id=user_id, data=data, on=on, is_direct=True, receipt=receipt
    )
    if isinstance(outcome, Form):
        return answering.once(receipt, partial(replies.prompt, TELEGRAM, user_id, outcome.button))
    return outcome
