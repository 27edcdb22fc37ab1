"""What sync remembers about one file, in the state folder.

Markers say which blocker a row is. The ledger adds what a file cannot say: which rows it used to hold.
Without the ledger sync withdraws nothing, so losing it is safe.
"""

from __future__ import annotations

import logging
import os
import uuid
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from blocker_client import state
from blocker_client.row import Row
from blocker_client.statefile.marker import Marker, markers_in

log = logging.getLogger("blocker_client")
_NEVER_SHOWN = dict.fromkeys(("attempted", "body", "edited_body", "links", "values", "messages"))


@dataclass(frozen=True)
class Record:
    marker: Marker
    section: str
    answer_shown: str = ""
    """The time of the answer that was written into the file, if one was."""
    dismissed: bool = False
    """It came by another route, and the agent deleted it once it had read the answer."""


@dataclass
class Ledger:
    path: str
    file: str
    records: list[Record] = field(default_factory=list)
    closed: dict[int, Row] = field(default_factory=dict)
    """Closed is final, so these are never fetched again."""
    unsent: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For each question not known to be filed, an idempotency key and the time when it was first seen."""
    asides: frozenset[str] = frozenset()
    synced_before: bool = False
    _saved: dict[str, Any] | None = None

    @classmethod
    def load(cls, path: str, *, file: str) -> Ledger:
        try:
            stored = state.read_json(path)
            if stored is None:
                return cls(path, file)
            ledger = cls(
                path,
                file,
                records=[Record(markers_in(marker)[0], *rest) for marker, *rest in stored["records"]],
                closed={row["id"]: Row.from_json(row) for row in stored["closed"]},
                unsent={question: (key, seen) for question, (key, seen) in stored["unsent"].items()},
                asides=frozenset(stored["asides"]),
                synced_before=stored["synced_before"],
            )
        except state.NewerState:
            raise
        except (state.UnreadableState, LookupError, TypeError, ValueError, AttributeError):
            log.warning("%s is damaged and starts afresh. Rows deleted since the last sync come back.", path)
            return cls(path, file)
        ledger._saved = ledger._as_json() | {"file": stored.get("file")}
        return ledger

    def expect(self, questions: list[str]) -> None:
        """Note what is about to be filed, so that a run cut off midway is finished by the next."""
        now = datetime.now(UTC).isoformat()
        self.unsent = {each: self.unsent.get(each) or (uuid.uuid4().hex, now) for each in questions}
        self.save()

    def held_by_other_queues(self, *, ours: Collection[int]) -> set[int]:
        """The blockers in the agent's other files. A file that shares one with ours is a copy of it."""
        held: set[int] = set()
        for path in state.json_files(os.path.dirname(self.path)):
            with suppress(state.UnreadableState, LookupError, TypeError, ValueError):
                other = state.read_json(path) or {}
                theirs = {markers_in(marker)[0].id for marker, *_ in other["records"]}
                if path != self.path and os.path.exists(other["file"]) and theirs.isdisjoint(ours):
                    held |= theirs
        return held

    def save(self) -> None:
        stored = self._as_json()
        if stored != self._saved:
            state.write_json(self.path, stored)
            self._saved = stored

    def _as_json(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "records": [[str(r.marker), r.section, r.answer_shown, r.dismissed] for r in self.records],
            "closed": [{**row.raw, **_NEVER_SHOWN} for row in self.closed.values()],
            "unsent": dict(self.unsent),
            "asides": sorted(self.asides),
            "synced_before": self.synced_before,
        }
