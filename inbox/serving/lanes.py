"""Which of Django's threads a request runs on, and holding back the replies that a view has parked."""

import asyncio
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from django.core.handlers.wsgi import WSGIHandler
from django.db import connection

from inbox.api.parking import PARK_HEADER, RESUMED, awaited_row, read_park_header
from inbox.blockers.rules.bodies import MAX_WAIT_SECONDS
from inbox.core.connection import close_if_unusable, is_outage, reset_connection
from inbox.operations.monitoring import WAITERS_HERE
from inbox.serving import bridge
from inbox.serving.asgi_types import Receive, Scope
from inbox.serving.waits import Ending, Waits

Result = TypeVar("Result")

GENERAL_THREADS = 4
_FILING = ("POST", "/api/v1/blockers")
_PARK = PARK_HEADER.encode()
_GIVE_WAY_SECONDS = 0.005
_SHORT_LINE = 2  # It is over before the watcher would have looked.


class _Traffic:
    """Entered on the event loop for each call under way. Any thread may wait for there to be `none`."""

    def __init__(self) -> None:
        self._calls, self.none = 0, threading.Event()
        self.none.set()

    def __enter__(self) -> None:
        self._calls += 1
        self.none.clear()

    def __exit__(self, *_: object) -> None:
        self._calls -= 1
        if not self._calls:
            self.none.set()


class Lanes:
    def __init__(self, waits: Waits) -> None:
        self.general = ThreadPoolExecutor(GENERAL_THREADS, thread_name_prefix="django")
        # SQLite has one writer, and each commit empties the other connections' caches.
        self.filing = ThreadPoolExecutor(1, thread_name_prefix="filing")
        # Waits begin in crowds, after a restart for one, and nobody else should queue behind those.
        self.parking = ThreadPoolExecutor(1, thread_name_prefix="parking")
        # And an agent whose answer has come queues behind nothing.
        self.waking = ThreadPoolExecutor(1, thread_name_prefix="waking")
        self._waits, self._handler, self.in_line = waits, WSGIHandler(), 0
        self._others = _Traffic()
        self._on_sqlite = connection.vendor == "sqlite"

    async def run(self, work: Callable[[], Result], *, woken: bool = False) -> Result:
        """Runs code that uses the database on one of Django's threads."""
        lane = self.waking if woken else self.general
        with self._others:
            return await asyncio.wrap_future(lane.submit(_with_a_live_connection, work))

    async def until_settled(self, blocker_id: int, seconds: float) -> bool:
        return await self._waits.wait(blocker_id, seconds) is Ending.SETTLED

    async def reply_to(self, scope: Scope, body: bytes, receive: Receive) -> bridge.Reply:
        clock = asyncio.get_running_loop().time
        arrived, environ = clock(), {WAITERS_HERE: self._waits.count}
        if blocker_id := awaited_row(scope["path"], scope["query_string"]):
            reply = await self._call_in_turn(blocker_id, scope, body, environ, receive)
        else:
            is_filing = self._on_sqlite and (scope["method"], scope["path"]) == _FILING
            reply = await self._call(self.filing if is_filing else self.general, scope, body, environ)
        while mark := reply.take_header(_PARK):
            blocker_id, seconds = read_park_header(mark)
            if (seconds_left := arrived + seconds - clock()) <= 0:
                break
            with _departure(receive) as leaving:
                ending = await self._waits.wait(blocker_id, seconds_left, unless=[leaving])
                if leaving.done():
                    raise bridge.ClientLeft
            if ending is Ending.SETTLED:
                reply = await self._call(self.waking, scope, body, {RESUMED: True})
            elif ending is Ending.CHANGED:
                reply = await self._call_in_turn(blocker_id, scope, body, {RESUMED: True}, receive)
            else:
                break  # The reply in hand still holds. Thousands of waits end this way every minute.
        return reply

    async def _call(self, lane: Executor, scope: Scope, body: bytes, environ: dict[str, Any]) -> bridge.Reply:
        with self._others:
            return await asyncio.wrap_future(bridge.submit(self._django, lane, scope, body, environ))

    async def _call_in_turn(
        self, blocker_id: int, scope: Scope, body: bytes, environ: dict[str, Any], receive: Receive
    ) -> bridge.Reply:
        """A wait steps out of the line if its row is settled meanwhile, or its client goes."""
        turn = bridge.submit(self._django_giving_way, self.parking, scope, body, environ)
        reply = asyncio.wrap_future(turn)
        self.in_line += 1
        try:
            if self.in_line > _SHORT_LINE:
                with _departure(receive) as leaving:
                    ending = await self._waits.watch(blocker_id, MAX_WAIT_SECONDS, unless=[reply, leaving])
                    if leaving.done():
                        turn.cancel()
                        raise bridge.ClientLeft
                if ending is Ending.SETTLED and turn.cancel():
                    return await self._call(self.waking, scope, body, environ)
            return await reply
        finally:
            self.in_line -= 1

    def _django(self, *request: Any) -> Iterable[bytes]:
        return _with_a_live_connection(partial(self._handler, *request))

    def _django_giving_way(self, *request: Any) -> Iterable[bytes]:
        """A verdict lets go of the interpreter at every query, and a busy thread is slow to give it back."""
        self._others.none.wait(_GIVE_WAY_SECONDS)
        return self._django(*request)


@contextmanager
def _departure(receive: Receive) -> Iterator[asyncio.Future[Any]]:
    """A client that has gone must not collect the answer, which could then no longer be undone."""
    leaving = asyncio.ensure_future(receive())
    try:
        yield leaving
    finally:
        leaving.cancel()


def _with_a_live_connection(work: Callable[[], Result]) -> Result:
    close_if_unusable()
    try:
        return work()
    except Exception as error:
        if is_outage(error):
            reset_connection()
        raise
