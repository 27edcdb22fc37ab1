"""Posting a Standard Webhook. The address may hold secrets, so no error repeats it."""

import http.client
import json
import socket
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from inbox.core.send_errors import Retryability, SendFailed
from inbox.core.time_limit import NotAttempted, within

TIME_LIMIT_SECONDS = 15.0
_CONNECT_SECONDS = 5.0
GONE = 410


def origin(url: str) -> str:
    """The part of an address that may be shown."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def post(url: str, *, secret: str, webhook_id: str, release: Callable[[], dict[str, Any]]) -> str:
    """`release` returns the event to send. It is called after connecting, just before the first byte.

    That step is why this uses http.client, which also follows no redirect and reads no body unasked.
    """
    import requests
    from standardwebhooks import Webhook

    deadline = time.monotonic() + TIME_LIMIT_SECONDS
    try:
        request = requests.Request("POST", url).prepare()
    except (requests.RequestException, ValueError):
        raise SendFailed("The callback's address cannot be read.", Retryability.PERMANENT) from None
    with closing(_connect(str(request.url))) as connection:
        body = json.dumps(release()).encode()
        now = datetime.now(UTC)
        headers = {
            **request.headers,
            "Content-Length": str(len(body)),
            "Content-Type": "application/json",
            "User-Agent": "blocker-inbox",
            "webhook-id": webhook_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": Webhook(secret).sign(webhook_id, now, body.decode()),
        }
        status = _exchange(connection, request.path_url, body, headers, deadline)
    if not 200 <= status < 300:
        raise _refusal(status)
    return webhook_id


def _connect(url: str) -> http.client.HTTPConnection:
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2]
    connection = (
        http.client.HTTPSConnection(host, timeout=_CONNECT_SECONDS, context=_tls())
        if parts.scheme == "https"
        else http.client.HTTPConnection(host, timeout=_CONNECT_SECONDS)
    )
    try:
        # Looking up the name has no limit of its own, and each of its addresses gets the full one.
        within(2 * _CONNECT_SECONDS, connection.connect, peer=host)
    except (OSError, UnicodeError) as error:
        connection.close()
        raise SendFailed(f"No connection: {_cause(error)}.", Retryability.TEMPORARY) from None
    return connection


def _exchange(
    connection: http.client.HTTPConnection, path: str, body: bytes, headers: dict[str, Any], deadline: float
) -> int:
    sock = connection.sock

    def hang_up() -> None:
        with suppress(OSError):
            socket.socket.shutdown(sock, socket.SHUT_RDWR)

    sock.settimeout(None)
    alarm = threading.Timer(deadline - time.monotonic(), hang_up)
    alarm.daemon = True
    alarm.start()
    try:
        connection.request("POST", path, body, headers)
        with connection.getresponse() as response:
            return response.status
    except (OSError, http.client.HTTPException):
        # It may have arrived. Trying again is safe, since the receiver knows it by its id.
        is_late = time.monotonic() >= deadline
        reason = f"No answer in {TIME_LIMIT_SECONDS:g} seconds." if is_late else "The receiver broke off."
        raise SendFailed(reason, Retryability.TEMPORARY) from None
    finally:
        alarm.cancel()


def _refusal(status: int) -> SendFailed:
    if status == GONE:
        return SendFailed("The receiver answered 410 Gone.", Retryability.PERMANENT, code=status)
    remark = ", and redirects are not followed" if 300 <= status < 400 else ""
    return SendFailed(f"The receiver answered {status}{remark}.", Retryability.TEMPORARY, code=status)


def _cause(error: Exception) -> str:
    causes = (
        (ssl.SSLCertVerificationError, "its certificate is not trusted"),
        (ssl.SSLError, "it does not speak TLS"),
        (socket.gaierror, "its name was not found"),
        (ConnectionRefusedError, "nothing is listening there"),
        (NotAttempted, "it was not tried, since earlier tries still hang"),
        (TimeoutError, "it did not answer in time"),
    )
    return next((words for kind, words in causes if isinstance(error, kind)), "it cannot be reached")


@cache
def _tls() -> ssl.SSLContext:
    """The system's authorities, and those that come with requests for a Python that finds none."""
    from requests.utils import DEFAULT_CA_BUNDLE_PATH

    context = ssl.create_default_context()
    context.load_verify_locations(DEFAULT_CA_BUNDLE_PATH)
    return context
