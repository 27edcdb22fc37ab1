"""What the adapters share: paused calls go in, and one answer for each comes out."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

from blocker_client.adapters.calls import Call
from blocker_client.adapters.rows import APPROVE, file_call, refuse_if_too_large
from blocker_client.client import Client
from blocker_client.errors import BlockerError, Refused
from blocker_client.row import Row, Secrets
from blocker_client.waiting import countdown

USED = "The approval of this call has been used, so the call may have run already. It was not run again."
_OTHER_QUESTION = (
    "The row was changed to ask something else, so its answer is not about this call. "
    "The call was not approved and was not run."
)
_UNFIT_EDIT = "A person approved only an edited call, but the edit cannot be used ({why}). Nothing was run."
_SPOOL_GLANCE = 2.0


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
    #: What the person typed, by the name of its input. A secret's name maps to None.
    values: dict[str, Any] = field(default_factory=dict, hash=False)
    #: The body as the person corrected it, or None if they changed nothing.
    edited_body: str | None = None
    #: By name. This is no field, so that an answer that is printed or checkpointed holds no secret.
    secrets = Secrets()

    def with_secrets(self, secrets: Mapping[str, str]) -> Self:
        if secrets:
            object.__setattr__(self, "secrets", Secrets(secrets))
        return self

    def __bool__(self) -> bool:
        return self.approved


class Replayed(Answer):
    """The answer of a row that was closed already, so the run may have gone past this call before."""


def settle(client: Client, calls: Sequence[Call], timeout: float | None) -> list[Answer]:
    """File every call before waiting for any, so that a person sees them together."""
    left = countdown(timeout)
    filed = _file(client, calls)
    while any(row.spooled for row in filed) and left() != 0:
        filed = [_once_sent(client, call, row, left()) for call, row in zip(calls, filed, strict=True)]
    rows = [client.wait(row.id, left()) if row.status == "open" else row for row in filed]
    return _take(client, calls, filed, rows)


async def settle_async(client: Client, calls: Sequence[Call], timeout: float | None) -> list[Answer]:
    left = countdown(timeout)
    filed = await asyncio.to_thread(_file, client, calls)
    while any(row.spooled for row in filed) and left() != 0:
        pairs = zip(calls, filed, strict=True)
        filed = [await asyncio.to_thread(_once_sent, client, call, row, left()) for call, row in pairs]
    rows = [await client.wait_async(row.id, left()) if row.status == "open" else row for row in filed]
    return await asyncio.to_thread(_take, client, calls, filed, rows)


def _file(client: Client, calls: Sequence[Call]) -> list[Row]:
    for call in calls:
        refuse_if_too_large(client, call)
    return [file_call(client, call) for call in calls]


def _once_sent(client: Client, call: Call, row: Row, seconds: float | None) -> Row:
    """The spool holds one wording, and the inbox may want another: it is older, or knows the call already."""
    if not row.spooled:
        return row
    with suppress(Refused):  # filing again finds the wording that fits, or is refused in its turn
        if client.wait(row.id, _SPOOL_GLANCE if seconds is None else min(seconds, _SPOOL_GLANCE)).spooled:
            return row
    return file_call(client, call)


def _take(client: Client, calls: Sequence[Call], filed: Sequence[Row], rows: Sequence[Row]) -> list[Answer]:
    """No answer is taken until all are in, so a run that is killed while it waits has spent none of them."""
    kinds = [Replayed if row.status == "closed" else Answer for row in rows]
    if not any(map(_waits, rows)):
        # Only the row as it was filed remembers which question was asked.
        rows = [client.take(row, 0) for row in filed]
    if waiting := [row for row in rows if _waits(row)]:
        raise StillOpen(waiting)
    return [*map(_answer, calls, rows, kinds)]


def _answer(call: Call, row: Row, kind: type[Answer]) -> Answer:
    if row.other_question:  # its note is about the other question too
        return kind(False, None, None, row.id, _OTHER_QUESTION)
    spent = (row.spent_verdict or "").casefold() == APPROVE
    verdict = row.verdict or (None if spent else row.spent_verdict)
    approved = (verdict or "").casefold() == APPROVE
    edit = row.edited_body
    if approved and edit is not None and (why := _why_unfit(call, edit)):
        approved, verdict, words = False, None, _UNFIT_EDIT.format(why=why)
    elif approved:
        words = (
            "A person approved this call." if edit is None else "A person edited this call and approved it."
        )
    elif spent:
        words = USED
    elif verdict:
        words = f"A person answered `{verdict}`, so the call was not run. Do not retry it or work around it."
    elif row.answered_by:
        words = "A person sent the request back without a verdict, so the call was not run."
    else:
        words = "The request was closed without a verdict, so the call was not run."
    message = f"{words} Note: {row.note}" if row.note else words
    if not verdict:
        return kind(False, None, row.note, row.id, message)
    answer = kind(approved, verdict, row.note, row.id, message, dict(row.values), edit)
    return answer.with_secrets(row.secrets)


def _why_unfit(call: Call, edit: str) -> str | None:
    """An approval with an edit is for the edit alone, so where that cannot run, nothing does."""
    if call.gets_the_answer:
        return None
    if not call.takes_an_edit:
        return "this kind of pause takes no edit"
    try:
        call.check_edit(edit)
    except ValueError as error:
        return " ".join(str(error).split())
    return None


def _waits(row: Row) -> bool:
    return row.status in ("open", "spooled")
