"""Slack's Web API. The library is loaded on first use, so an inbox without Slack pays nothing for it."""

from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from http.client import HTTPException
from typing import TYPE_CHECKING

from inbox.chat.errors import PlaceRefused, told_to_wait
from inbox.chat.rules.cards import Card, Form
from inbox.chat.slack.layout import fields_of, view_of
from inbox.config import current
from inbox.core.send_errors import Retryability, SendFailed

if TYPE_CHECKING:
    from slack_sdk import WebClient

BOT_TOKEN, APP_TOKEN = "INBOX_SLACK_BOT_TOKEN", "INBOX_SLACK_APP_TOKEN"
_TIMEOUT_SECONDS = 10
_BAD_TOKEN = (
    "invalid_auth",
    "not_authed",
    "token_revoked",
    "token_expired",
    "account_inactive",
    "not_allowed_token_type",
)
_PASSING = ("internal_error", "fatal_error", "service_unavailable", "request_timeout")
_NEEDS_NO_EDIT = ("message_not_found", "cant_update_message", "edit_window_closed")
_BAD_PLACE = {
    "not_in_channel": "The Slack app is not in the channel. Type /invite @Blocker Inbox there",
    "channel_not_found": "Slack knows no such member or channel, or the app is not in it",
    "is_archived": "The Slack channel is archived",
    "user_not_found": "Slack knows no such member",
    "user_disabled": "That Slack account is deactivated",
}


def web_client() -> "WebClient":
    """The outbox does the retrying."""
    from slack_sdk import WebClient

    config = current()
    return WebClient(
        config.slack_bot_token,
        base_url=f"{config.slack_api_url}/",
        timeout=_TIMEOUT_SECONDS,
        retry_handlers=[],
    )


def check() -> str:
    with _explained():
        name = str(web_client().auth_test().get("user", ""))
    socket_address()
    return name


def socket_address() -> str:
    with _explained(APP_TOKEN):
        return str(web_client().apps_connections_open(app_token=current().slack_app_token)["url"])


def send(place: str, card: Card, *, silent: bool) -> str:
    """Slack has no silent message. One in a channel is quiet, since it mentions nobody."""
    with _explained():
        sent = web_client().chat_postMessage(
            channel=place, mrkdwn=False, unfurl_links=False, unfurl_media=False, **fields_of(card)
        )
    return reference_of(sent["channel"], sent["ts"])


def edit(reference: str, card: Card) -> None:
    channel, ts = reference.split()
    try:
        with _explained():
            web_client().chat_update(channel=channel, ts=ts, **fields_of(card))
    except SendFailed as failure:
        if not any(error in failure.reason for error in _NEEDS_NO_EDIT):
            raise


def reference_of(channel: object, ts: object) -> str:
    return f"{channel} {ts}"


def open_form(trigger_id: str, form: Form) -> None:
    with _explained():
        web_client().views_open(trigger_id=trigger_id, view=view_of(form))


def whisper(channel: str, user_id: str, text: str) -> None:
    """Only that person sees it."""
    with _explained():
        web_client().chat_postEphemeral(
            channel=channel, user=user_id, text=escape(text, quote=False), parse="none"
        )


@contextmanager
def _explained(token: str = BOT_TOKEN) -> Iterator[None]:
    from slack_sdk.errors import SlackApiError

    try:
        yield
    except SlackApiError as error:
        answer = error.response
        if answer.status_code == 429:
            waits = [value for name, value in answer.headers.items() if name.lower() == "retry-after"]
            raise told_to_wait("slack", int(waits[0]) if waits else 5) from None
        raise _failure(
            str(answer.get("error")) if answer.status_code == 200 else "", answer.status_code, token
        ) from None
    except (TimeoutError, HTTPException):
        raise SendFailed("Slack did not answer in time.", Retryability.UNKNOWN) from None
    except OSError:
        raise SendFailed("Slack could not be reached.", Retryability.TEMPORARY) from None


def _failure(error: str, status: int, token: str) -> SendFailed:
    """Most failures come as HTTP 200, with a word."""
    if error in _BAD_PLACE:
        return PlaceRefused(f"{_BAD_PLACE[error]} ({error}).", fault=f"takes no Slack messages ({error})")
    if error in _BAD_TOKEN:
        return SendFailed(f"Slack refused the token ({error}). Check {token}.", Retryability.TEMPORARY)
    if error == "missing_scope":
        return SendFailed(
            f"{token} lacks a scope. Make the app from the manifest, and install it again.",
            Retryability.TEMPORARY,
        )
    if not error.isidentifier():
        return SendFailed(f"Slack answered HTTP {status}, and gave no reason.", Retryability.TEMPORARY)
    return SendFailed(
        f"Slack said: {error}.", Retryability.TEMPORARY if error in _PASSING else Retryability.PERMANENT
    )
