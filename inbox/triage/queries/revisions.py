"""What an open row's line must say of its past: an earlier question like it, and a fix that did not hold."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import F, Window
from django.db.models.functions import RowNumber

from inbox.blockers.rules.question import plain
from inbox.core.vocabulary import Route
from inbox.models import Blocker, Event
from inbox.triage.queries.contrasts import CARRIED_NAMES, carried_differences, is_abridged
from inbox.triage.rules.excerpts import Excerpt, excerpts

_KINDS = (Event.REVISED, Event.REOPENED, Event.SECRET_LOST, Event.ANSWERED)
_EVENTS_READ = 20  # of each kind, for each row


@dataclass(frozen=True)
class Revised:
    """How the row differs from an earlier revision that had the same action and options."""

    missing: Excerpt | None
    missing_was: Excerpt | None
    item_was: str | None  # empty if it had none; None if it is the same
    is_secret: bool  # a masked part changed behind its mask
    carried: Sequence[str]  # the carried parts that changed, in words
    needs_panel: bool  # the line cannot show all of the change


@dataclass(frozen=True)
class Reopened:
    by: str  # who gave the verdict that the check disproved
    verdict: str
    why: str


@dataclass(frozen=True)
class RevisionNotes:
    revised: Revised | None = None
    reopened: Reopened | None = None
    asked_again: str = ""  # why, if it reopened and no check had failed


def revision_notes(rows: Sequence[Blocker]) -> dict[int, RevisionNotes]:
    """One query."""
    changed = [row for row in rows if row.is_open and row.revision > 1]
    newness = Window(RowNumber(), partition_by=[F("blocker_id"), F("kind")], order_by="-pk")
    found = Event.objects.filter(blocker_id__in=[row.pk for row in changed], kind__in=_KINDS)
    events = defaultdict(list)
    for event in found.annotate(newness=newness).filter(newness__lte=_EVENTS_READ).order_by("-pk"):
        events[event.blocker_id].append(event)
    return {
        row.pk: RevisionNotes(
            _revised(row, events[row.pk]), _reopened(row, events[row.pk]), _asked_again(events[row.pk])
        )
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
    # A revision from before rows carried things has none of these parts.
    earlier = Blocker(**{part: was[part] for part in CARRIED_NAMES if part in was})
    parts = [part for part in carried_differences([row, earlier]) if part != "links" or not row.is_task]
    carried, needs_panel = [CARRIED_NAMES[part] for part in parts], is_abridged(row, parts)
    if not row.is_task and plain(was["missing"]) != plain(row.missing):
        both = excerpts((was["missing"], row.missing))
        now, before = both[row.missing], both[was["missing"]]
        return Revised(now, before, item_was, False, carried, needs_panel or not now.is_complete)
    is_secret = item_was is None and any(
        was.get("hidden", {}).get(part) != row.hidden.get(part)
        for part in row.masked_parts
        if part not in parts
    )
    if is_secret or carried or item_was is not None:
        return Revised(None, None, item_was, is_secret, carried, needs_panel)
    return None


def _asked_again(events: Sequence[Event]) -> str:
    """An answer that was given since, and undone, has made the reason old."""
    if not events:
        return ""
    last = events[0]
    is_erasure = last.kind == Event.REOPENED and last.via == Route.WEB
    return last.detail if is_erasure or last.kind == Event.SECRET_LOST else ""


def _reopened(row: Blocker, events: Sequence[Event]) -> Reopened | None:
    changes = [event for event in events if event.kind != Event.ANSWERED]
    if not changes or changes[0].kind != Event.REOPENED or _asked_again(changes):
        return None
    reopening = changes[0]
    answer = next(
        (event for event in events if event.kind == Event.ANSWERED and event.pk < reopening.pk), None
    )
    if answer is None:
        return None
    output = row.last_check["output"] if row.last_check and not row.last_check["passed"] else ""
    # A command's last line is the likeliest to say why it failed.
    return Reopened(answer.actor, answer.detail.partition(":")[0], output.strip().rpartition("\n")[2])
