"""Parked waits. A waiter is a future; one thread watches the database for all of them."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Sequence
from enum import Enum, auto
from typing import Any

from django.db import connection

from inbox.core.connection import logging_failures
from inbox.core.signals import row_was_settled
from inbox.serving.watcher import EventFollower, no_longer_open

Futures = Sequence[asyncio.Future[Any]]

_POLL_SECONDS = 0.04
_AFTER_A_FAILURE_SECONDS = 1.0
# A backstop for a missed event: every second, this many parked rows are read again, in turn.
_REREAD_A_SECOND = 500


class WaitOutcome(Enum):
    SETTLED = auto()
    CHANGED = auto()  # time ran out, and the row is still open but no longer as it was read
    UNCHANGED = auto()  # time ran out, or the server is stopping


class Waits:
    """Its public methods are called on the event loop."""

    def __init__(self) -> None:
        self.releasing = False
        self.count = 0
        # Each row's waiters, each with how it will time out.
        self._parked: dict[int, dict[asyncio.Future[WaitOutcome], WaitOutcome]] = {}
        self._newly_parked: deque[int] = deque()
        self._look_now = threading.Event()
        self._thread = threading.Thread(target=self._run, name="watcher", daemon=True)

    def start(self) -> None:
        self._loop = asyncio.get_running_loop()
        row_was_settled.connect(self._on_nudge)
        self._thread.start()

    async def wait(self, blocker_id: int, seconds: float, *, unless: Futures = ()) -> WaitOutcome:
        """As `watch`, for a request that has been authenticated. It counts in `inbox_waiters`."""
        self.count += 1
        try:
            return await self.watch(blocker_id, seconds, unless=unless)
        finally:
            self.count -= 1

    async def watch(self, blocker_id: int, seconds: float, *, unless: Futures) -> WaitOutcome:
        """It also ends when any of `unless` is done."""
        if self.releasing:
            return WaitOutcome.UNCHANGED
        woken: asyncio.Future[WaitOutcome] = self._loop.create_future()
        was_idle = not self._parked
        waiters = self._parked.setdefault(blocker_id, {})
        waiters[woken] = WaitOutcome.UNCHANGED
        # The row may have been settled since the view read it, so the watcher reads it once more.
        self._newly_parked.append(blocker_id)
        if was_idle:
            self._look_now.set()
        timer = self._loop.call_later(seconds, lambda: _end(woken, waiters[woken]))
        for other in unless:
            other.add_done_callback(lambda _: _end(woken, WaitOutcome.UNCHANGED))
        try:
            return await woken
        finally:
            timer.cancel()
            del waiters[woken]
            if not waiters:
                del self._parked[blocker_id]

    def release_all(self) -> None:
        """Ends every wait, now and from now on."""
        self.releasing = True
        self._look_now.set()
        self._wake(set(self._parked), WaitOutcome.UNCHANGED)

    def join(self) -> None:
        self._thread.join()

    def _on_nudge(self, blocker_id: int, **_: Any) -> None:
        """From the thread that settled the row. The watcher finds what other processes settle."""
        if blocker_id in self._parked:
            self._loop.call_soon_threadsafe(self._wake, {blocker_id}, WaitOutcome.SETTLED)

    def _wake(self, blocker_ids: set[int], ending: WaitOutcome) -> None:
        for blocker_id in blocker_ids:
            for woken in self._parked.get(blocker_id, ()):
                _end(woken, ending)

    def _hear(self, changed: set[int], settled: set[int]) -> None:
        for blocker_id in changed & self._parked.keys():
            waiters = self._parked[blocker_id]
            waiters.update(dict.fromkeys(waiters, WaitOutcome.CHANGED))
        self._wake(settled, WaitOutcome.SETTLED)

    def _run(self) -> None:
        while not self.releasing:
            if not self._parked:
                self._look_now.wait()
                self._look_now.clear()
                continue
            with logging_failures("The watcher of waits"):
                self._watch_while_any_are_parked()
                continue
            time.sleep(_AFTER_A_FAILURE_SECONDS)
        connection.close()

    def _watch_while_any_are_parked(self) -> None:
        follower = EventFollower()
        self._newly_parked.extend(list(self._parked))  # Events before this follower's start are not seen.
        in_turn: list[int] = []
        next_reread = time.monotonic() + 1
        while self._parked and not self.releasing:
            self._look_now.clear()
            doubtful = {self._newly_parked.popleft() for _ in range(len(self._newly_parked))}
            if time.monotonic() >= next_reread:
                in_turn = in_turn or list(self._parked)
                doubtful.update(in_turn[-_REREAD_A_SECOND:])
                del in_turn[-_REREAD_A_SECOND:]
                next_reread = time.monotonic() + 1
            changed, settled = follower.news()
            if changed:
                self._loop.call_soon_threadsafe(self._hear, changed, settled)
            if missed := no_longer_open(doubtful):
                self._loop.call_soon_threadsafe(self._wake, missed, WaitOutcome.SETTLED)
            self._look_now.wait(_POLL_SECONDS)


def _end(woken: asyncio.Future[WaitOutcome], ending: WaitOutcome) -> None:
    if not woken.done():
        woken.set_result(ending)
