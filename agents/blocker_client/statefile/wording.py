"""What the agent reads beside each row."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from blocker_client.filing import cut
from blocker_client.retelling import note_command, print_command, unanswered_messages
from blocker_client.row import Row
from blocker_client.statefile.inline import escape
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
_LONGEST_MISSING = _LONGEST_MESSAGE = 1000
_LONGEST_VALUE = 200
# These end the code, the cell, the stamp or a comment, and Markdown drops such spaces.
_UNFIT_FOR_CODE = re.compile(r"[`|\[\]]|<\S|-->|~~|^ | $|  ")
# An agent may look for an answer with grep, so a question back must not hold the words of one.
_LIKE_AN_ANSWER = re.compile(r"(?<=answered)(?=:)|(?<=closed)(?=:)|(?<=returned)(?= with no verdict)", re.I)


def standing(
    row: Row | None,
    problem: str | None = None,
    *,
    in_full: bool = False,
    asked: str = "",
    as_stored: Callable[[str], str] = str,
) -> str:
    """The blocker's number and status, and its answer or a question back, as one line of Markdown.

    `in_full` is for a row that only sums its blocker up. An approval then says what it was given to.
    """
    if row is None:
        return escape(f"not filed: {problem or _NEVER_ASKED}")

    def as_code(text: str) -> str | None:
        """The text letter for letter between backticks, or None if the line cannot hold it so."""
        fits = text.isprintable() and not _UNFIT_FOR_CODE.search(text) and as_stored(text) == text
        return f"`{text}`" if fits else None

    def exactly(text: str, longest: int) -> str | None:
        if len(text) > longest:
            return None
        return text if text.isprintable() and as_stored(escape(text)) == text else as_code(text)

    parts = [escape(f"#{row.id} {_status(row)}")]
    if row.status == "answered" and row.verdict:
        if in_full and asks_approval(row):
            meaning = next((option.meaning for option in row.options if option.word == row.verdict), "")
            missing = cut(row.missing or "", _LONGEST_MISSING)
            given_to = {"meaning": meaning, "item": row.item, "missing": missing}
            parts += [escape(f"{name}: {text}") for name, text in given_to.items() if text]
        parts += _carried(row, asked, as_code)
    if row.status != "open" and row.note and not row.spent_verdict:
        note = exactly(row.note, _LONGEST_NOTE)
        if note is None and row.status != "closed":
            parts.append(f"for the exact note run `{note_command(row, asked=asked)}`")
        # An agent in a sandbox cannot run the command, so the note is there too, as well as a line holds it.
        parts.append(f"note: {note or escape(cut(row.note, _LONGEST_NOTE))}")
    parts += _questions_back(row, exactly)
    if problem:
        parts.append(escape(f"edit not sent: {problem}"))
    return "; ".join(parts)


def _carried(row: Row, asked: str, as_code: Callable[[str], str | None]) -> Iterator[str]:
    """Each value exactly or not at all, since one that is nearly right would be used."""
    for name, value in row.values.items():
        command = print_command(row, name, asked=asked)
        if value is None:
            yield f"for the secret run `{command}` before you remove this row"
        elif len(str(value)) <= _LONGEST_VALUE and (code := as_code(str(value))):
            yield f"{escape(name)} = {code}"
        else:
            yield f"for the value run `{command}`"
    if not row.body_length or row.is_no(row.verdict or ""):
        return
    if "body" in row.masked:  # so `--print body` refuses
        yield "given to the body as it was filed"
    else:
        which = "EDITED, so use only the text that" if row.edited else "given to the text that"
        yield f"{which} `{print_command(row, 'body', asked=asked)}` prints"


def _questions_back(row: Row, exactly: Callable[[str, int], str | None]) -> Iterator[str]:
    messages = unanswered_messages(row)
    for message in messages:
        exact = exactly(message["text"], _LONGEST_MESSAGE)
        text = _LIKE_AN_ANSWER.sub(" -", exact or escape(cut(message["text"], _LONGEST_MESSAGE)))
        altered = "" if text == exact else " (exactly in `blocker brief`)"
        yield f'{escape(message["from"])} asks "{text}"{altered}'
    if messages:
        yield f"that is no verdict, so reply with `blocker reply {row.id} TEXT`"


def _status(row: Row) -> str:
    by = f", by {row.answerers}" if row.answered_by else ""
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
