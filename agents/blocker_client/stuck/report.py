"""The life of one `stuck` row: filed once, even through an outage, then read until a person has answered."""

from __future__ import annotations

import os

from blocker_client.errors import BlockerError, Refused, says_no_such_row

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from blocker_client.client import Client
    from blocker_client.row import Row

    from .patterns import Stuck

OPEN, CONTINUE, RETHINK, STOP = "open", "continue", "rethink", "stop"
SENT_BACK, WITHDRAWN = "sent_back", "withdrawn"
RETRY = "retry"  # what a job's row calls `rethink`
_GO_ON = {CONTINUE: CONTINUE, RETHINK: RETHINK, RETRY: RETHINK}


class Report:
    """Holds plain values only, so that `Report(**vars(report))` restores it."""

    def __init__(
        self,
        *,
        action: str,
        fields: dict[str, Any],
        blocker_id: int = 0,
        spooled: bool = False,
        note: str = "",
    ) -> None:
        self.action = action
        self.fields = fields
        self.blocker_id = blocker_id
        self.spooled = spooled
        self.note = note

    @classmethod
    def about(cls, stuck: Stuck, *, action: str, meanings: dict[str, str], pick: str, **more: Any) -> Report:
        # Each loop has a key of its own. Sharing one, a row that was sent back would absorb the next loop.
        fields = {
            "kind": "stuck",
            "impact": "HIGH",
            "key": f"stuck-{os.urandom(12).hex()}",
            "attempted": [
                {"command": command or "(no command)", "output": output} for command, output in stuck.steps
            ],
            "missing": "A person's judgement of whether this work is getting anywhere",
            "options": [{"word": word, "meaning": meaning} for word, meaning in meanings.items()],
            "recommended": pick,
        }
        return cls(action=action, fields=fields | more)

    @property
    def label(self) -> str:
        return f"blocker #{self.blocker_id}" if self.blocker_id else "a blocker that is not yet delivered"

    def file(self, client: Client) -> None:
        """Send the row, or learn the number of one that the spool has sent: its key makes that harmless."""
        if not self.blocker_id:
            key = self.fields["key"]
            row = client.file(self.action, idempotency_key=key, spool=not self.spooled, **self.fields)
            self.blocker_id, self.spooled = int(row.id), row.spooled

    def outcome(self, client: Client) -> str:
        """What became of the row. The person's words, if any, are left in `note`."""
        self.file(client)
        if not self.blocker_id:
            return OPEN
        try:
            row = client.get(self.blocker_id)
        except Refused as refusal:
            if not says_no_such_row(refusal):
                raise
            row = None
        if row is None or row.key != self.fields["key"]:
            # The inbox was restored or replaced. Nobody has answered, so ask again.
            self.blocker_id = 0
            self.file(client)
            return OPEN
        return self._read(row)

    def withdraw(self, client: Client, note: str) -> str:
        """Like `outcome`, but closes an open row. An answer that comes just before that still counts."""
        outcome = self.outcome(client)
        if outcome == OPEN and self.blocker_id:
            return self._read(client.close(self.blocker_id, note))
        return outcome

    def _read(self, row: Row) -> str:
        self.note = row.note or ""
        if row.status == "open":
            return OPEN
        if row.verdict:
            return _GO_ON.get(row.verdict.casefold(), STOP)
        return SENT_BACK if row.status == "returned" or row.note else WITHDRAWN

    def close(self, client: Client, note: str) -> bool:
        """Whether there is nothing left to do about the row."""
        try:
            self.file(client)
            if self.blocker_id:
                client.close(self.blocker_id, note)
        except BlockerError as error:
            return says_no_such_row(error) or (isinstance(error, Refused) and error.status == 409)
        return bool(self.blocker_id)
