"""The file as it should be after a sync: a stamp on every row, and the agent's other blockers added."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from blocker_client.row import Row
from blocker_client.statefile import changes, headings, question, values
from blocker_client.statefile.fields import STAMP_COLUMN
from blocker_client.statefile.inline import escape, plain
from blocker_client.statefile.marker import Marker
from blocker_client.statefile.matching import Link
from blocker_client.statefile.model import Entry, Landing, Queue, Section, Slot, StateFileError, Table
from blocker_client.statefile.source import Edit, Source
from blocker_client.statefile.titles import write_title
from blocker_client.statefile.wording import standing

_NEW_ROLES = ["action", "impact", "filed", "stamp"]
_NEW_HEADER = [f"| Action | Impact | Filed | {STAMP_COLUMN} |", "|---|---|---|---|"]
_TRIAL = "aaaa"  # no digest has vowels


class Addition(NamedTuple):
    row: Row
    born_here: bool = False


class Written(NamedTuple):
    data: bytes
    markers: list[tuple[Marker, str]]
    """Every marker in the new file, with the name of its section."""


@dataclass
class Draft:
    source: Source
    queue: Queue
    links: list[Link]
    additions: Sequence[Addition]
    asked: Callable[[int], str] = lambda blocker_id: ""
    """The digest to which `blocker wait` would hold a blocker."""

    def finish(self, read: Callable[[Source], Queue]) -> Written:
        """Markers are sealed over the rows as they read back, so a write-back is never taken for an edit."""
        self.links = [link for link in self.links if link.row or link.problem or link.disowned]
        entries = [link.entry for link in self.links]
        rewritten = self.additions or any(_rewrites(link) for link in self.links)
        if rewritten or self._render([link.marker() for link in self.links]) != self.source.data:
            entries = self.read_back(read)
        markers = [link.marker(entry) for link, entry in zip(self.links, entries, strict=False)] + [
            changes.seal(entry, row, born_here=born_here, added=True)
            for (row, born_here), entry in zip(self.additions, entries[len(self.links) :], strict=True)
        ]
        placed = [(marker, entry.section) for marker, entry in zip(markers, entries, strict=True) if marker]
        return Written(self._render(markers), placed)

    def read_back(self, read: Callable[[Source], Queue]) -> list[Entry]:
        """The links' rows and then the additions, as they would read once written."""
        count = len(self.links) + len(self.additions)
        trial = self._render(
            [Marker(i, False, False, _TRIAL, "a" * 4, "a" * 7, "a" * 5, "a" * 4) for i in range(count)]
        )
        again = read(Source(trial)).entries
        found = {e.stamp.marker.id: e for e in again if e.stamp.marker and e.stamp.marker.origin == _TRIAL}
        if len(again) != len(self.queue.entries) + len(self.additions) or set(found) != set(range(count)):
            raise StateFileError(
                "the queue would not read the same with the answers in it, so the file was left as it "
                "is. Put the rows in one plain table or list."
            )
        return [found[index] for index in range(count)]

    def _render(self, markers: Sequence[Marker | None]) -> bytes:
        edits: list[Edit] = []
        for link, marker in zip(self.links, markers, strict=False):
            words = self._standing(link.row, link.problem, in_full=bool(link.base and link.base.is_summary))
            edits += self._row_edits(link, _stamp(words, marker, link.entry.table))
        landing = _landing(self.queue.sections) if self.additions else None
        touched = {link.entry.table for link in self.links} | {landing.table if landing else None}
        stamped = {link.entry for link in self.links}
        for table in filter(None, touched):
            edits += [
                _fill(slot, text) for slot, text in zip(table.widen, (STAMP_COLUMN, "---"), strict=False)
            ]
        for entry in self.queue.entries:
            lacks_the_cell = entry.slot.after and entry.slot.span[0] == entry.slot.span[1]
            if entry.table in touched and lacks_the_cell and entry not in stamped:
                edits.append(_fill(entry.slot, ""))
        if landing:
            edits.append(self._added(landing, markers[len(self.links) :]))
        return self.source.edited(edits)

    def _standing(self, row: Row | None, problem: str | None, *, in_full: bool) -> str:
        asked = self.asked(row.id) if row and row.status in ("answered", "returned") else ""
        return standing(row, problem, in_full=in_full, asked=asked, as_stored=self.source.as_stored)

    def _row_edits(self, link: Link, stamp: str) -> Iterator[Edit]:
        entry = link.entry
        for name, text in _rewrites(link).items():
            start, end = entry.cells[name].span
            was = self.source.text[start:end]
            lead = was[: len(was) - len(was.lstrip())][:1] or " " * (not was)
            trail = " " * (self.source.text.startswith("|", end) and bool(text))
            yield (start, end), f"{lead}{text}{trail}"
        yield from ((span, "") for span in entry.old_stamps)
        # A formatter may have padded the cell, and taking that out again would never end.
        written = self.source.text[slice(*entry.slot.span)].strip()
        if not entry.table or written != self.source.as_stored(stamp):
            yield _fill(entry.slot, stamp)

    def _added(self, landing: Landing, markers: Sequence[Marker | None]) -> Edit:
        table = landing.table or (Table(_NEW_ROLES, True, 0) if landing.shape == "new table" else None)
        lines = [*_NEW_HEADER] if landing.shape == "new table" else []
        for index, ((row, _), marker) in enumerate(zip(self.additions, markers, strict=True)):
            stamp = _stamp(self._standing(row, None, in_full=True), marker, table)
            if table:
                lines.append(_table_row(row, table, stamp))
            elif landing.shape == "list":
                lines.append(f"{_renumbered(landing.prefix, index)}{write_title(row.action)} {stamp}")
            else:
                lines += ["", f"{landing.prefix}{write_title(row.action)} {stamp}", ""]
                lines += [f"- **Impact:** {row.impact}", f"- **Filed:** {_value('filed', row, None)}"]
        start, end = landing.span
        text = self.source.text
        before = "\n" if start == end and start and text[start - 1] != "\n" else ""
        # A table needs a blank line on both sides, or its neighbours become rows of it.
        is_set_off = not start or (text[max(0, start - 2) : start] + before).endswith("\n\n")
        before += "\n" if landing.shape == "new table" and not is_set_off else ""
        after = "\n" if landing.shape in ("new table", "heading") and text[end + 1 : end + 2].strip() else ""
        return landing.span, before + "\n".join(lines) + after + "\n" * (not text)


def forgeries(link: Link) -> list[str]:
    """What the file claims about the verdict that the inbox does not bear out."""
    entry = link.entry
    claims = [plain(entry.cells[name].text) for name in _rewrites(link) if name in ("status", "verdict")]
    # Sync's own stamp shows an answer too, if the row has reopened since or was asked anew.
    never_answered = link.row and link.row.revision == 1 and link.base == entry.stamp.marker
    if never_answered and values.claims_verdict(entry.stamp.status):
        claims.append(entry.stamp.status)
    return claims


def _rewrites(link: Link) -> dict[str, str]:
    entry, row = link.entry, link.row
    if link.disowned:
        return {}
    names = list(link.stale)
    verdict = entry.cells.get("verdict")
    typed = values.undecorated(plain(verdict.text)).casefold() if verdict else ""
    is_unanswered = values.is_placeholder(typed, alone=True) or typed in ("open", "pending")
    if verdict and ((row and row.verdict) or not is_unanswered):
        names.append("verdict")
    status = entry.cells.get("status")
    words = {option.word.casefold() for option in (row or entry).options} - {"done", "open", "pending"}
    said = plain(status.text).casefold() if status else ""
    if values.claims_verdict(said) or said in words:
        names.append("status")
    elif entry.claims_verdict and row:
        names.append("action")
    rewrites = {
        name: _value(name, row, entry.table) if row else "open" * (name == "status") for name in names
    }
    if "action" in rewrites and "action" not in link.stale:
        rewrites["action"] = write_title(entry.action, in_table=entry.table is not None)
    return {name: text for name, text in rewrites.items() if text != entry.cells[name].text}


def _value(role: str, row: Row, table: Table | None) -> str:
    if role == "action":
        return write_title(row.action, in_table=table is not None)
    if role == "options":
        options = question.stated_options(row)
        parts = [f"{o.word}={o.meaning.replace(';', ',')}" if o.meaning else o.word for o in options]
        return escape("; ".join(parts) + ";" * (len(parts) == 1))
    known = {
        "impact": row.impact,
        "filed": row.filed_at and row.filed_at.date().isoformat(),
        "urgent": "yes" if row.urgent else "no",
        "status": row.status,
        "verdict": row.verdict,
        "kind": row.kind,
        "item": row.item,
        # With no options beside it, a pick would read back as notes.
        "recommended": row.recommended if table is None or "options" in table.roles else None,
    }
    # Nothing from the inbox is ever written under Check, where it could be run.
    return escape(known.get(role) or "")


def _stamp(words: str, marker: Marker | None, table: Table | None) -> str:
    # Beside a row's own number, say whose the other is.
    whose = "inbox " * bool(table and "number" in table.roles and words.startswith("#"))
    text = whose + words if table else f"[inbox: {words}]"
    return f"{text} {marker}" if marker else text


def _fill(slot: Slot, text: str) -> Edit:
    return slot.span, f"{slot.before}{text}{slot.after}" if text else f"{slot.before}{slot.after[1:]}"


def _table_row(row: Row, table: Table, stamp: str) -> str:
    roles = table.roles if "stamp" in table.roles else [*table.roles, "stamp"]
    cells = [stamp if role == "stamp" else _value(role, row, table) for role in roles]
    line = " | ".join(cells)
    # With no pipe in front, an action such as "- buy milk" would start a list.
    return f"| {line} |" if table.outer_pipes or not cells[0][:1].isalpha() else line


def _renumbered(prefix: str, by: int) -> str:
    digits = "".join(filter(str.isdecimal, prefix))
    return prefix.replace(digits, str(int(digits) + by)) if digits else prefix


def _landing(sections: list[Section]) -> Landing | None:
    """New rows go where the file asks people for things, rather than among general blockers."""
    readable = [section for section in sections if not section.problem] or sections
    return max(readable, key=lambda s: (headings.is_for_people(s.name), bool(s.entries))).landing
