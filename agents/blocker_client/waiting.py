"""Waiting for an answer through outages, and taking it for one caller."""

from __future__ import annotations

import logging
import math
import random
import time
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from blocker_client.checks import CheckStore
from blocker_client.errors import NOT_THE_INBOX, BlockerError, Refused, Unreachable
from blocker_client.filing import Ticket
from blocker_client.row import Row
from blocker_client.spool import Spool
from blocker_client.transport import Cancellation, Transport

log = logging.getLogger("blocker_client")
T = TypeVar("T")

_LONG_POLLS = (40, 50)  # seconds; they differ, so that agents that came back together drift apart
_SHORT_POLL = 25  # for a proxy that drops an idle request after 30
_FIRST_PAUSE, _LONGEST_PAUSE = 0.2, 3.0
_CLAIM_GRACE = 30.0


class Wait:
    """One caller's wait, with one deadline for all of its requests."""

    def __init__(self, transport: Transport, *, timeout: float | None) -> None:
        if timeout is not None and not timeout >= 0:
            raise ValueError(f"A timeout cannot be {timeout}.")
        self.cancellation = Cancellation()
        self._transport = transport
        self._spool = Spool(transport)
        self._checks = CheckStore(transport.settings)
        self._deadline = math.inf if timeout is None else time.monotonic() + timeout
        self._met_the_inbox = False
        self._longest_poll = random.randint(*_LONG_POLLS)

    def until_answered(self, blocker_id: int, *, known: Row | None = None) -> Row:
        """The row once it is not open, or as it was last seen when the time is up."""
        row = self._delivered(blocker_id.filing.spooled_row()) if isinstance(blocker_id, Ticket) else known
        if row:
            if row.status != "open":
                return row
            blocker_id, self._met_the_inbox = row.id, True
        while True:
            started = time.monotonic()
            try:
                row = self._through_outages(lambda: self._poll(blocker_id))
            except Unreachable:
                if row is None:
                    raise
                return row
            if row.status != "open" or not self._seconds_left():
                return row
            # A server that is shutting down ends its polls at once. Do not spin on it.
            self.cancellation.sleep(min(self._seconds_left(), max(0, started + 0.5 - time.monotonic())))

    def until_taken(self, asked: Row, *, claim: str) -> Row:
        """Wait, then close the row under this claim. Only the caller that closes it gets the verdict."""
        row = asked = self._delivered(asked)
        while not row.spooled:
            row = self.until_answered(row.id, known=row)
            if row.status == "open":
                break
            if row.revision != asked.revision and _question(row) != _question(asked):
                log.warning("#%d now asks something else, so its answer is not for this caller.", row.id)
                return _spent(row)
            if row.status == "answered" and row.fixed and row.id in self._checks.ids():
                return row if self._checks.claim(row.id, revision=row.revision, claim=claim) else _spent(row)
            if taken := self._close(row, claim):
                return taken
            if row.status == "closed":
                return _spent(row)
            row = self._reread(row.id)
        return row

    def _delivered(self, row: Row) -> Row:
        ticket = row.id
        if not isinstance(ticket, Ticket):
            return row

        def deliver() -> Row:
            self.cancellation.sleep(0)
            return self._spool.deliver(ticket.filing, late=True)

        try:
            row = self._through_outages(deliver, told=True)
        except Unreachable:
            return row
        except Refused as refusal:
            if refusal.status in (400, 413, 422):  # the caller hears of it here, so the spool need not
                self._spool.discard(ticket.filing)
            raise
        log.info("The inbox is back: the filing is #%d.", row.id)
        return row

    def _poll(self, blocker_id: int) -> Row:
        self._spool.flush(patience=0)
        seconds, started = int(min(self._longest_poll, self._seconds_left())), time.monotonic()
        try:
            reply = self._transport.send_once(
                "GET",
                f"/blockers/{blocker_id:d}",
                query={"wait": seconds},
                timeout=seconds + min(self._transport.timeout, self._seconds_left() - seconds + 3),
                cancellation=self.cancellation,
            )
        except Unreachable:
            if min(seconds, time.monotonic() - started) <= _SHORT_POLL or not self._seconds_left():
                raise
            self._longest_poll = _SHORT_POLL
            return self._poll(blocker_id)
        return Row.from_json(reply)

    def _reread(self, blocker_id: int) -> Row:
        self.cancellation.sleep(0.05)
        route = f"/blockers/{blocker_id:d}"
        return Row.from_json(self._through_outages(lambda: self._transport.send_once("GET", route)))

    def _close(self, row: Row, claim: str) -> Row | None:
        """The closed row, or None if the answer went to another caller or the row has reopened."""
        self.cancellation.sleep(0)
        # A claim whose reply was lost may have spent the answer, so it is worth asking past the deadline.
        self._deadline, deadline = max(self._deadline, time.monotonic() + _CLAIM_GRACE), self._deadline
        route, body = f"/blockers/{row.id:d}/close", {"claim": claim}
        try:
            closed = Row.from_json(
                self._through_outages(lambda: self._transport.send_once("POST", route, body))
            )
        except Refused as refusal:
            if refusal.status == 409:
                return None
            raise
        finally:
            self._deadline = deadline
        self._checks.forget(row.id)
        return closed

    def _through_outages(self, request: Callable[[], T], *, told: bool = False) -> T:
        pause = _FIRST_PAUSE
        while True:
            try:
                reply = request()
            except (Unreachable, Refused) as error:
                self.cancellation.sleep(0)
                outage = self._as_outage(error)
                if not self._seconds_left():
                    raise outage from None
                if not told:
                    log.warning("%s Still waiting.", outage)
                    told = True
                rest = max(pause * random.uniform(0.5, 1), outage.retry_after)
                self.cancellation.sleep(min(rest, self._seconds_left()))
                pause = min(pause * 2, _LONGEST_PAUSE)
            else:
                self._met_the_inbox = True
                return reply

    def _as_outage(self, error: BlockerError) -> Unreachable:
        if isinstance(error, Unreachable):
            return error
        # Some proxies answer with a 404 page of their own while the server behind them restarts.
        if isinstance(error, Refused) and error.code == NOT_THE_INBOX and self._met_the_inbox:
            return Unreachable(error.detail, status=error.status)
        raise error

    def _seconds_left(self) -> float:
        return max(0.0, self._deadline - time.monotonic())


async def in_background(wait: Wait, work: Callable[[], Row]) -> Row:
    """Run a wait on a thread of its own, so that many can run at once. Cancelling the task ends it."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    executor = ThreadPoolExecutor(1, "blocker-wait")
    try:
        return await asyncio.get_running_loop().run_in_executor(executor, work)
    finally:
        wait.cancellation.cancel()
        executor.shutdown(wait=False)


def _question(row: Row) -> object:
    return row.kind, row.item, row.action, row.options


def _spent(row: Row) -> Row:
    """The row without its verdict. A `decline` permits nothing, so any number of callers may have it."""
    if row.verdict is None or row.verdict.casefold() == "decline":
        return row
    raw = {**row.raw, "verdict": None, "spent_verdict": row.verdict}
    return replace(row, verdict=None, spent_verdict=row.verdict, raw=raw)
