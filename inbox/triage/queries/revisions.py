"""What an open row's line must say of its past: an earlier question like it, and a fix that did not hold."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import F, Window
from django.db.models.functions import RowNumber

from inbox.blockers.rules.question import plain
from inbox.models import Blocker, Event
from inbox.triage.rules.excerpts import Excerpt, excerpts

_EVENTS_READ = 20  # of each kind, for each row


@dataclass(frozen=True)
class Revised:
    """How the row differs from an earlier revision that had the same action and options."""

    missing: Excerpt | None
    missing_was: Excerpt | None
    item_was: str | None  # empty if it had none; None if it is the same
    is_secret: bool  # a masked part changed behind its mask

    @property
    def is_cut(self) -> bool:
        return self.missing is not None and not self.missing.is_complete


@dataclass(frozen=True)
class Reopened:
    by: str  # who gave the verdict that the check disproved
    verdict: str
    why: str


@dataclass(frozen=True)
class RevisionNotes:
    revised: Revised | None = None
    reopened: Reopened | None = None


def revision_notes(rows: Sequence[Blocker]) -> dict[int, RevisionNotes]:
    """One query."""
    changed = [row for row in rows if row.is_open and row.revision > 1]
    newness = Window(RowNumber(), partition_by=[F("blocker_id"), F("kind")], order_by="-pk")
    found = Event.objects.filter(
        blocker_id__in=[row.pk for row in changed], kind__in=(Event.REVISED, Event.REOPENED, Event.ANSWERED)
    )
    events = defaultdict(list)
    for event in found.annotate(newness=newness).filter(newness__lte=_EVENTS_READ).order_by("-pk"):
        events[event.blocker_id].append(event)
    return {
        row.pk: RevisionNotes(_revised(row, events[row.pk]), _reopened(row, events[row.pk]))
        for row in changed
    }


def _revised(row: Blocker, events: Sequence[Event]) -> Revised | None:
    """A revision with another pick or wording is passed over, so that it cannot hide the one before."""
    for was in (event.question for event in events if event.question):
        if any(plain(was[part]) != plain(getattr(row, part)) for part in ("action", "options")):
            continue
        if revised := _compared(row, was):
            return revised
    return None


def _compared(row: Blocker, was: dict[str, Any]) -> Revised | None:
    item_was = was["item"] or "" if was["item"] != row.item else None
    if not row.is_task and plain(was["missing"]) != plain(row.missing):
        both = excerpts((was["missing"], row.missing))
        return Revised(both[row.missing], both[was["missing"]], item_was, is_secret=False)
    is_secret = item_was is None and any(
        was.get("hidden", {}).get(part) != row.hidden.get(part) for part in row.masked_parts
    )
    return Revised(None, None, item_was, is_secret) if is_secret or item_was is not None else None


def _reopened(row: Blocker, events: Sequence[Event]) -> Reopened | None:
    kinds = [event.kind for event in events if event.kind != Event.ANSWERED]
    if kinds[:1] != [Event.REOPENED]:
        return None
    reopening = next(event for event in events if event.kind == Event.REOPENED)
    answer = next(
        (event for event in events if event.kind == Event.ANSWERED and event.pk < reopening.pk), None
    )
    if answer is None:
        return None
    output = row.last_check["output"] if row.last_check and not row.last_check["passed"] else ""
    # A command's last line is the likeliest to say why it failed.
    return Reopened(answer.actor, answer.detail.partition(":")[0], output.strip().rpartition("\n")[2])
