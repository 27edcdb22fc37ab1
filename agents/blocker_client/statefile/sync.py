"""One sync of one file: read, match, tell the inbox, write back."""

from __future__ import annotations

import os
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from blocker_client import state
from blocker_client.asked import AskedStore
from blocker_client.checks import CheckStore
from blocker_client.client import Client
from blocker_client.errors import Refused, Unreachable
from blocker_client.row import Row
from blocker_client.statefile import changes, disk, matching, question
from blocker_client.statefile.exchange import AWAY, Exchange, same_action_as
from blocker_client.statefile.ledger import Ledger, Record
from blocker_client.statefile.marker import markers_in
from blocker_client.statefile.matching import Link
from blocker_client.statefile.model import Queue, StateFileError
from blocker_client.statefile.reader import NO_QUEUE, read_queue
from blocker_client.statefile.source import Source
from blocker_client.statefile.writeback import Addition, Draft, Written, forgeries

CHECK_NOT_KEPT = (
    "THE CHECK IS NOT KEPT, so `blocker verify` will not run it. "
    "Sync with --allow-checks if you trust whoever edits this file"
)
_TRIES = 4
_LOCK_PATIENCE = 120.0


@dataclass
class Report:
    links: list[Link] = field(default_factory=list)
    added: list[Row] = field(default_factory=list)
    events: list[tuple[str, Row]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    written: bool = False
    failure: Exception | None = None
    """What cut the sync short. The events before it did happen."""


def sync_file(client: Client, name: str, *, allow_checks: bool = False) -> Report:
    path = Path(os.path.realpath(name))
    key = state.digest(str(path))
    report = Report()
    # One lock for the file, whichever agent syncs it; one ledger for each agent.
    with state.locked(os.path.join(client.settings.state_dir, "sync", f"{key}.lock"), timeout=_LOCK_PATIENCE):
        for _ in range(_TRIES):
            ledger = Ledger.load(client.settings.agent_path("sync", f"{key}.json"), file=str(path))
            report.failure = None
            try:
                _Run(client, path, os.path.basename(name), ledger, report).run(allow_checks=allow_checks)
            except (StateFileError, Unreachable) as error:
                report.failure = error
            if not isinstance(report.failure, disk.Changed):
                break
    return report


class _Run:
    def __init__(self, client: Client, path: Path, name: str, ledger: Ledger, report: Report) -> None:
        self.path, self.name, self.ledger, self.report = path, name, ledger, report
        self.source = Source(disk.read(path))
        marked = {marker.action for marker in markers_in(self.source.text)}
        self.unmarked = frozenset(record.marker.action for record in ledger.records) - marked
        self.queue = self._read(self.source)
        report.warnings = self.queue.warnings
        self.exchange = Exchange(client, ledger, self.queue, report.events)
        self.before = {record.marker.id: record for record in ledger.records}

    def run(self, *, allow_checks: bool) -> None:
        if not self.queue.sections:
            raise StateFileError(NO_QUEUE)
        try:
            unclosed = self.exchange.unclosed()
            links = self._match(unclosed)
        except (Unreachable, Refused):
            self._wait_for_the_inbox()
            raise
        self.report.links = links
        for link in links:
            self.exchange.carry_edits(link)
        self._follow([link for link in links if link.following])
        self._file(links)
        self._remember_filings(links)
        additions, absent = self._close_or_restore(links, unclosed)
        for link in links:
            link.refresh(link.row and self.exchange.rows[link.row.id])
            self._tell_of(link)
        written = self._write(links, additions)
        self._remember(written, absent)
        self._keep_checks(links, allowed=allow_checks)
        if self.exchange.away:
            raise self.exchange.away

    def _read(self, source: Source) -> Queue:
        return read_queue(source, self.name, Queue(known_asides=self.ledger.asides, unmarked=self.unmarked))

    def _match(self, unclosed: list[Row]) -> list[Link]:
        links = matching.match(self.queue.entries, self.ledger, self.exchange.lookup, unclosed)
        # With neither markers nor a ledger, only the inbox knows that a dated row has had its day.
        blind = not (self.ledger.synced_before or any(link.entry.stamp.marker for link in links))
        if blind:
            days = {link.entry.filed_time for link in links if link.needs_filing}
            matching.adopt(links, self.exchange.closed_on(filter(None, days)), self.ledger)
        return links

    def _follow(self, links: list[Link]) -> None:
        """A row keeps a blocker that another route revised only if it can be rewritten to say the same."""
        if not links:
            return
        rewritten = Draft(self.source, self.queue, links, []).read_back(self._read)
        for link, entry in zip(links, rewritten, strict=True):
            assert link.base
            assert link.row
            # A summary may give the cells that sync writes less than exactly, such as a ";" in a meaning.
            excused = link.stale if link.base.is_summary else []
            if set(changes.contradictions(entry, link.base, link.row)) - set(excused):
                link.part()

    def _file(self, links: list[Link]) -> None:
        new = [link for link in links if link.needs_filing]
        waiting = set(self.ledger.unsent)
        self.ledger.expect([link.question for link in new])
        alike: dict[str, list[tuple[Link, Row]]] = defaultdict(list)
        for link in links:
            if link.row and link.row.status == "open":
                alike[link.question].append((link, link.row))
        # If the inbox takes only some of them, let those be the ones that page someone.
        for link in sorted(new, key=lambda link: not link.entry.urgent):
            others = alike[link.question]
            if twin := next((other for other, _ in others if other.can_share_with(link)), None):
                link.row, link.base = twin.row, twin.base
            elif rival := next((row for _, row in others if _would_fold(link, row)), None):
                link.problem = same_action_as(rival)
            else:
                self.exchange.file(link, waited=link.question in waiting)
                others += [(link, link.row)] if link.row else []
        for filed in {link.question for link in new} - {link.question for link in new if not link.row}:
            del self.ledger.unsent[filed]

    def _remember_filings(self, links: list[Link]) -> None:
        """Before the write-back, which may fail: the rows are in the file already, only not marked."""
        present = []
        for link in links:
            if link.left and link.row and link.row.id != link.left.id:
                record = self.before.get(link.left.id) or Record(link.left, link.entry.section)
                self.before[link.left.id] = replace(record, marker=link.left)
            if marker := link.base if link.stale else link.marker():
                earlier = self.before.get(marker.id)
                present.append(Record(marker, link.entry.section, earlier.answer_shown if earlier else ""))
        numbers = {record.marker.id for record in present}
        self.ledger.records = present + [r for r in self.before.values() if r.marker.id not in numbers]
        self.ledger.save()

    def _close_or_restore(
        self, links: list[Link], unclosed: list[Row]
    ) -> tuple[list[Addition], list[Record]]:
        """Close what is done or deleted. Gives the blockers to add, and the absent ones to remember."""
        copies = defaultdict(list)
        for link in links:
            if link.base:
                copies[link.base.id].append(link)
        closing: list[tuple[Row, str, Link | None]] = [
            (same[0].row, f"Marked done in {self.name}.", same[0])
            for same in copies.values()
            if same[0].row and same[0].row.status != "closed" and all(x.entry.marked_done for x in same)
        ]
        held = {number for section in self.queue.sections for number in section.held}
        readable = {part for s in self.queue.sections if not (s.problem or s.in_doubt) for part in s.parts}
        missing = [row for row in unclosed if row.id not in copies]
        # One approval in two queues would be acted on twice.
        elsewhere = self.ledger.held_by_other_queues(ours={*copies, *self.before}) if missing else set()
        additions, absent = [], []
        for row in missing:
            if row.id in elsewhere:
                continue
            record = self.before.get(row.id)
            if record and not changes.belongs_to(record.marker, row):
                record = None
            if row.id in held:
                self.queue.warnings.append(
                    f"the marker of #{row.id} is not on a row, so it is left as it is."
                )
            elif record and record.marker.born_here and record.section in readable:
                closing.append((row, f"Removed from {self.name}, or asked there in other words.", None))
            elif record and row.status != "open" and record.answer_shown == _answer_time(row):
                record = replace(record, dismissed=True)
            else:
                additions.append(Addition(row, born_here=bool(record and record.marker.born_here)))
                continue
            absent += [record] if record else []
        if closing or additions:
            disk.confirm(self.path, self.source.data)
        for row, note, closed_link in closing:
            self.exchange.close(row, note, closed_link)
        return additions, absent

    def _tell_of(self, link: Link) -> None:
        entry = link.entry
        if link.row or link.problem:
            for claim in filter(None, forgeries(link)):
                if link.row is None or link.row.status == "open":
                    self.queue.warn(entry.line, f'overwrote "{claim}": only a person in the inbox answers.')
        elif link.question not in self.ledger.asides:
            self.queue.warn(entry.line, f'skipped "{entry.action[:60]}", which was done when first seen.')
        if not link.row and entry.done:
            self.queue.asides.add(link.question)

    def _write(self, links: list[Link], additions: list[Addition]) -> Written:
        asked = AskedStore(self.exchange.client.settings).digest_for
        written = Draft(self.source, self.queue, links, additions, asked).finish(self._read)
        if written.data != self.source.data:
            disk.replace(self.path, old=self.source.data, new=written.data)
            self.report.written = True
        self.report.added = [addition.row for addition in additions]
        self.report.events += [("added", row) for row in self.report.added]
        return written

    def _remember(self, written: Written, absent: list[Record]) -> None:
        rows, ledger = self.exchange.rows, self.ledger
        told = {row.id for _, row in self.report.events}
        ledger.records = [r for r in absent if (row := rows[r.marker.id]) and row.status != "closed"]
        was_closed, ledger.closed = ledger.closed, {}
        for marker, section in written.markers:
            if row := rows.get(marker.id):
                ledger.records.append(Record(marker, section, _answer_time(row)))
                if row.status == "closed":
                    ledger.closed[row.id] = row
                earlier = self.before.get(row.id)
                news = earlier is None or earlier.answer_shown != _answer_time(row)
                if row.id not in told and row.id not in was_closed and (news or row.status == "closed"):
                    self.report.events.append(("updated", row))
                    told.add(row.id)
        ledger.asides, ledger.synced_before = frozenset(self.queue.asides), True
        ledger.save()

    def _keep_checks(self, links: list[Link], *, allowed: bool) -> None:
        client = self.exchange.client
        for link in links:
            command, row = link.entry.check, link.row
            if not command or not row or row.status == "closed" or self.exchange.away:
                continue
            kept = CheckStore(client.settings).get(row.id)
            if kept and kept.command == command:
                continue
            if allowed:
                client.attach_check(row.id, command)
            else:
                by_hand = f"attach it yourself with `blocker check {row.id} --cmd CMD`"
                self.queue.warn(link.entry.line, f"{CHECK_NOT_KEPT}, or {by_hand}.")

    def _wait_for_the_inbox(self) -> None:
        """The file is the spool. Note when each new row was seen, and take answers off edited questions."""
        known = defaultdict(list)
        for record in self.ledger.records:
            known[record.marker.action + record.marker.terms].append(record.marker)
        links = self.report.links = [Link(entry) for entry in self.queue.entries]
        for link in links:
            stamp, earlier = link.entry.stamp, self.before.get(link.entry.stamp.number or 0)
            link.base = stamp.marker or (earlier.marker if earlier else None)
            markers = [link.base] if link.base else known[link.question]
            if not link.entry.done and all(changes.was_edited(link.entry, marker) for marker in markers):
                link.problem = AWAY
        self.ledger.expect([link.question for link in links if link.problem])
        outdated = [x for x in links if x.problem and x.base and not x.entry.stamp.status.startswith("open")]
        self._write(outdated, [])


def _would_fold(link: Link, row: Row) -> bool:
    """Whether the inbox would take this row for a repeat of a blocker that has other notes."""
    return not row.digest or not question.asks_approval(link.entry, row)


def _answer_time(row: Row) -> str:
    return row.answered_at.isoformat() if row.answered_at and row.status != "open" else ""
