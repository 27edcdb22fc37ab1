"""Slack's side of the wire: the Web API, and Socket Mode. Blocks are checked by Slack's own models."""

import itertools
import json
import threading
import uuid
from contextlib import suppress

from slack_sdk.models.blocks import Block
from slack_sdk.models.views import View
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.support.fake_chat import ChatMessage, FakeChat
from tests.support.processes import eventually

BOT_TOKEN, APP_TOKEN = "xoxb-fake-bot-token", "xapp-fake-app-token"


class FakeSlack(FakeChat):
    name = "slack"

    def __init__(self):
        super().__init__()
        self.views, self.sockets, self._acknowledged = [], [], {}
        self._numbers = itertools.count(1)
        self.user_ids = (f"U{number:08}" for number in itertools.count(1))

    def __enter__(self):
        self._links = serve(self._hold_socket, "127.0.0.1", 0, close_timeout=0.1, ping_interval=None)
        threading.Thread(target=self._links.serve_forever, daemon=True).start()
        return super().__enter__()

    def __exit__(self, *_):
        self._links.shutdown()
        super().__exit__()

    @property
    def settings(self):
        tokens = {"INBOX_SLACK_BOT_TOKEN": BOT_TOKEN, "INBOX_SLACK_APP_TOKEN": APP_TOKEN}
        return tokens | {"INBOX_SLACK_API_URL": f"{self.url}/api"}

    @property
    def is_heard(self):
        return bool(self.sockets)

    def press(self, user, message, word="", *, data=None, seconds=60):
        """Returns what only that person is shown, if anything."""
        before = len(self.remarks)
        payload = {
            "type": "block_actions",
            "user": {"id": user},
            "trigger_id": uuid.uuid4().hex,
            "container": {"channel_id": _channel(message.to), "message_ts": message.id},
            "actions": [{"value": data or message.button(word)}],
        }
        self._send("interactive", payload, seconds)
        return " ".join(text for to, text in self.remarks[before:] if to == user)

    def submit(self, user, *typed, word=""):
        """Fills in the last form's boxes in order. Returns its errors."""
        view, texts, values = self.views[-1], iter(typed), {}
        for block in view["blocks"]:
            if options := block.get("element", {}).get("options"):
                chosen = next(each for each in options if each["text"]["text"].startswith(word))
                values[block["block_id"]] = {block["element"]["action_id"]: {"selected_option": chosen}}
            elif block["type"] == "input":
                values[block["block_id"]] = {block["element"]["action_id"]: {"value": next(texts, None)}}
        payload = {
            "type": "view_submission",
            "user": {"id": user},
            "view": view | {"state": {"values": values}},
        }
        errors = (self._send("interactive", payload) or {}).get("errors", {})
        assert errors.keys() <= values.keys()
        return " ".join(errors.values())

    def write(self, user, text, **more):
        event = {"type": "message", "channel_type": "im", "user": user, "text": text, **more}
        self._send("events_api", {"type": "event_callback", "event_id": uuid.uuid4().hex, "event": event})

    def again(self):
        self.deliver(self._last)

    def recycle_socket(self):
        self.sockets[-1].send(json.dumps({"type": "disconnect", "reason": "refresh_requested"}))

    def deliver(self, envelope, seconds=60):
        """With no socket open the press is lost, as it is in Slack."""
        if not self.sockets:
            raise ConnectionError("Nobody listens to Slack.")
        self.sockets[-1].send(json.dumps(envelope))
        key = envelope["envelope_id"]
        return eventually(
            lambda: self._acknowledged.get(key), seconds=seconds, what="an acknowledgement"
        ).get("payload")

    def _send(self, kind, payload, seconds=60):
        self._last = envelope = {"type": kind, "envelope_id": uuid.uuid4().hex, "payload": payload}
        return self.deliver(envelope, seconds)

    def _hold_socket(self, socket):
        with suppress(ConnectionClosed):
            socket.send(json.dumps({"type": "hello"}))
            self.sockets.append(socket)
            try:
                for raw in socket:
                    self._acknowledged[json.loads(raw)["envelope_id"]] = json.loads(raw)
            finally:
                self.sockets.remove(socket)

    def answer(self, path, headers, fields):
        method = path.removeprefix("/api/")
        token = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
        if headers["Authorization"] != f"Bearer {token}" or not self.is_token_good:
            return _refusal("invalid_auth")
        if method == "auth.test":
            return _ok(user="inbox_bot")
        if method == "apps.connections.open":
            return _ok(url=f"ws://127.0.0.1:{self._links.socket.getsockname()[1]}/link")
        if method == "views.open":
            View(**fields["view"]).to_dict()
            self.views.append(fields["view"])
            return _ok()
        if method == "chat.postEphemeral":
            self.remarks.append((fields["user"], fields["text"]))
            return _ok()
        if mishap := self.mishap():
            limited = 429, {"ok": False, "error": "ratelimited"}, {"Retry-After": mishap[1]}
            return limited if mishap[1] else (mishap[0], None, {})
        return self._write(method, fields)

    def _write(self, method, fields):
        place, blocks = fields["channel"], fields["blocks"]
        if place in self.closed_places:
            return _refusal("not_in_channel" if place.startswith("C") else "channel_not_found")
        if len([block.to_dict() for block in Block.parse_all(blocks)]) > 50:
            return _refusal("invalid_blocks")
        keys = [key for block in blocks if block["type"] == "actions" for key in block["elements"]]
        buttons = {key["text"]["text"]: key["value"] for key in keys}
        text = "\n".join(_texts([block for block in blocks if block["type"] != "actions"]))
        if method == "chat.postMessage":
            sent = ChatMessage(
                place, f"1700000000.{next(self._numbers):06}", text, buttons, fields, place[0] == "U"
            )
            self.messages.append(sent)
            return _ok(channel=_channel(place), ts=sent.id)
        for message in self.messages:
            if (_channel(message.to), message.id) == (place, fields["ts"]):
                message.buttons, message.fields, message.edits = buttons, fields, message.edits + 1
                message.text = text
                return _ok()
        return _refusal("message_not_found")


def _channel(place):
    """A message to a member lands in a direct channel, and only that id can edit it."""
    return f"D{place[1:]}" if place.startswith("U") else place


def _texts(node):
    if isinstance(node, dict) and isinstance(node.get("text"), str):
        yield node["text"]
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _texts(child)


def _ok(**fields):
    return 200, {"ok": True, **fields}, {}


def _refusal(error):
    return 200, {"ok": False, "error": error}, {}
