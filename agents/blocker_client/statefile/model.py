"""What reading a state file gives: its rows, and the places where sync may write."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from blocker_client.errors import BlockerError
from blocker_client.row import Option
from blocker_client.statefile.marker import Stamp, action_digest, digest

Span = tuple[int, int]
Place = Literal["queue", "unknown", "aside"]
"""Every item in the queue is a row. In an unknown place it needs a sign, and in an aside a marker."""


class StateFileError(BlockerError):
    """The file cannot be read or written. The message names the cause."""


class Cell(NamedTuple):
    """A value as it is written, Markdown and all: a table cell, a title, or the text after a label."""

    text: str
    span: Span


class Slot(NamedTuple):
    """Where new text goes, with the punctuation that it needs on either side."""

    span: Span
    before: str = ""
    after: str = ""


@dataclass(eq=False)
class Table:
    roles: list[str]
    """What each column holds; empty for a column that sync does not read."""
    outer_pipes: bool
    end: int
    widen: list[Slot] = field(default_factory=list)
    """Where the header and the rule under it take sync's column. Empty once they have it."""
    placeholder: Span | None = None


@dataclass(eq=False)
class Entry:
    """One row of the queue, whatever its shape."""

    line: int
    slot: Slot
    stamp: Stamp
    action: str = ""
    impact: str | None = None
    filed: str | None = None
    urgent: bool = False
    kind: str | None = None
    item: str | None = None
    missing: str | None = None
    rest: str = ""
    """What `missing` leaves out: other columns, notes beside a Missing cell, and the end of a long text."""
    options: tuple[Option, ...] = ()
    recommended: str | None = None
    check: str | None = None
    marked_done: bool = False
    done_by_stamp: bool = False
    """Only the words of its stamp mark it done."""
    claims_verdict: bool = False
    """Its status reads "approved" or the like, which only a person in the inbox can make true."""
    cells: dict[str, Cell] = field(default_factory=dict)
    old_stamps: list[Span] = field(default_factory=list)
    table: Table | None = None
    section: str = ""

    @property
    def whole_missing(self) -> str:
        """What an approval is sent with, since an amount may stand in any column."""
        return ((self.missing or "") + self.rest).strip()

    @property
    def filed_time(self) -> datetime | None:
        moment = datetime.fromisoformat(self.filed) if self.filed else None
        return moment and moment.replace(tzinfo=moment.tzinfo or UTC)

    @property
    def done(self) -> bool:
        """Finished, as far as the file alone can tell."""
        return self.marked_done or (self.claims_verdict and self.stamp.number is None)


@dataclass
class Landing:
    """Where and in what shape to add the rows that were filed by other routes."""

    shape: Literal["table", "list", "heading", "new table"]
    span: Span
    prefix: str = ""
    table: Table | None = None


@dataclass
class Section:
    name: str
    entries: list[Entry] = field(default_factory=list)
    parts: set[str] = field(default_factory=set)
    """Its name, and those of the queue headings inside it, each of which may vanish on its own."""
    landing: Landing | None = None
    problem: str | None = None
    """Why the section cannot be taken for what it seems to hold."""
    in_doubt: bool = False
    """Something that was skipped is new, and may be a missing row in other words."""
    held: set[int] = field(default_factory=set)
    """Blockers whose markers stand in the section, but not on a row that could be read."""


@dataclass
class Queue:
    sections: list[Section] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    asides: set[str] = field(default_factory=set)
    """Digests of the text in the queue that is not a row, so that it stays so when the rows are gone."""
    known_asides: frozenset[str] = frozenset()
    unmarked: frozenset[str] = frozenset()
    """Digests of the actions that were filed from this file and have lost their markers."""

    @property
    def entries(self) -> list[Entry]:
        return [entry for section in self.sections for entry in section.entries]

    def has_filed(self, entry: Entry) -> bool:
        return entry.stamp.number is not None or action_digest(entry.action) in self.unmarked

    def set_aside(self, text: str) -> bool:
        """Remember that this was passed over, and say whether that is news."""
        self.asides.add(digest(text))
        return digest(text) not in self.known_asides

    def warn(self, line: int, message: str) -> None:
        self.warnings.append(f"line {line}: {message}")
