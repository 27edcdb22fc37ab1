"""Telegram's Bot API. The token is in every address, so no error of `requests` is ever passed on."""

from typing import Any

from inbox.chat.errors import PlaceRefused, told_to_wait
from inbox.chat.rules.cards import Card
from inbox.chat.telegram.layout import fields_of
from inbox.config import current
from inbox.core.send_errors import Retryability, SendFailed
from inbox.core.text import shorten

POLL_SECONDS = 25
_CONNECT_SECONDS, _READ_SECONDS = 5, 10
_NEEDS_NO_EDIT = ("message is not modified", "message to edit not found", "message can't be edited")


def check() -> str:
    return str(_call("getMe").get("username", ""))


def send(place: str, card: Card, *, silent: bool) -> str:
    sent = _call("sendMessage", chat_id=int(place), disable_notification=silent, **fields_of(card))
    return reference_of(place, sent["message_id"])


def edit(reference: str, card: Card) -> None:
    chat_id, message_id = map(int, reference.split())
    try:
        _call("editMessageText", chat_id=chat_id, message_id=message_id, **fields_of(card))
    except SendFailed as failure:
        if not any(words in failure.reason for words in _NEEDS_NO_EDIT):
            raise


def reference_of(chat_id: object, message_id: object) -> str:
    return f"{chat_id} {message_id}"


def updates(offset: int, *, waits: bool) -> list[dict[str, Any]]:
    """Confirms all before `offset`."""
    kinds = ["message", "callback_query"]
    return list(_call("getUpdates", offset=offset, timeout=POLL_SECONDS * waits, allowed_updates=kinds))


def answer_press(query_id: str, text: str, *, is_refusal: bool) -> None:
    """Ends the button's spinning. A refusal stays on the screen until it is dismissed."""
    _call("answerCallbackQuery", callback_query_id=query_id, text=shorten(text, 200), show_alert=is_refusal)


def _call(method: str, **fields: object) -> Any:
    import requests

    config, waits = current(), POLL_SECONDS if method == "getUpdates" else 0
    url = f"{config.telegram_api_url}/bot{config.telegram_token}/{method}"
    try:
        response = requests.post(
            url, json=fields, timeout=(_CONNECT_SECONDS, _READ_SECONDS + waits), allow_redirects=False
        )
    except requests.ReadTimeout:
        raise SendFailed("Telegram did not answer in time.", Retryability.UNKNOWN) from None
    except requests.RequestException:
        raise SendFailed("Telegram could not be reached.", Retryability.TEMPORARY) from None
    try:
        answer = dict(response.json())
    except (ValueError, TypeError):
        raise SendFailed(f"Telegram answered HTTP {response.status_code}.", Retryability.TEMPORARY) from None
    if not answer.get("ok"):
        raise _failure(answer.get("error_code", response.status_code), answer)
    return answer["result"]


def _failure(code: int, answer: dict[str, Any]) -> SendFailed:
    said = shorten(str(answer.get("description", code)).replace(current().telegram_token, "…"), 200)
    if code == 429:
        return told_to_wait("telegram", answer.get("parameters", {}).get("retry_after", 5))
    if code in (401, 404):
        return SendFailed("Telegram refused the token. Check INBOX_TELEGRAM_TOKEN.", Retryability.TEMPORARY)
    if code == 409:
        rival = "a webhook is set for it" if "webhook" in said else "another program reads its updates"
        return SendFailed(
            f"The Telegram bot is in other use: {rival}. Give this inbox a bot of its own.",
            Retryability.TEMPORARY,
        )
    if code == 403 or "chat not found" in said:
        fault = "must first unblock the Telegram bot, or send it /start"
        return PlaceRefused("They have blocked the Telegram bot, or never started it.", fault=fault)
    return SendFailed(
        f"Telegram said: {said}.", Retryability.TEMPORARY if code >= 500 else Retryability.PERMANENT
    )
