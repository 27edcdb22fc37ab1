"""Calling Django, as WSGI, on a pool of threads.

The body is read before a thread is taken and the reply is sent after it is given back, so a slow client holds
no thread, and a request crosses between the threads only once each way.
"""

import asyncio
import io
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from typing import Any, cast

from a2wsgi.wsgi import build_environ
from starlette.types import Receive, Scope, Send

from inbox.core.errors import Refused
from inbox.core.json_body import PROBLEM_TYPE, problem_body

Wsgi = Callable[[Any, Any], Iterable[bytes]]
Headers = list[tuple[bytes, bytes]]

_PIECE_BYTES = 128 * 1024


class ClientLeft(Exception):
    pass


class _Pieces:
    """A WSGI body, read a piece at a time on any of the pool's threads. So a long export holds no thread."""

    def __init__(self, chunks: Iterable[bytes], pool: Executor) -> None:
        self._close = getattr(chunks, "close", lambda: None)
        self._chunks, self._pool = iter(chunks), pool
        self.finished = False

    def read(self) -> bytes:
        piece = bytearray()
        for chunk in self._chunks:
            piece += chunk
            if len(piece) >= _PIECE_BYTES:
                return bytes(piece)
        self.finished = True
        self._close()
        return bytes(piece)

    async def send_to(self, send: Send, receive: Receive) -> None:
        leaving = asyncio.ensure_future(receive())
        try:
            while not (self.finished or leaving.done()):
                piece = await asyncio.wrap_future(self._pool.submit(self.read))
                await send({"type": "http.response.body", "body": piece, "more_body": not self.finished})
        finally:
            leaving.cancel()
            if not self.finished:
                self._pool.submit(self._close)


@dataclass(slots=True)
class Reply:
    status: int
    headers: Headers
    body: bytes
    rest: _Pieces | None = None

    def take_header(self, name: bytes) -> bytes | None:
        for position, (found, value) in enumerate(self.headers):
            if found == name:
                del self.headers[position]
                return value
        return None

    async def send_to(self, send: Send, receive: Receive) -> None:
        await send({"type": "http.response.start", "status": self.status, "headers": self.headers})
        await send({"type": "http.response.body", "body": self.body, "more_body": self.rest is not None})
        if self.rest:
            await self.rest.send_to(send, receive)


def refusal_reply(refusal: Refused) -> Reply:
    body = problem_body(refusal)
    headers = [(b"content-type", PROBLEM_TYPE.encode()), (b"content-length", b"%d" % len(body))]
    headers += [(name.lower().encode(), value.encode()) for name, value in refusal.headers.items()]
    return Reply(refusal.status, headers, body)


def submit(app: Wsgi, pool: Executor, scope: Scope, body: bytes, extra: dict[str, Any]) -> Future[Reply]:
    return pool.submit(_call, app, pool, scope, body, extra)


def _call(app: Wsgi, pool: Executor, scope: Scope, body: bytes, extra: dict[str, Any]) -> Reply:
    # Raw UTF-8 in a query, as curl sends it, is not the ASCII that the library expects.
    environ: dict[str, Any] = dict(build_environ(cast(Any, {**scope, "query_string": b""}), cast(Any, None)))
    environ["QUERY_STRING"] = scope["query_string"].decode("latin-1")
    environ |= {"wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": str(len(body)), **extra}
    reply = Reply(500, [], b"")

    def start_response(status: str, headers: list[tuple[str, str]]) -> None:
        reply.status = int(status[:3])
        reply.headers = [(name.lower().encode(), value.strip().encode("latin-1")) for name, value in headers]

    chunks = app(environ, start_response)
    pieces = _Pieces(chunks, pool)
    # A body that is not streamed is read whole here, to avoid a thread switch for each piece.
    while not pieces.finished and not (reply.body and getattr(chunks, "streaming", False)):
        reply.body += pieces.read()
    if not pieces.finished:
        reply.rest = pieces
    elif reply.status not in (204, 304) and all(name != b"content-length" for name, _ in reply.headers):
        reply.headers.append((b"content-length", b"%d" % len(reply.body)))
    return reply
