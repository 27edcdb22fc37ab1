"""What `file`, `ask` and `wait` share: a filing's flags, and a verdict's exit status."""

from __future__ import annotations

import argparse

from blocker_client.commands.common import add_json_flag, duration, one_line, print_json, row_number, say
from blocker_client.errors import BlockerError
from blocker_client.filing import Fields
from blocker_client.limits import KINDS
from blocker_client.row import Option, Row

APPROVED, STILL_OPEN, NO_VERDICT, OTHER_VERDICT = 0, 3, 4, 5
APPROVING_WORDS = ("approve", "done", "yes")


def add_filing_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("action", metavar="ACTION", help="what a person should do or decide")
    add("--impact", help="CRITICAL, HIGH, MEDIUM (the default) or PREREQ")
    add("--urgent", action="store_true", help="wake the person on call")
    add("--kind", help=", ".join(KINDS))
    add("--item", help="the piece of work that is held up")
    add("--key", help="filings with the same key are the same row")
    add("--missing", help="what you lack")
    add("--tried", action="append", metavar="TEXT", help="an attempt and what came of it; repeatable")
    add("--option", action="append", metavar="WORD[=MEANING]", help="a possible verdict; repeatable")
    add("--fixes", action="append", metavar="WORD", help="an option that means the obstacle is gone")
    add("--pick", metavar="WORD", help="the option that you recommend")
    add("--depends-on", action="append", type=row_number, metavar="ID", help="a row that must come first")
    add("--check", metavar="CMD", help="a shell command that exits 0 once the obstacle is gone")
    add("--idempotency-key", metavar="KEY", help="makes running this very command again harmless")


def filing_fields(args: argparse.Namespace) -> Fields:
    fixing = {word.strip().casefold() for word in args.fixes or ()}
    pairs = (text.partition("=") for text in args.option or ())
    options = [
        Option(word.strip(), text.strip(), word.strip().casefold() in fixing) for word, _, text in pairs
    ]
    if strays := fixing - {option.word.casefold() for option in options}:
        raise BlockerError(f"--fixes {min(strays)} names no --option.")
    return Fields(
        impact=args.impact,
        urgent=args.urgent or None,
        kind=args.kind,
        item=args.item,
        key=args.key,
        missing=args.missing,
        attempted=args.tried,
        options=options or None,
        recommended=args.pick,
        depends_on=args.depends_on,
    )


def tell_of_filing(row: Row) -> None:
    if row.other_question:
        say(f"#{row.id} asks something else than this filing does, so its answer will not count for it.")
    elif row.status == "open" and row.repeats:
        say(f"#{row.id} was already open, so this counts as a repeat.")
    for sentence in row.advice:
        say(f"advice: {sentence}")


def add_waiting_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--timeout", type=duration, metavar="DURATION", help="give up with exit 3 after this")
    parser.add_argument(
        "--approve",
        action="append",
        metavar="WORD",
        help=f"a verdict that earns exit 0; repeatable (default: {', '.join(APPROVING_WORDS)})",
    )
    add_json_flag(parser)


def approving_words(args: argparse.Namespace) -> set[str]:
    return {word.strip().casefold() for text in args.approve or APPROVING_WORDS for word in text.split(",")}


def report_verdict(row: Row, args: argparse.Namespace, *, mine: bool) -> int:
    """Print the word and choose the exit status. `mine` says that this caller may act on the verdict."""
    word = row.verdict or row.spent_verdict
    approves = word is not None and word.casefold() in approving_words(args)
    if row.status in ("open", "spooled"):
        status = STILL_OPEN
    elif word is None or row.other_question or (approves and not mine):
        status = NO_VERDICT
    else:
        status = APPROVED if approves else OTHER_VERDICT
    if args.json:
        spent = {"verdict": None, "spent_verdict": word} if status == NO_VERDICT and word else {}
        print_json({**row.raw, **spent})
    elif status in (APPROVED, OTHER_VERDICT):
        print(word)
    if status in (STILL_OPEN, NO_VERDICT):
        say(_why_no_verdict(row, word))
    if row.note and status != STILL_OPEN and not row.other_question:
        say(f"note: {row.note}")
    return status


def _why_no_verdict(row: Row, word: str | None) -> str:
    if row.spooled:
        return "No verdict: the filing has not reached the inbox yet."
    if row.status == "open":
        return f"#{row.id} is still open."
    if row.other_question:
        return f"#{row.id} was settled as another question than this caller's: {one_line(row.action)}"
    if word:
        return f"#{row.id} was answered {word}, but that answer is used up or was not given to this caller."
    if row.status == "returned" or row.answered_by:
        return f"#{row.id} was sent back without a verdict."
    return f"#{row.id} was closed without a verdict ({row.close_reason})."


def standing(row: Row) -> str:
    """The row's status in a few words, with its answer if it has one."""
    words = f"{row.status}: {row.verdict}" if row.verdict else row.status
    return one_line(f"{words} ({row.note})" if row.note else words)
