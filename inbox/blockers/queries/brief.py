"""The brief: Markdown that an agent reads at the top of a loop."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import F, Q, QuerySet

from inbox.blockers.rules import instructions
from inbox.blockers.rules.advice import guidance
from inbox.core.durations import in_words
from inbox.core.markdown import inline
from inbox.core.state import inbox_state
from inbox.core.text import shorten
from inbox.core.vocabulary import UNCLOSED, WITH_ANSWER, Status
from inbox.models import Blocker, Decision, Filer

MAX_ANSWERS = 20
MAX_LISTED = 50
# A reversal has no row to close, so it stays long enough for an agent that died to read it again.
REVERSAL_STAYS = timedelta(days=7)
_OPEN_ACTION_LENGTH = 200
_MISSING_LENGTH = 500
_LEADS = {
    "Answers": "Act on each of these once, then close its row.",
    "Open rows": "These wait for a person. Take work that does not depend on them.",
    "Blocked items": "An agent of your project has an unclosed row on each of these.",
    "Reversed decisions": "A person reversed these choices of yours. Undo any that you have not undone yet.",
}


@dataclass(frozen=True)
class Brief:
    filer: Filer
    answers: list[Blocker]
    more_answers: int
    open_rows: list[Blocker]
    more_open_rows: int
    blocked_items: list[str]
    reversals: list[Decision]
    rules: str


def gather(filer: Filer, now: datetime) -> Brief:
    own = Blocker.objects.filter(filer.owns).defer("attempted")
    answered = own.filter(status__in=WITH_ANSWER).order_by("-answered_at", "-pk")
    answers, more_answers = _first(answered, MAX_ANSWERS)
    waiting = own.filter(status=Status.OPEN).defer("missing").order_by("place", "pk")
    open_rows, more_open_rows = _first(waiting, MAX_LISTED)
    unclosed = Blocker.objects.filter(project=filer.agent.project, status__in=UNCLOSED)
    items = {item for item in unclosed.values_list("item", flat=True) if item}
    recent = Q(reversal_collected_at=None) | Q(reversal_collected_at__gt=now - REVERSAL_STAYS)
    reversals = Decision.objects.filter(filer.owns, recent, reversed_at__isnull=False).order_by(
        F("reversal_collected_at").desc(nulls_first=True), "-reversed_at"
    )
    return Brief(
        filer=filer,
        answers=answers,
        more_answers=more_answers,
        open_rows=open_rows,
        more_open_rows=more_open_rows,
        blocked_items=sorted(items),
        reversals=list(reversals.select_related("reversed_by")[:MAX_ANSWERS]),
        rules=instructions_for_agents(),
    )


def as_markdown(brief: Brief, now: datetime) -> str:
    items = [f"- {inline(item)}" for item in brief.blocked_items[:MAX_LISTED]]
    answers = [_answer_line(row) for row in brief.answers]
    open_rows = [_open_line(row, now) for row in brief.open_rows]
    sections = [
        *_section("Answers", answers, more=brief.more_answers),
        *_section("Open rows", open_rows, more=brief.more_open_rows),
        *_section("Blocked items", items, more=len(brief.blocked_items) - len(items)),
        *_section("Reversed decisions", [_reversal_line(decision) for decision in brief.reversals]),
    ]
    title = f"# Blocker brief for {inline(brief.filer.name)}"
    return "\n\n".join(
        [title, *(sections or ["No answers, no open rows and no blocked items."]), brief.rules]
    )


def _first(rows: QuerySet[Blocker], limit: int) -> tuple[list[Blocker], int]:
    shown = list(rows[:limit])
    return shown, rows.count() - limit if len(shown) == limit else 0


def _section(title: str, lines: list[str], *, more: int = 0) -> Iterator[str]:
    if lines:
        yield from (f"## {title}", _LEADS[title], "\n".join(lines))
    if more > 0:
        yield f"And {more} more."


def _subject(row: Blocker, action: str) -> str:
    return f"{inline(action)} ({inline(row.item)})" if row.item else inline(action)


def _answer_line(row: Blocker) -> str:
    person = inline(row.answered_by.name) if row.answered_by else "a person"
    said = f"answered **{inline(row.verdict)}**" if row.verdict else "**sent back**"
    lines = [f"- #{row.pk} {said} by {person}: {_subject(row, row.action)}"]
    if row.missing and not row.is_task:
        lines.append(f"  - You asked it with: {inline(shorten(row.missing, _MISSING_LENGTH))}")
    if row.note:
        lines.append(f"  - Note: {inline(row.note)}")
    if row.verdict_fixes:
        lines.append("  - This says that the obstacle is gone. Check that it is, and report the check.")
    return "\n".join(lines)


def _open_line(row: Blocker, now: datetime) -> str:
    facts = [row.impact, *(["urgent"] if row.urgent else []), f"open for {in_words(now - row.filed_at)}"]
    line = f"- #{row.pk} {', '.join(facts)}: {_subject(row, shorten(row.action, _OPEN_ACTION_LENGTH))}"
    if guidance(status=row.status, kind=row.kind, escalated=row.escalated_at is not None) == "reroute":
        line += "\n  - Escalated, so reroute: spend part of each loop on other permitted ways to the goal."
    return line


def _reversal_line(decision: Decision) -> str:
    person = inline(decision.reversed_by.name) if decision.reversed_by else "A person"
    item = f" ({inline(decision.item)})" if decision.item else ""
    return (
        f"- You chose {inline(decision.chose)}{item}, and rejected {inline(decision.rejected)}\n"
        f"  - {person} reversed it: {inline(decision.reversal_note)}"
    )


def team_instructions() -> str:
    return inbox_state().team_instructions


def instructions_for_agents() -> str:
    return instructions.with_additions(team_instructions())
