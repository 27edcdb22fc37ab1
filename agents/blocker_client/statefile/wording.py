"""What the agent reads beside each row."""

from __future__ import annotations

from blocker_client.filing import cut
from blocker_client.row import Row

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


def standing(row: Row | None, problem: str | None = None) -> str:
    """The blocker's number, status, verdict and note, as plain text."""
    if row is None:
        return f"not filed: {problem or _NEVER_ASKED}"
    parts = [f"#{row.id} {_status(row)}"]
    if row.status != "open" and row.note:
        parts.append(f"note: {cut(row.note, _LONGEST_NOTE)}")
    if problem:
        parts.append(f"edit not sent: {problem}")
    return "; ".join(parts)


def _status(row: Row) -> str:
    by = f", by {row.answered_by}" if row.answered_by else ""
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
