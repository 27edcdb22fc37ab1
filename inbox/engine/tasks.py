"""Celery's tasks. Losing one loses no work: everything that is due is a row in the database."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from celery import Task
from celery.signals import task_prerun, worker_init, worker_ready
from django.db import connection
from django.utils import timezone
from kombu.exceptions import KombuError

from inbox.celery import app, redis_trouble
from inbox.core import reserve
from inbox.core.connection import logging_failures
from inbox.core.signals import work_is_due
from inbox.core.state import record_run
from inbox.engine import delivery
from inbox.engine import tick as engine
from inbox.models import LastRun

logger = logging.getLogger(__name__)

_EXPIRES_SECONDS = 30


class _CoalescingRunner:
    """Calls made during a run are merged into one more run, so they cannot pile up behind a slow database."""

    def __init__(self, work: Callable[[], None]) -> None:
        self._work, self._wanted, self._running = work, threading.Event(), threading.Lock()

    def run(self) -> None:
        self._wanted.set()
        while self._wanted.is_set() and self._running.acquire(blocking=False):
            try:
                self._wanted.clear()
                with logging_failures("A worker"):
                    reserve.run(self._work)
            finally:
                self._running.release()
        connection.close()

    def request_rerun(self) -> bool:
        """True if a run is under way, which will now be followed by another."""
        self._wanted.set()
        return self._running.locked()


def _tick() -> None:
    now = timezone.now()
    engine.tick(now, _dispatch)
    record_run(LastRun.Job.WORKER_TICK, at=now)


_ticks = _CoalescingRunner(_tick)
_hurries = _CoalescingRunner(lambda: engine.hurry(timezone.now(), _dispatch))


@app.task(name="inbox.tick")
def tick() -> None:
    _ticks.run()


@app.task(name="inbox.hurry")
def hurry() -> None:
    _hurries.run()


@app.task(name="inbox.deliver")
def deliver(message_id: int) -> None:
    with logging_failures("A worker"):
        delivery.deliver(message_id)
    connection.close()


def publish(task: "Task[Any, None]", *arguments: int) -> bool:
    """False if Redis is away. Nothing is lost then: the next tick finds the same work."""
    try:
        task.apply_async(arguments, expires=_EXPIRES_SECONDS)
    except (KombuError, OSError) as error:
        logger.warning("Redis cannot be reached: %s", redis_trouble(error))
        return False
    return True


def _dispatch(message_id: int) -> None:
    publish(deliver, message_id)


def _pass_on_nudge(**_: Any) -> None:
    if not _hurries.request_rerun():
        publish(hurry)


@worker_init.connect
def _listen(**_: Any) -> None:
    """Before the pool starts, so that the children of a forking one listen too."""
    work_is_due.connect(_pass_on_nudge)


@task_prerun.connect
def _keep_a_reserve(task: "Task[Any, None]", **_: Any) -> None:
    if task.name == tick.name:
        reserve.keep()


@worker_ready.connect
def _begin(**_: Any) -> None:
    publish(tick)
