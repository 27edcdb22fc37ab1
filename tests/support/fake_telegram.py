"""Telegram's side of the wire, with its limits, its queue of updates and its one poller for a bot."""

import itertools

from tests.support.fake_chat import ChatMessage, FakeChat
from tests.support.processes import eventually

TOKEN = "7000000001:AAFakeFakeFakeFakeFakeFakeFake-fake_1"


class FakeTelegram(FakeChat):
    name = "telegram"

    def __init__(self):
        super().__init__()
        self.conflicts, self.answers = 0, {}
        self._updates, self._numbers, self._poll = [], itertools.count(100), None
        self.user_ids = (str(number) for number in itertools.count(5_000_000_001))

    @property
    def settings(self):
        return {"INBOX_TELEGRAM_TOKEN": TOKEN, "INBOX_TELEGRAM_API_URL": self.url}

    @property
    def is_heard(self):
        return self._poll is not None

    def press(self, user, message, word="", *, data=None, seconds=60):
        """Returns what the person is shown."""
        query = {
            "id": str(next(self._numbers)),
            "from": {"id": int(user)},
            "message": {"message_id": message.id, "chat": {"id": int(message.to), "type": "private"}},
            "data": data or message.button(word),
        }
        self._send({"callback_query": query})
        return eventually(
            lambda: self.answers.get(query["id"]), seconds=seconds, what="an answer to a press"
        )["text"]

    def write(self, user, text, *, reply_to=None, chat="private"):
        message = {"message_id": next(self._numbers), "from": {"id": int(user)}, "text": text}
        message |= {"chat": {"id": int(user), "type": chat}}
        self._send(
            {"message": message | ({"reply_to_message": {"message_id": reply_to.id}} if reply_to else {})}
        )

    def again(self):
        self.deliver(self._last)

    def deliver(self, update):
        with self._lock:
            self._updates.append(update)
            self._lock.notify_all()

    def _send(self, update):
        with self._lock:
            self._last = {"update_id": next(self._numbers), **update}
            if "deliver" not in vars(self):
                return self.deliver(self._last)
        return self.deliver(self._last)

    def answer(self, path, headers, fields):
        token, _, method = path.removeprefix("/bot").partition("/")
        if token != TOKEN or not self.is_token_good:
            return _refusal(401, "Unauthorized")
        if method == "getMe":
            return _ok({"id": 7000000001, "is_bot": True, "username": "inbox_bot"})
        if method == "getUpdates":
            return self._get_updates(**fields)
        if method == "answerCallbackQuery":
            assert len(fields["text"]) <= 200
            self.answers[fields["callback_query_id"]] = fields
            return _ok(True)
        if mishap := self.mishap():
            return (
                _refusal(429, "Too Many Requests", retry_after=mishap[1])
                if mishap[1]
                else (mishap[0], None, {})
            )
        return self._write(method, fields)

    def _write(self, method, fields):
        place, text = str(fields["chat_id"]), fields["text"]
        keys = [key for row in fields["reply_markup"].get("inline_keyboard", []) for key in row]
        buttons, size = (
            {key["text"]: key["callback_data"] for key in keys},
            len(text.encode("utf-16-le")) // 2,
        )
        if place in self.closed_places:
            return _refusal(403, "Forbidden: bot was blocked by the user")
        if size > 4096 or any(len(data.encode()) > 64 for data in buttons.values()):
            return _refusal(400, "Bad Request: message is too long")
        if any(each["offset"] + each["length"] > size for each in fields["entities"]):
            return _refusal(400, "Bad Request: entity is out of range")
        if method == "sendMessage":
            sent = ChatMessage(
                place, next(self._numbers), text, buttons, fields, not fields["disable_notification"]
            )
            self.messages.append(sent)
            return _ok({"message_id": sent.id})
        for message in self.to(place):
            if message.id == fields["message_id"]:
                message.buttons, message.fields, message.edits = buttons, fields, message.edits + 1
                message.text = text
                return _ok({"message_id": message.id})
        return _refusal(400, "Bad Request: message to edit not found")

    def _get_updates(self, offset=0, timeout=0, **_):
        with self._lock:
            self._updates = [update for update in self._updates if update["update_id"] >= offset]
            self._poll = mine = object()
            self._lock.notify_all()
            self._lock.wait_for(lambda: self._updates or self._poll is not mine, timeout)
            if self._poll is not mine:
                self.conflicts += 1
                return _refusal(409, "Conflict: terminated by other getUpdates request")
            return _ok(self._updates[:100])


def _ok(result):
    return 200, {"ok": True, "result": result}, {}


def _refusal(code, description, **parameters):
    return code, {"ok": False, "error_code": code, "description": description, "parameters": parameters}, {}
