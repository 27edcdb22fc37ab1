"""Running requests on Django's threads, and holding back the replies that a view has parked."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from django.core.handlers.wsgi import WSGIHandler
from django.db import connection
from starlette.types import Receive, Scope

from inbox.api.parking import PARK_HEADER, RESUMED, awaited_row, read_park_header
from inbox.blockers.rules.bodies import MAX_WAIT_SECONDS
from inbox.core.authentication import charging_for_time
from inbox.core.connection import close_if_unusable, is_outage, reset_connection
from inbox.operations.monitoring import WAITERS_HERE
from inbox.serving import wsgi
from inbox.serving.bodies import SMALL_BYTES
from inbox.serving.waits import WaitOutcome, Waits

Result = TypeVar("Result")

GENERAL_THREADS = 4
_FILING = ("POST", "/api/v1/blockers")
_PARK = PARK_HEADER.encode()
_SHORT_QUEUE = 2  # It is empty again before the watcher would have read the row.


class Dispatcher:
    def __init__(self, waits: Waits) -> None:
        self.general = ThreadPoolExecutor(GENERAL_THREADS, thread_name_prefix="django")
        # Waits begin in crowds, as after a restart. On a thread of their own, they delay no other request.
        self.parking = ThreadPoolExecutor(1, thread_name_prefix="parking")
        # SQLite has one writer, and each commit empties the other connections' page caches.
        self.filing = ThreadPoolExecutor(1, "filing") if connection.vendor == "sqlite" else self.general
        # A large body may take seconds to mask. On a thread of their own, those delay only each other.
        self.bulky = ThreadPoolExecutor(1, thread_name_prefix="bulky")
        self._waits, self._handler, self.queued_waits = waits, WSGIHandler(), 0

    async def run(self, work: Callable[[], Result]) -> Result:
        """Runs code that uses the database on one of Django's threads."""
        return await asyncio.wrap_future(self.general.submit(_with_a_live_connection, work))

    async def until_settled(self, blocker_id: int, seconds: float) -> bool:
        return await self._waits.wait(blocker_id, seconds) is WaitOutcome.SETTLED

    async def reply_to(self, scope: Scope, body: bytes, receive: Receive) -> wsgi.Reply:
        clock = asyncio.get_running_loop().time
        arrived, environ = clock(), {WAITERS_HERE: self._waits.count}
        if blocker_id := awaited_row(scope["path"], scope["query_string"]):
            reply = await self._begin_wait(blocker_id, scope, body, environ, receive)
        else:
            reply = await self._call(scope, body, environ)
        while header := reply.take_header(_PARK):
            blocker_id, seconds = read_park_header(header)
            if (seconds_left := arrived + seconds - clock()) <= 0:
                break
            with _disconnection(receive) as leaving:
                ending = await self._waits.wait(blocker_id, seconds_left, unless=[leaving])
                if leaving.done():
                    raise wsgi.ClientLeft
            if ending is WaitOutcome.SETTLED:
                reply = await self._call(scope, body, {RESUMED: True})
            elif ending is WaitOutcome.CHANGED:
                reply = await self._begin_wait(blocker_id, scope, body, {RESUMED: True}, receive)
            else:
                break  # The row is unchanged, so the first reply is sent without another query.
        return reply

    async def _call(self, scope: Scope, body: bytes, environ: dict[str, Any]) -> wsgi.Reply:
        pool = self.filing if (scope["method"], scope["path"]) == _FILING else self.general
        if len(body) > SMALL_BYTES and scope["path"].startswith("/api/"):
            pool = self.bulky
        return await asyncio.wrap_future(wsgi.submit(self._django, pool, scope, body, environ))

    async def _begin_wait(
        self, blocker_id: int, scope: Scope, body: bytes, environ: dict[str, Any], receive: Receive
    ) -> wsgi.Reply:
        """Queues for the parking thread, until its row is settled or its client disconnects."""
        turn = wsgi.submit(self._django, self.parking, scope, body, environ)
        reply = asyncio.wrap_future(turn)
        self.queued_waits += 1
        try:
            if self.queued_waits > _SHORT_QUEUE:
                with _disconnection(receive) as leaving:
                    ending = await self._waits.watch(blocker_id, MAX_WAIT_SECONDS, unless=[reply, leaving])
                    if leaving.done():
                        turn.cancel()
                        raise wsgi.ClientLeft
                if ending is WaitOutcome.SETTLED and turn.cancel():
                    return await self._call(scope, body, environ)
            return await reply
        finally:
            self.queued_waits -= 1

    def _django(self, *request: Any) -> Iterable[bytes]:
        return _with_a_live_connection(partial(self._handler, *request))


@contextmanager
def _disconnection(receive: Receive) -> Iterator[asyncio.Future[Any]]:
    """A client that has gone must not collect the answer, which could then no longer be undone."""
    leaving = asyncio.ensure_future(receive())
    try:
        yield leaving
    finally:
        leaving.cancel()


def _with_a_live_connection(work: Callable[[], Result]) -> Result:
    close_if_unusable()
    try:
        with charging_for_time():
            return work()
    except Exception as error:
        if is_outage(error):
            reset_connection()
        raise
