"""Sending a notice to one Apprise URL. A URL holds secrets, so nothing here returns, raises or logs it."""

import json
from functools import partial
from typing import TYPE_CHECKING

from inbox.core.send_errors import Retryability, SendFailed
from inbox.core.time_limit import NotAttempted, within
from inbox.core.tokens import sha256_hex
from inbox.notices.apprise import watching
from inbox.notices.rules import Notice

if TYPE_CHECKING:
    from apprise import NotifyBase

TIME_LIMIT_SECONDS = 15.0
# Apprise waits only 4 seconds, and a notice that a slow service did take would then be sent again.
_READ_SECONDS = 10.0
# The share of a service's length limit to fill. The rest is for the escapes that Apprise adds.
_USABLE_SHARE = 0.75
# ntfy refuses 4,096 bytes, whatever Apprise says. And past 8,000 characters of JSON, title and topic
# included, Apprise makes the notice an attachment, which a server may refuse too.
_NTFY_BYTES = 4000
_NTFY_JSON_CHARS = 7500


def channel_id(url: str) -> str:
    """What is stored in the URL's place."""
    return sha256_hex(url)[:16]


def channel_name(url: str) -> str:
    """Only the service: Apprise's own masking leaves topics, paths and parts of tokens readable."""
    return str(_service(url).service_name)


def send(url: str, notice: Notice, reached: set[str] | None = None) -> str:
    """`reached` stands for the URL's recipients who have the notice. They are skipped, and new ones added."""
    try:
        within(
            TIME_LIMIT_SECONDS, lambda: _notify(url, notice, set() if reached is None else reached), peer=url
        )
    except NotAttempted:
        raise SendFailed(
            "Not tried, since the service did not finish answering earlier notices.", Retryability.TEMPORARY
        ) from None
    except TimeoutError:
        raise SendFailed(
            f"The service did not finish answering in {TIME_LIMIT_SECONDS:g} seconds.", Retryability.TEMPORARY
        ) from None
    return ""


def _notify(url: str, notice: Notice, reached: set[str]) -> None:
    """Calls the plugin itself: `Apprise.notify` shares a few threads, which hung services would use up."""
    from apprise import NotifyFormat, NotifyType, OverflowMode

    from inbox.notices.apprise.faults import failure_of

    service = _service(url)
    if "rto=" not in url:
        service.socket_read_timeout = _READ_SECONDS
    watched = watching.watch(service, url, reached)
    limit_chars = int(service.body_maxlen * _USABLE_SHARE) - len(notice.title)
    try:
        was_sent = service.notify(
            title=notice.title,
            body=notice.body(limit_chars, fits=partial(_fits, service)),
            notify_type=NotifyType.WARNING if notice.is_warning else NotifyType.INFO,
            # Declared, so that Apprise escapes it for a service that reads HTML or Markdown.
            body_format=NotifyFormat.TEXT,
            overflow=None if "overflow=" in url else OverflowMode.TRUNCATE,
        )
    except Exception as error:
        raise SendFailed(f"Apprise failed with {type(error).__name__}.", Retryability.TEMPORARY) from None
    if not was_sent:
        raise failure_of(watched, follows_redirects=service.redirects)


def _fits(service: "NotifyBase", body: str) -> bool:
    from apprise import NotifyFormat
    from apprise.conversion import convert_between

    if service.service_name != "ntfy":
        return True
    as_read = service.resolve_format(NotifyFormat.TEXT)
    sent = convert_between(NotifyFormat.TEXT, as_read, body)  # type: ignore[no-untyped-call]
    return len(sent.encode()) <= _NTFY_BYTES and len(json.dumps(sent)) <= _NTFY_JSON_CHARS


def _service(url: str) -> "NotifyBase":
    import apprise

    watching.install()
    # A redirected POST arrives as an empty GET, and would count as sent.
    asset = apprise.AppriseAsset(app_id="Blocker Inbox", app_desc="Blocker Inbox", http_redirects=False)
    service = apprise.Apprise.instantiate(url, asset=asset)
    if service is None:
        raise SendFailed("Apprise cannot read this URL.", Retryability.PERMANENT)
    return service
