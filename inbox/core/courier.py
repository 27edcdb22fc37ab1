from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Protocol

from inbox.models import Message

# Runs outside any transaction. Returns the service's id, or raises `SendFailed`.
Send = Callable[[], str]


class Courier(Protocol):
    """`prepare` and `finish` run in a transaction that holds the message's lock."""

    # The pause after each temporary failure. When they run out, the message has failed.
    BACK_OFF: tuple[timedelta, ...]

    def prepare(self, message: Message, now: datetime) -> Send | None:
        """Checks that the message is still needed, and words it. None cancels it."""

    def finish(self, message: Message, now: datetime) -> None:
        """Called after every try, and on cancelling. The state is pending if another try will follow."""
