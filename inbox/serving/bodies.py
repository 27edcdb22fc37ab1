"""Reading a request's body, within limits on its size, its time, and who may send a large one."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from weakref import WeakValueDictionary

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.http.cookie import parse_cookie
from starlette.datastructures import Headers
from starlette.types import Receive, Scope

from inbox.api.attachments import UPLOAD_PATH
from inbox.blockers.rules.pictures import MAX_PICTURE_BYTES, picture_too_large
from inbox.core.authentication import holder_of
from inbox.core.connection import is_outage
from inbox.core.errors import Refused, Unavailable, no_token
from inbox.core.json_body import MAX_BODY_BYTES, too_large
from inbox.core.tokens import bearer
from inbox.serving.wsgi import ClientLeft

SMALL_BYTES = 64 * 1024  # Anyone may send this much.
LARGE_AT_ONCE = 8  # for one token or sign-in; more wait their turn, unread
PAUSE_SECONDS, WHOLE_SECONDS = 30, 120
# A client that is cut off while it is still sending sees a broken connection instead of our refusal.
_DRAINED_AT_MOST = 32 * MAX_BODY_BYTES

Run = Callable[[Callable[[], str]], Awaitable[str]]


class BodyReader:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._turns: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    @asynccontextmanager
    async def read(self, scope: Scope, receive: Receive) -> AsyncIterator[bytes]:
        """A large body keeps its turn until the block ends. Raises `Refused`, or `ClientLeft`."""
        headers = Headers(scope=scope)
        is_upload = scope["path"].removesuffix("/") == UPLOAD_PATH
        limit, refusal = (MAX_PICTURE_BYTES, picture_too_large) if is_upload else (MAX_BODY_BYTES, too_large)
        declared, body, more = int(headers.get("content-length", 0)), bytearray(), True
        async with AsyncExitStack() as held:
            try:
                if declared > limit:
                    raise refusal()
                if declared <= SMALL_BYTES:
                    more = await _read_past(SMALL_BYTES, body, receive)
                if more:
                    await held.enter_async_context(await self._turn_for(headers))
                    more = await _read_past(limit, body, receive)
                if len(body) > limit:
                    raise refusal()
            except Refused:
                if more and declared <= _DRAINED_AT_MOST and (body or "expect" not in headers):
                    await _drain(receive)
                raise
            yield bytes(body)

    async def _turn_for(self, headers: Headers) -> asyncio.Semaphore:
        try:
            sender = await self._run(partial(_sender, headers))
        except Exception as error:
            if not is_outage(error):
                raise
            raise Unavailable("The database is away. Send the same request again shortly.") from None
        return self._turns.setdefault(sender, asyncio.Semaphore(LARGE_AT_ONCE))


def _sender(headers: Headers) -> str:
    """Only who it is. The view decides what they may do."""
    if (token := bearer(headers.get("authorization", ""))) and holder_of(token):
        return token
    key = parse_cookie(headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME)
    if key and SESSION_KEY in SessionStore(key):
        return key
    raise no_token()


async def _read_past(size: int, body: bytearray, receive: Receive) -> bool:
    """Until the body ends, or is larger than that. True if there is more."""
    clock = asyncio.get_running_loop().time
    ends = clock() + WHOLE_SECONDS
    while len(body) <= size:
        try:
            async with asyncio.timeout_at(min(ends, clock() + PAUSE_SECONDS)):
                message = await receive()
        except TimeoutError:
            raise Refused("The body stopped arriving. Send the request again.", status=408) from None
        if message["type"] == "http.disconnect":
            raise ClientLeft
        body += message.get("body", b"")
        if not message.get("more_body"):
            return False
    return True


async def _drain(receive: Receive) -> None:
    """Reads on while the client keeps sending, for half a second at most."""
    with suppress(TimeoutError):
        async with asyncio.timeout(0.5):
            while (await receive()).get("more_body"):
                pass
