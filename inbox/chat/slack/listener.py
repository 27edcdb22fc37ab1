"""Presses, forms and direct messages from Slack, by Socket Mode."""

import logging
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import Any

from django.db import connection

from inbox.chat.actions import answering, replies
from inbox.chat.queries.accounts import SLACK, responder
from inbox.chat.rules.buttons import read_button
from inbox.chat.rules.cards import NOTE_FIELD, Form
from inbox.chat.slack import client
from inbox.chat.slack.layout import VALUE, WORD_FIELD
from inbox.config import current
from inbox.core import reserve
from inbox.core.connection import logging_failures
from inbox.core.errors import Refused
from inbox.core.send_errors import Retryability, SendFailed

Payload = dict[str, Any]

_LOOK_EVERY = 0.5  # seconds
_LOOKS_TO_RECONNECT = 4


def listen(ended: threading.Event, got_through: Callable[[], None]) -> None:
    """The library follows Slack's own changes of socket. After any other loss this starts afresh."""
    from slack_sdk.socket_mode import SocketModeClient

    socket = SocketModeClient(
        current().slack_app_token,
        web_client=client.web_client(),
        logger=logging.getLogger("slack_sdk"),
        auto_reconnect_enabled=False,
        concurrency=4,
    )
    socket.socket_mode_request_listeners.append(_on_envelope)
    with closing(socket):
        socket.wss_uri = client.socket_address()
        socket.connect()
        looks_without = 0
        while not ended.wait(_LOOK_EVERY):
            looks_without = 0 if socket.is_connected() else looks_without + 1
            if looks_without >= _LOOKS_TO_RECONNECT:
                raise SendFailed("The socket to Slack does not stay open.", Retryability.TEMPORARY)
            if not looks_without:
                got_through()


def _on_envelope(socket: Any, request: Any) -> None:
    """It is acknowledged only once its work has been committed, so Slack shows a failure as one."""
    with logging_failures("The listener for slack"):
        reply = reserve.run(partial(receive, request.payload, envelope_id=request.envelope_id))
        socket.send_socket_mode_response(
            {"envelope_id": request.envelope_id} | ({"payload": reply} if reply else {})
        )
    connection.close()


def receive(payload: Payload, *, envelope_id: str) -> Payload | None:
    """Returns what goes with the acknowledgement."""
    receipt = f"slack {payload.get('event_id') or envelope_id}"
    event = payload.get("event", {})
    if payload.get("type") == "view_submission":
        return _submitted(payload, receipt)
    if payload.get("type") == "block_actions":
        _pressed(payload, receipt)
    elif event.get("channel_type") == "im" and event.get("user") and not event.keys() & {"bot_id", "subtype"}:
        replies.receive_words(
            service=SLACK, user_id=event["user"], text=event.get("text", ""), receipt=receipt
        )
    return None


def _pressed(payload: Payload, receipt: str) -> None:
    user_id, where = payload["user"]["id"], payload.get("container", {})
    channel = where.get("channel_id") or payload.get("channel", {}).get("id", user_id)
    data, on = payload["actions"][0].get("value", ""), client.reference_of(channel, where.get("message_ts"))
    outcome = answering.receive_press(
        service=SLACK, user_id=user_id, data=data, on=on, is_direct=channel[0] == "D", receipt=receipt
    )
    if isinstance(outcome, Form):
        try:
            client.open_form(payload["trigger_id"], outcome)
        except SendFailed as failure:
            outcome = Refused(f"The form did not open. {failure.reason} Press again.")
    if isinstance(outcome, Refused):
        with suppress(SendFailed):
            client.whisper(channel, user_id, outcome.detail)


def _submitted(payload: Payload, receipt: str) -> Payload | None:
    """A refusal keeps the form open, with what was typed."""
    view = payload["view"]
    boxes = {name: box[VALUE] for name, box in view["state"]["values"].items()}
    word = (boxes.pop(WORD_FIELD, {}).get("selected_option") or {}).get("value")
    values = {name: box.get("value") or "" for name, box in boxes.items()}
    note = values.pop(NOTE_FIELD, "")
    try:
        account, button = (
            responder(SLACK, payload["user"]["id"]),
            read_button(word or view["private_metadata"]),
        )
        outcome = answering.once(receipt, lambda: answering.act(account, button, note=note, values=values))
    except Refused as refusal:
        outcome = refusal
    if not isinstance(outcome, Refused):
        return None
    name = outcome.field.removeprefix("values.")
    at_fault = name if name in values else next(iter(boxes), NOTE_FIELD)
    return {
        "response_action": "errors",
        "errors": {at_fault: outcome.detail.replace(f"`{outcome.field}`", "This")},
    }
