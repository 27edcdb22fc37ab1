"""One HTTP exchange with the inbox, and what its reply means.

This uses `http.client` because it never follows a redirect, so the token goes to one host only, and because
its socket can be shut from another thread when an async wait is cancelled.
"""

from __future__ import annotations

import http.client
import io
import json
import os
import random
import socket
import ssl
import threading
import time
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import SplitResult, quote, unquote, urlencode, urlsplit

from blocker_client import __version__
from blocker_client.errors import NOT_THE_INBOX, BlockerError, Refused, SettingsError, Unreachable
from blocker_client.settings import Settings

Payload = Mapping[str, Any] | bytes

MAX_REQUEST_BYTES = 1_000_000
_QUOTAS = ("too_many_open", "upload_quota")  # 429s that no short pause will mend
_OUT_OF_DATE = (9, 10)  # OpenSSL's codes for a certificate that is not yet valid, or has expired
BAD_CERTIFICATE = 526  # the status that proxies give it
_FIRST_PAUSE = 0.1
_RETRY_WITHIN = 3.0
_HEADER_SAFE = "".join(chr(code) for code in range(0x20, 0x7F) if chr(code) not in '%"')


class Cancelled(BlockerError):
    """The caller of an async wait has gone."""


class Cancellation:
    """Lets one thread end another's wait, in the middle of a long poll too."""

    def __init__(self) -> None:
        self._event = threading.Event()
        self._socket: socket.socket | None = None

    def cancel(self) -> None:
        self._event.set()
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def watch(self, connected: socket.socket) -> None:
        self._socket = connected
        self.sleep(0)

    def sleep(self, seconds: float) -> None:
        if self._event.wait(seconds):
            raise Cancelled("The wait was cancelled.")


class Transport:
    def __init__(self, settings: Settings, *, timeout: float, retries: int = 2) -> None:
        self.settings = settings
        self._retries = retries
        self.timeout = timeout
        try:
            self._address = urlsplit(settings.url)
            self._port = self._address.port or (443 if self._address.scheme == "https" else 80)
            self._host = (self._address.hostname or "").encode("idna").decode()
        except ValueError as error:
            raise SettingsError(f"BLOCKER_URL is not an address: {settings.url!r} ({error}).") from error

    def send(self, method: str, route: str, body: Payload | None = None, **options: Any) -> Any:
        """`send_once`, tried again after a quick failure. Only for requests that are harmless to repeat."""
        started = time.monotonic()
        for attempt in range(self._retries):
            try:
                return self.send_once(method, route, body, **options)
            except Unreachable as error:
                pause = max(_FIRST_PAUSE * 4**attempt * random.uniform(0.5, 1), error.retry_after)
                if time.monotonic() - started + pause > min(_RETRY_WITHIN, self.timeout):
                    raise
                time.sleep(pause)
        return self.send_once(method, route, body, **options)

    def send_once(
        self,
        method: str,
        route: str,
        body: Payload | None = None,
        *,
        query: Mapping[str, Any] | None = None,
        idempotency_key: str | None = None,
        instance: str | None = None,
        as_text: bool = False,
        expect: str | None = None,
        timeout: float | None = None,
        cancellation: Cancellation | None = None,
    ) -> Any:
        target = f"/api/v1{route}"
        if given := {name: value for name, value in (query or {}).items() if value is not None}:
            target += "?" + urlencode({name: as_utf8(str(value)) for name, value in given.items()})
        headers = {"Idempotency-Key": header_value(idempotency_key)} if idempotency_key else {}
        reply, content = self.exchange(
            method, target, body, headers, instance=instance, timeout=timeout, cancellation=cancellation
        )
        return self.interpret(reply, content, as_text=as_text, expect=expect)

    def exchange(
        self,
        method: str,
        target: str,
        body: Payload | None,
        headers: Mapping[str, str],
        *,
        instance: str | None = None,
        timeout: float | None = None,
        cancellation: Cancellation | None = None,
    ) -> tuple[http.client.HTTPResponse, bytes]:
        """One signed request to a path of the inbox, with whatever came back."""
        target = quote(self._address.path, safe="/%") + target
        headers = {
            **headers,
            "Authorization": f"Bearer {self.settings.token}",
            "User-Agent": f"blocker-client/{__version__}",
        }
        if instance := self.settings.instance if instance is None else instance:
            headers["Blocker-Instance"] = header_value(instance)
        payload: io.BytesIO | bytes | None = None
        if isinstance(body, bytes):
            headers |= {"Content-Type": "application/octet-stream", "Content-Length": str(len(body))}
            payload = io.BytesIO(body)  # sent in blocks, so that a slow line has the timeout for each
        elif body is not None:
            headers["Content-Type"] = "application/json"
            payload = encode(body)
        connection, prefix, proxy_headers = self._connection(timeout or self.timeout)
        try:
            connection.connect()
            if cancellation:
                cancellation.watch(connection.sock)
            connection.request(method, prefix + target, payload, headers | proxy_headers)
            reply = connection.getresponse()
            return reply, reply.read()
        except (OSError, http.client.HTTPException) as error:
            # One that has expired is an outage: the inbox's operator renews it, and kept filings then go.
            if isinstance(error, ssl.SSLCertVerificationError) and error.verify_code not in _OUT_OF_DATE:
                raise Refused(
                    f"The certificate of {self.settings.url} is not trusted "
                    f"({error.verify_message.rstrip('.')}). Check BLOCKER_URL. "
                    "To trust a private authority, set SSL_CERT_FILE to its certificate.",
                    status=BAD_CERTIFICATE,
                    code=NOT_THE_INBOX,
                ) from error
            cause = getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
            raise Unreachable(f"Cannot reach the inbox at {self.settings.url} ({cause}).") from error
        finally:
            connection.close()

    def _connection(self, timeout: float) -> tuple[http.client.HTTPConnection, str, dict[str, str]]:
        """A connection, with the prefix of the target and the headers that a plain HTTP proxy needs."""
        proxy = self._proxy()
        host, port = (proxy.hostname or "", proxy.port or 80) if proxy else (self._host, self._port)
        headers = {}
        if proxy and proxy.username:
            pair = f"{unquote(proxy.username)}:{unquote(proxy.password or '')}"
            headers["Proxy-Authorization"] = f"Basic {b64encode(pair.encode()).decode()}"
        if self._address.scheme == "http":
            prefix = f"http://{self._address.netloc}" if proxy else ""
            return http.client.HTTPConnection(host, port, timeout=timeout), prefix, headers
        secure = http.client.HTTPSConnection(
            host, port, timeout=timeout, context=ssl.create_default_context()
        )
        if proxy:
            secure.set_tunnel(self._host, self._port, headers)
        return secure, "", {}

    def _proxy(self) -> SplitResult | None:
        loopback = self._host in ("localhost", "::1") or self._host.startswith("127.")
        if loopback or not any(name.lower().endswith("_proxy") for name in os.environ):
            return None
        from urllib.request import getproxies, proxy_bypass

        proxy = getproxies().get(self._address.scheme)
        if not proxy or proxy_bypass(self._address.netloc):
            return None
        return urlsplit(proxy if "://" in proxy else f"http://{proxy}")

    def interpret(
        self,
        reply: http.client.HTTPResponse,
        content: bytes,
        *,
        as_text: bool = False,
        expect: str | None = None,
    ) -> Any:
        """The reply's JSON object, with the member `expect`, or its text.

        Anything else raises `Unreachable` if a later try may do better, and `Refused` if not.
        """
        url, status = self.settings.url, reply.status
        if 300 <= status < 400:
            location = (reply.getheader("Location") or "another address").partition("/api/v1")[0]
            raise Refused(
                f"{url} redirects to {location}, and the token never follows a redirect. "
                "Set BLOCKER_URL to the inbox's own address.",
                status=status,
                code=NOT_THE_INBOX,
            )
        if status < 300 and as_text and "html" not in (reply.getheader("Content-Type") or ""):
            return content.decode("utf-8", "replace")
        parsed = json_object(content)
        if status < 300 and parsed is not None and (expect is None or expect in parsed):
            return parsed
        problem = parsed or {}
        detail = str(problem.get("detail") or problem.get("title") or "")
        stranger = f"{url} answered {status} {reply.reason}, but not as an inbox does. Is BLOCKER_URL right?"
        if status < 300:
            raise Unreachable(stranger, status=status)
        if status >= 500 or status == 408 or (status == 429 and problem.get("code") not in _QUOTAS):
            wait = reply.getheader("Retry-After") or ""
            raise Unreachable(
                f"The inbox at {url} is not available ({status} {detail.rstrip('.') or reply.reason}).",
                status=status,
                retry_after=float(wait) if wait.isdecimal() else 0.0,
            )
        if not detail:
            if status == 413:
                raise Refused(f"A proxy in front of {url} finds the request too large.", status=status)
            raise Refused(stranger, status=status, code=NOT_THE_INBOX)
        advice = problem.get("advice") or []
        if status == 401:
            advice = ["Check BLOCKER_TOKEN, or run `blocker login URL` again."]
        raise Refused(
            detail, status=status, field=problem.get("field"), code=problem.get("code"), advice=advice
        )


def header_value(text: str) -> str:
    """Percent-encode what a header cannot carry: line ends, and letters outside ASCII."""
    return quote(as_utf8(text), safe=_HEADER_SAFE)


def encode(body: Mapping[str, Any]) -> bytes:
    payload = as_utf8(json.dumps(body, ensure_ascii=False))
    if len(payload) > MAX_REQUEST_BYTES:
        raise Refused(f"The request holds {len(payload):,} bytes, and the inbox takes 1 MB.", status=413)
    return payload


def as_utf8(text: str) -> bytes:
    """Bytes that the locale could not decode arrive as lone surrogates. They are often good UTF-8."""
    try:
        return text.encode("utf-8", "surrogateescape").decode("utf-8", "replace").encode()
    except UnicodeEncodeError:
        return text.encode("utf-8", "replace")


def json_object(content: bytes) -> dict[str, Any] | None:
    try:
        parsed = json.loads(content)
    except ValueError:
        return None
    return parsed if isinstance(parsed, dict) else None
