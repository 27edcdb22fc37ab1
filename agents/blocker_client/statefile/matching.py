"""Which blocker each row of the file is: by its marker, else by its action, never by its place."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from blocker_client.row import Row
from blocker_client.statefile import changes, question
from blocker_client.statefile.ledger import Ledger
from blocker_client.statefile.marker import Marker, action_digest
from blocker_client.statefile.model import Entry
from blocker_client.statefile.values import says_done

Lookup = Callable[[Marker], Row | None]
# How a row is found among the ledger's markers with its action, the surest way first.
_LIKENESSES: tuple[Callable[[Entry, Marker], bool], ...] = (
    lambda entry, marker: entry.stamp.number == marker.id and not changes.was_edited(entry, marker),
    lambda entry, marker: not changes.was_edited(entry, marker),
    lambda entry, marker: marker.terms == changes.question_of(entry)[1],
    lambda entry, marker: True,
)


@dataclass(eq=False)
class Link:
    """A row of the file and what sync has made of it."""

    entry: Entry
    row: Row | None = None
    base: Marker | None = None
    """What the two last agreed on. It outlasts `row` while an edited question waits to be filed anew."""
    problem: str | None = None
    stale: list[str] = field(default_factory=list)
    following: bool = False
    """Another route revised the approval, and it is not yet known whether the file can hold the new one."""
    outdated: bool = False
    """It keeps its blocker but not the verdict, which was given to another question."""
    left: Marker | None = None
    """The blocker that it has parted from."""

    @property
    def question(self) -> str:
        return "".join(changes.question_of(self.entry))

    @property
    def needs_filing(self) -> bool:
        return self.row is None and (self.base is not None or not self.entry.done)

    @property
    def disowned(self) -> bool:
        """It was done when first seen, yet it shows an answer that no blocker of its own bears out."""
        stamp = self.entry.stamp
        shows_one = self.entry.claims_verdict or (stamp.words and not says_done(stamp.status))
        return bool(shows_one and self.entry.done and not (self.row or self.base))

    @property
    def wording(self) -> str:
        """Equal for the same row twice. The same words with other notes may be about something else."""
        marker = self.entry.stamp.marker
        if question.asks_approval(self.entry, self.row) or (marker and marker.whole_in_file):
            return question.whole_digest(self.entry)
        return self.question + (self.entry.missing or "")

    def can_share_with(self, new: Link) -> bool:
        """Whether the new row is this one typed twice, and this one states its blocker's question."""
        if question.asks_approval(self.row) and (
            self.problem or self.following or (self.base and self.base.is_summary)
        ):
            return False
        return self.wording == Link(new.entry, self.row).wording

    def part(self) -> None:
        """The row and its blocker ask different things, so the verdict must not stand beside the row."""
        entry, base, row = self.entry, self.base, self.row
        assert base
        assert row
        self.stale = []
        if not changes.asks_anew(entry, base, row):
            self.outdated = True
            return
        # What another route has made of the blocker is not this file's to close.
        ours = base.born_here and row.status != "open" and not changes.was_revised(entry, base, row)
        self.row, self.left = None, replace(base, born_here=ours)

    def refresh(self, latest: Row | None) -> None:
        """Take the last reply about the blocker, which may be newer than the one that was compared."""
        if self.row and latest and latest is not self.row and question.asks_approval(self.row, latest):
            revised = (latest.digest, question.parts(latest)) != (self.row.digest, question.parts(self.row))
            self.outdated |= revised or bool(self.problem)
        self.row = latest and (latest.without_verdict() if self.outdated else latest)

    def marker(self, entry: Entry | None = None) -> Marker | None:
        """The marker to write. An edit that was not carried keeps the old one, and so stays an edit."""
        if self.row is None or self.base is None or self.problem or self.outdated:
            return self.base
        return changes.seal(
            entry or self.entry, self.row, born_here=self.base.born_here, added=self.base.is_summary
        )


def match(entries: list[Entry], ledger: Ledger, lookup: Lookup, unclosed: Iterable[Row]) -> list[Link]:
    """The surest evidence goes first, so that a copied marker cannot take another row's blocker."""
    links = [Link(entry) for entry in entries]
    taken: set[int] = set()

    def claim(link: Link, markers: Iterable[Marker | None], *, shared: bool = False) -> None:
        for marker in markers:
            if link.row is None and marker and (shared or marker.id not in taken) and (row := lookup(marker)):
                link.row, link.base = row, marker
                taken.add(row.id)

    known = [record.marker for record in ledger.records if not record.dismissed]
    by_number = {marker.id: marker for marker in known}
    by_action = defaultdict(list)
    for marker in known:
        by_action[marker.action].append(marker)
    for entry in entries:
        # The stamp has lost its comment, so only the ledger knows that it was written for another action.
        was = None if entry.stamp.marker else by_number.get(entry.stamp.number or 0)
        if entry.done_by_stamp and was and was.action != action_digest(entry.action):
            entry.marked_done = False
    # Of an old done row and a new one with the same words, the new one is the live blocker.
    ordered = sorted(links, key=lambda link: link.entry.done)

    wordings: dict[int, str] = {}
    for link in sorted(links, key=_distance_from_marker):
        own = link.entry.stamp.marker
        if own and (own.action, own.terms) == changes.question_of(link.entry):
            claim(link, [own], shared=wordings.setdefault(own.id, link.wording) == link.wording)
    for fits in _LIKENESSES:
        for link in ordered:
            same = (
                marker for marker in by_action[action_digest(link.entry.action)] if fits(link.entry, marker)
            )
            claim(link, (marker for marker in same if not _asked_again(link.entry, lookup(marker))))
    for link in ordered:
        stamp = link.entry.stamp
        claim(link, [stamp.marker or by_number.get(stamp.number or 0)])

    dismissed = {record.marker.id for record in ledger.records if record.dismissed}
    adopt(ordered, [row for row in unclosed if row.id not in dismissed], ledger)
    return links


def adopt(links: list[Link], rows: Iterable[Row], ledger: Ledger) -> None:
    """Join rows that look new to blockers that the inbox already has in the same words."""
    holders = {link.row.id: link for link in links if link.row}
    by_action = defaultdict(list)
    for row in rows:
        by_action[action_digest(row.action)].append(row)
    for link in links:
        if link.base or link.entry.done:
            continue
        for row in by_action[action_digest(link.entry.action)]:
            holder = holders.get(row.id)
            # The same row typed twice shares an open blocker, but never an answer.
            if holder and (row.status != "open" or holder.wording != Link(link.entry, row).wording):
                continue
            differ = (
                question.differences if question.asks_approval(link.entry, row) else changes.differing_terms
            )
            if differ(link.entry, row) or row.body_length or row.attachments:  # which no row can state
                continue
            if row.status == "closed" and not filed_on_the_same_day(link.entry, row):
                continue
            born_here = link.question in ledger.unsent or bool(
                holder and holder.base and holder.base.born_here
            )
            sealed = changes.seal(link.entry, row, born_here=born_here)
            # Nothing was agreed yet, so whatever else the file states counts as an edit.
            link.row, link.base = row, replace(sealed, urgent=False, details="aaaa")
            holders[row.id] = link
            break


def filed_on_the_same_day(entry: Entry, row: Row) -> bool:
    # The inbox reads a bare date in its own time zone, which may be up to 14 hours from UTC.
    day = entry.filed_time
    return bool(day and row.filed_at and -14 <= (row.filed_at - day).total_seconds() / 3600 < 24)


def _distance_from_marker(link: Link) -> int:
    marker = link.entry.stamp.marker
    if marker is None or changes.was_edited(link.entry, marker):
        return 2
    return int(marker.details != changes.details_of(link.entry))


def _asked_again(entry: Entry, row: Row | None) -> bool:
    """A row dated after its namesake was closed is a new question."""
    filed = entry.filed_time
    later = bool(row and row.closed_at and filed and row.closed_at < filed <= datetime.now(UTC))
    return later and not (row and filed_on_the_same_day(entry, row))
