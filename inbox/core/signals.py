"""Hints to the threads of this process that there is something new. A lost one only costs time."""

import threading
import time

from django.db import transaction
from django.dispatch import Signal

work_is_due = Signal()
row_was_settled = Signal()


def nudge(signal: Signal = work_is_due, **about: int) -> None:
    transaction.on_commit(lambda: signal.send_robust(None, **about))


class _Alarm:
    """Sends `work_is_due` later. Only the earliest time is kept, since the engine then sets the next."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None
        self._rings_at = 0.0

    def nudge_in(self, seconds: float) -> None:
        with self._lock:
            now = time.monotonic()
            if now < self._rings_at <= now + seconds:
                return
            if self._timer:
                self._timer.cancel()
            self._rings_at = now + seconds
            self._timer = threading.Timer(seconds, work_is_due.send_robust, [None])
            self._timer.daemon = True
            self._timer.start()


nudge_in = _Alarm().nudge_in
