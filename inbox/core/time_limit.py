"""A total time limit for calls that only bound each read, or nothing at all."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

Result = TypeVar("Result")

# A thread cannot be killed, so limit how many a peer that never finishes its reply can hold.
_OVERDUE_PER_PEER = 2
_overdue: dict[Future[Any], str] = {}


class NotAttempted(TimeoutError):
    """The call was never made, because earlier ones to the same peer still hang. So it sent nothing."""


def within(seconds: float, call: Callable[[], Result], *, peer: str) -> Result:
    """The call's result, or TimeoutError. An overdue call is left to end on its own."""
    if list(_overdue.values()).count(peer) >= _OVERDUE_PER_PEER:
        raise NotAttempted
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name="limited-call", daemon=True).start()
    try:
        return outcome.result(seconds)
    except TimeoutError:
        _overdue[outcome] = peer
        outcome.add_done_callback(_overdue.pop)
        raise
