"""The engine's thread in `serve`. It does the work itself, unless a Celery worker is ticking."""

import math
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from django.db import connection
from django.utils import timezone

from inbox.chat.listening import Listener
from inbox.config import current
from inbox.core import reserve
from inbox.core.connection import logging_failures
from inbox.core.signals import work_is_due
from inbox.core.state import last_run
from inbox.engine.delivery import SENDING_THREADS, deliver
from inbox.engine.health import tick_timeout
from inbox.engine.tick import hurry, tick
from inbox.fleet.actions.downtime import record_listening
from inbox.models import LastRun

# Redis accepts a task even if no worker is alive, so `serve` sends whatever is still due this much later.
_FOLLOW_UP_SECONDS = 5.0


class Scheduler:
    def __init__(self) -> None:
        self._nudged = threading.Event()
        self._stopping = False
        self._thread = threading.Thread(target=self._run, name="scheduler", daemon=True)
        self._senders = ThreadPoolExecutor(SENDING_THREADS, thread_name_prefix="sender")
        self._dispatched: set[int] = set()
        self._follow_up_at = math.inf
        self._listeners = [Listener(service) for service in current().chat_services]

    def start(self) -> None:
        work_is_due.connect(self._on_nudge)
        self._thread.start()
        for listener in self._listeners:
            listener.start()

    def stop(self) -> None:
        """Sends that are under way finish, so that a restart does not double them."""
        for listener in self._listeners:
            listener.stop()
        self._stopping = True
        self._nudged.set()
        self._thread.join()
        self._senders.shutdown(cancel_futures=True)
        reserve.release()

    def _on_nudge(self, **_: Any) -> None:
        self._nudged.set()

    def _run(self) -> None:
        next_tick = time.monotonic()
        while not self._stopping:
            nudged = self._nudged.is_set()
            self._nudged.clear()
            tick_is_due = time.monotonic() >= next_tick
            if tick_is_due:
                next_tick = time.monotonic() + current().tick.total_seconds()
                reserve.keep()
            follows_up = time.monotonic() >= self._follow_up_at
            if follows_up:
                self._follow_up_at = math.inf
            with logging_failures("The scheduler"):
                reserve.run(
                    partial(self._work, tick_is_due=tick_is_due, nudged=nudged, follows_up=follows_up)
                )
            self._nudged.wait(max(0.0, min(next_tick, self._follow_up_at) - time.monotonic()))
        connection.close()

    def _work(self, *, tick_is_due: bool, nudged: bool, follows_up: bool) -> None:
        worker_is_ticking = self._a_worker_is_ticking()
        if tick_is_due:
            record_listening(timezone.now())
        if tick_is_due and not worker_is_ticking:
            tick(timezone.now(), self._dispatch)
        elif follows_up or (nudged and not (worker_is_ticking and self._nudge_celery())):
            hurry(timezone.now(), self._dispatch)

    def _a_worker_is_ticking(self) -> bool:
        last = last_run(LastRun.Job.WORKER_TICK) if current().redis_url else None
        return last is not None and timezone.now() - last < tick_timeout()

    def _nudge_celery(self) -> bool:
        from inbox.engine import tasks  # An embedded inbox never loads Celery.

        self._follow_up_at = min(self._follow_up_at, time.monotonic() + _FOLLOW_UP_SECONDS)
        return tasks.publish(tasks.hurry)

    def _dispatch(self, message_id: int) -> None:
        if message_id not in self._dispatched:
            self._dispatched.add(message_id)
            self._senders.submit(self._deliver, message_id)

    def _deliver(self, message_id: int) -> None:
        with logging_failures("A sender"):
            try:
                deliver(message_id)
            finally:
                self._dispatched.discard(message_id)
                connection.close()  # Senders are many and mostly idle.
            self._nudged.set()
