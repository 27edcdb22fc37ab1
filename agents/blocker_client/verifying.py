"""Running the stored checks and reporting them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from blocker_client.asked import AskedStore
from blocker_client.checks import CheckStore
from blocker_client.errors import BlockerError, Refused, Unreachable, says_no_such_row
from blocker_client.row import Row
from blocker_client.settings import Settings


class Reporter(Protocol):
    """The part of `Client` that verifying uses."""

    @property
    def settings(self) -> Settings: ...

    def get(self, blocker_id: int) -> Row: ...

    def report_check(self, blocker_id: int, *, passed: bool, output: str = "") -> Row: ...


@dataclass(frozen=True)
class Verified:
    """One check's result, and its row afterwards. `passed` is None if it could not run; `output` says why."""

    row: Row
    passed: bool | None
    output: str
    reopened: bool = False
    #: The answer has values or an edit that nobody has taken yet, so the check was left for later.
    postponed: bool = False


def verify_all(client: Reporter, *, time_limit: float) -> list[Verified]:
    store = CheckStore(client.settings)
    results = (_verify(client, store, blocker_id, time_limit) for blocker_id in store.ids())
    return [result for result in results if result]


def _verify(client: Reporter, store: CheckStore, blocker_id: int, time_limit: float) -> Verified | None:
    # Reading first collects a "done". Only a failure seen after that proves that the fix did not work.
    try:
        row = client.get(blocker_id)
    except Refused as refusal:
        if not says_no_such_row(refusal):
            raise
        store.forget(blocker_id)
        return None
    if row.status == "closed":
        store.forget(blocker_id)
        return None
    try:
        check = store.get(blocker_id)
        if check is None:
            return None
        outcome = None if row.fixed else check.run(time_limit)
        if row.status == "open":
            row = client.get(blocker_id)  # A fix may have come while the check ran.
        if row.fixed and (row.values or row.edited) and not AskedStore(client.settings).taker_of(row):
            # A pass would close the row and a failure would reopen it, with what the person typed unused.
            why = f"Take what came with its answer first: `blocker wait {blocker_id} --close`."
            return Verified(row, None, why, postponed=True)
        if outcome is None or (row.fixed and not outcome.passed):
            outcome = check.run(time_limit)
        after = client.report_check(blocker_id, passed=outcome.passed, output=outcome.output)
    except Unreachable:
        raise
    except BlockerError as error:
        return Verified(row, None, str(error))
    return Verified(after, outcome.passed, outcome.output, reopened=row.fixed and after.status == "open")
