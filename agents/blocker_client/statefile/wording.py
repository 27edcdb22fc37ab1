"""What the agent reads beside each row."""

from __future__ import annotations

from blocker_client.filing import cut
from blocker_client.row import Row
from blocker_client.statefile.question import asks_approval

_ENDINGS = {
    "acted": "acted on",
    "withdrawn": "withdrawn",
    "check": "its check passed",
    "superseded": "superseded",
    "recovered": "the job recovered",
    "retired": "the agent is no longer watched",
}
_NEVER_ASKED = "it was done when first seen; no verdict"
_LONGEST_NOTE = 16_000
_LONGEST_MISSING = 1000


def standing(row: Row | None, problem: str | None = None, *, in_full: bool = False) -> str:
    """The blocker's number, status, verdict and note, as plain text.

    `in_full` is for a row that only sums its blocker up. An approval then says what it was given to.
    """
    if row is None:
        return f"not filed: {problem or _NEVER_ASKED}"
    parts = [f"#{row.id} {_status(row)}"]
    if in_full and row.status == "answered" and row.verdict and asks_approval(row):
        meaning = next((option.meaning for option in row.options if option.word == row.verdict), "")
        given_to = {"meaning": meaning, "item": row.item, "missing": cut(row.missing or "", _LONGEST_MISSING)}
        parts += [f"{name}: {text}" for name, text in given_to.items() if text]
    if row.status != "open" and row.note and not row.spent_verdict:
        parts.append(f"note: {cut(row.note, _LONGEST_NOTE)}")
    if problem:
        parts.append(f"edit not sent: {problem}")
    return "; ".join(parts)


def _status(row: Row) -> str:
    by = f", by {row.answered_by}" if row.answered_by else ""
    if row.spent_verdict:
        return f"{'closed: ' * (row.status == 'closed')}no verdict on this wording"
    match row.status:
        case "answered":
            return f"answered: {row.verdict}{by}"
        case "returned":
            return f"returned with no verdict{by}"
        case "closed":
            ending = _ENDINGS.get(row.close_reason or "", row.close_reason or "finished")
            return f"closed: {ending}; " + (
                f"spent verdict: {row.verdict}{by}" if row.verdict else "no verdict"
            )
    # Escalation is left out: it comes with time alone, and the file changes only when someone has acted.
    fails = row.last_check and not row.last_check.get("passed")
    return f"{row.status}, its check fails" if fails else row.status
