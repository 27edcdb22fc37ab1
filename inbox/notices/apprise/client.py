"""Sending a notice to one Apprise URL. A URL holds secrets, so nothing here returns, raises or logs it."""

import logging
import re
from contextvars import ContextVar
from functools import cache
from http import HTTPStatus
from typing import TYPE_CHECKING

from inbox.core.send_errors import Retryability, SendFailed
from inbox.core.time_limit import within
from inbox.core.tokens import sha256_hex
from inbox.notices.rules import Notice

if TYPE_CHECKING:
    from apprise import NotifyBase

TIME_LIMIT_SECONDS = 15.0
# Apprise waits only 4 seconds, and a notice that a slow service did take would then be sent again.
_READ_SECONDS = 10.0
# The share of a service's length limit to fill. The rest is for the escapes that Apprise adds.
_USABLE_SHARE = 0.75
_STATUS_IN_LOG = re.compile(r"\berror=([1-5][0-9]{2})\b")
_NO_USE_RETRYING = frozenset({301, 302, 303, 307, 308, 400, 401, 403, 405, 410, 413, 422})

_log_messages: ContextVar[list[str]] = ContextVar("logged")


def channel_id(url: str) -> str:
    """What is stored in the URL's place."""
    return sha256_hex(url)[:16]


def channel_name(url: str) -> str:
    """Only the service: Apprise's own masking leaves topics, paths and parts of tokens readable."""
    return str(_service(url).service_name)


def send(url: str, notice: Notice) -> str:
    try:
        within(TIME_LIMIT_SECONDS, lambda: _notify(url, notice), peer=url)
    except TimeoutError:
        raise SendFailed(
            f"The service did not finish answering in {TIME_LIMIT_SECONDS:g} seconds.", Retryability.TEMPORARY
        ) from None
    return ""


def _notify(url: str, notice: Notice) -> None:
    """Calls the plugin itself: `Apprise.notify` shares a few threads, which hung services would use up."""
    from apprise import NotifyFormat, NotifyType, OverflowMode

    service = _service(url)
    if "rto=" not in url:
        service.socket_read_timeout = _READ_SECONDS
    logged: list[str] = []
    _log_messages.set(logged)
    try:
        was_sent = service.notify(
            title=notice.title,
            body=notice.body(int(service.body_maxlen * _USABLE_SHARE) - len(notice.title)),
            notify_type=NotifyType.WARNING if notice.is_warning else NotifyType.INFO,
            # Declared, so that Apprise escapes it for a service that reads HTML or Markdown.
            body_format=NotifyFormat.TEXT,
            overflow=None if "overflow=" in url else OverflowMode.TRUNCATE,
        )
    except Exception as error:
        raise SendFailed(f"Apprise failed with {type(error).__name__}.", Retryability.TEMPORARY) from None
    if not was_sent:
        raise _failure(" ".join(logged))


def _service(url: str) -> "NotifyBase":
    import apprise

    _capture_apprise_log()
    # A redirected POST arrives as an empty GET, and would count as sent.
    asset = apprise.AppriseAsset(app_id="Blocker Inbox", app_desc="Blocker Inbox", http_redirects=False)
    service = apprise.Apprise.instantiate(url, asset=asset)
    if service is None:
        raise SendFailed("Apprise cannot read this URL.", Retryability.PERMANENT)
    return service


def _failure(logged: str) -> SendFailed:
    """Apprise's words may quote the URL, so only the kind of fault is taken from them."""
    if found := _STATUS_IN_LOG.search(logged):
        status = int(found[1])
        phrase = next((f" {known.phrase}" for known in HTTPStatus if known == status), "")
        retryability = Retryability.PERMANENT if status in _NO_USE_RETRYING else Retryability.TEMPORARY
        return SendFailed(f"The service answered {status}{phrase}.", retryability, code=status)
    if "connection error" in logged.lower():
        return SendFailed("The service could not be reached, or broke off.", Retryability.TEMPORARY)
    return SendFailed(
        "The service did not take it. Run apprise -vv -b test URL to see why.", Retryability.TEMPORARY
    )


class _LogCollector(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _log_messages.get([]).append(record.getMessage())


@cache
def _capture_apprise_log() -> None:
    """A plugin says why it failed only in its log. Collect that for each send, and keep it out of ours."""
    logger = logging.getLogger("apprise")
    logger.propagate = False
    logger.addHandler(_LogCollector())
    logger.setLevel(logging.WARNING)
