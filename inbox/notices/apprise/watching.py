"""What happens during one send. A plugin returns only true or false, and its log is worded at will.

So this watches the libraries below it. Outside a watched send, they behave as ever.
"""

import logging
import smtplib
import sys
import threading
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from inbox.core.tokens import sha256_hex

if TYPE_CHECKING:
    from apprise import NotifyBase
    from requests import Response


@dataclass
class Watch:
    """A recipient is whatever one URL has several of: addresses, topics, chats. It is kept as a hash."""

    url: str = field(repr=False)
    reached_before: frozenset[str]
    reached: set[str]
    seen: "list[Response | BaseException]" = field(default_factory=list)

    def has_it(self, recipient: object) -> bool:
        return self._hash(recipient) in self.reached_before

    def got_it(self, recipient: object) -> None:
        self.reached.add(self._hash(recipient))

    def _hash(self, recipient: object) -> str:
        return sha256_hex(f"{self.url} {recipient!r}")[:16]


_watch: ContextVar[Watch | None] = ContextVar("watch", default=None)
_installing = threading.Lock()


def watch(service: "NotifyBase", url: str, reached: set[str]) -> Watch:
    """Lasts as long as this thread. The service skips those in `reached`, and adds those that it reaches."""
    watched = Watch(url, frozenset(reached), reached)

    def is_delivered(key: object, per_message: bool = False) -> bool:
        return watched.has_it(key)

    def mark_delivered(key: object, per_message: bool = False) -> None:
        # Neither an icon nor Apprise's own marker for a whole piece is a recipient.
        if not per_message and type(key) is not object:
            watched.got_it(key)

    # Plugins call these two for Apprise's own retries, which remember nothing between our tries.
    vars(service).update(is_delivered=is_delivered, mark_delivered=mark_delivered)
    _watch.set(watched)
    return watched


def install() -> None:
    with _installing:
        _install_once()


@cache
def _install_once() -> None:
    logger = logging.getLogger("apprise")
    logger.propagate = False  # Its words may quote the URL.
    logger.addHandler(_CaughtErrors())
    logger.setLevel(logging.WARNING)
    _watch_http()
    _watch_smtp()


class _CaughtErrors(logging.Handler):
    """A plugin logs from inside its `except`, so the error itself is at hand."""

    def emit(self, record: logging.LogRecord) -> None:
        if (watched := _watch.get()) and (error := sys.exception()):
            watched.seen.append(error)


def _watch_http() -> None:
    from requests.adapters import HTTPAdapter

    send = HTTPAdapter.send

    def watched_send(*args: Any, **options: Any) -> "Response":
        response = send(*args, **options)
        if watched := _watch.get():
            watched.seen.append(response)
        return response

    HTTPAdapter.send = watched_send  # type: ignore[method-assign]


def _watch_smtp() -> None:
    """To Apprise, a mail has failed as a whole if one of its copies (cc, bcc) is refused."""
    sendmail = smtplib.SMTP.sendmail

    def watched_sendmail(smtp: smtplib.SMTP, from_addr: str, to_addrs: Any, *args: Any, **more: Any) -> Any:
        if (watched := _watch.get()) is None:
            return sendmail(smtp, from_addr, to_addrs, *args, **more)
        # In a tuple, to keep them apart from the plugin's keys, which stand for a mail with all its copies.
        if not (owed := [address for address in to_addrs if not watched.has_it(("smtp", address))]):
            return {}
        try:
            refused = sendmail(smtp, from_addr, owed, *args, **more)
        except OSError as error:
            watched.seen.append(error)
            raise
        for address in set(owed) - set(refused):
            watched.got_it(("smtp", address))
        if refused:
            watched.seen.append(smtplib.SMTPRecipientsRefused(refused))
        return refused

    smtplib.SMTP.sendmail = watched_sendmail  # type: ignore[method-assign, assignment]
