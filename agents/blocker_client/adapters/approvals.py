"""What the adapters share: paused calls go in, and one answer for each comes out."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from blocker_client.adapters.calls import APPROVE, Call, file_call
from blocker_client.client import Client
from blocker_client.errors import BlockerError
from blocker_client.row import Row

USED = "The approval of this call has been used, so the call may have run already. It was not run again."
_OTHER_QUESTION = (
    "The row was changed to ask something else, so its answer is not about this call. "
    "The call was not approved and was not run."
)


class StillOpen(BlockerError):
    """The time ran out. The run stays paused and its `rows` stay open: call again to go on waiting."""

    def __init__(self, rows: Sequence[Row]) -> None:
        names = ", ".join(f"#{row.id}" if row.id else "a filing in the spool" for row in rows)
        super().__init__(f"No answer yet to {names}.")
        self.rows = tuple(rows)


class UnsafePause(BlockerError):
    """Going on could run something unapproved, or twice. The message says how to pause safely."""


class NotApproved(BlockerError):
    """The `answer` is no approval, and the run has no way to take a rejection. It stays paused."""

    def __init__(self, answer: Answer) -> None:
        super().__init__(f"The run stays paused at #{answer.blocker_id}. {answer.message}")
        self.answer = answer


@dataclass(frozen=True)
class Answer:
    """A person's answer to one paused call. It is true only if the verdict is `approve`."""

    approved: bool
    verdict: str | None
    note: str | None
    blocker_id: int
    #: The answer in words for the model.
    message: str

    def __bool__(self) -> bool:
        return self.approved


class Replayed(Answer):
    """The answer of a row that was closed already, so the run may have gone past this call before."""


def settle(client: Client, calls: Sequence[Call], timeout: float | None) -> list[Answer]:
    """File every call before waiting for any, so that a person sees them together."""
    left = _countdown(timeout)
    filed = [file_call(client, call) for call in calls]
    return _take(client, filed, [client.wait(row.id, left()) if _waits(row) else row for row in filed])


async def settle_async(client: Client, calls: Sequence[Call], timeout: float | None) -> list[Answer]:
    left = _countdown(timeout)
    filed = [await asyncio.to_thread(file_call, client, call) for call in calls]
    rows = [await client.wait_async(row.id, left()) if _waits(row) else row for row in filed]
    return await asyncio.to_thread(_take, client, filed, rows)


def _take(client: Client, filed: Sequence[Row], rows: Sequence[Row]) -> list[Answer]:
    """No answer is taken until all are in, so a run that is killed while it waits has spent none of them."""
    closed = [row.status == "closed" for row in rows]
    if not any(map(_waits, rows)):
        # Only the row as it was filed remembers which question was asked.
        rows = [client.take(row, 0) for row in filed]
    if waiting := [row for row in rows if _waits(row)]:
        raise StillOpen(waiting)
    return [_answer(row, Replayed if was else Answer) for row, was in zip(rows, closed, strict=True)]


def _answer(row: Row, kind: type[Answer]) -> Answer:
    if row.other_question:  # its note is about the other question too
        return kind(False, None, None, row.id, _OTHER_QUESTION)
    spent = (row.spent_verdict or "").casefold() == APPROVE
    verdict = row.verdict or (None if spent else row.spent_verdict)
    approved = (verdict or "").casefold() == APPROVE
    if approved:
        words = "A person approved this call."
    elif spent:
        words = USED
    elif verdict:
        words = f"A person answered `{verdict}`, so the call was not run. Do not retry it or work around it."
    elif row.answered_by:
        words = "A person sent the request back without a verdict, so the call was not run."
    else:
        words = "The request was closed without a verdict, so the call was not run."
    return kind(approved, verdict, row.note, row.id, f"{words} Note: {row.note}" if row.note else words)


def _waits(row: Row) -> bool:
    return row.status in ("open", "spooled")


def _countdown(timeout: float | None) -> Callable[[], float | None]:
    started = time.monotonic()
    return lambda: None if timeout is None else max(0.0, started + timeout - time.monotonic())
