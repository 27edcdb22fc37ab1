"""`blocker wait`: wait for a row's verdict."""

from __future__ import annotations

import argparse
from contextlib import suppress

from blocker_client.client import Client
from blocker_client.commands import answers
from blocker_client.commands.common import add_row_number, say
from blocker_client.errors import BlockerError, Unreachable
from blocker_client.row import Row
from blocker_client.waiting import countdown


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_row_number(parser)
    answers.add_waiting_arguments(parser)
    parser.add_argument("--close", action="store_true", help="take the answer and close the row, as ask does")
    parser.add_argument("--digest", help="take only an answer to this question: a filing's asked_digest")


def run(args: argparse.Namespace) -> int:
    try:
        row = _answered(Client(), args)
    except Unreachable as error:
        say(f"blocker: {error}")
        return answers.STILL_OPEN
    # The approval of a row that was closed before we came has been acted on.
    mine = row.verdict is not None if args.close else row.status == "answered"
    return answers.report_verdict(row, args, mine=mine)


def _answered(client: Client, args: argparse.Namespace) -> Row:
    left, digest = countdown(args.timeout), args.digest
    tell, until = answers.message_printer(), args.until_message
    if args.print is not None:
        with suppress(Unreachable):  # A wrong name should not take the whole wait to show.
            digest = _checked(client.wait(args.id, 0, digest=digest, on_message=tell), args).expected_digest
    row = _checked(client.wait(args.id, left(), digest=digest, on_message=tell, until_message=until), args)
    if args.close and row.status != "open":
        return client.take(row, left(), on_message=tell, until_message=until)
    if args.print in row.secret_names:
        digest = row.expected_digest
        return client.wait(row.id, left(), digest=digest, secrets=True, on_message=tell, until_message=until)
    return row


def _checked(row: Row, args: argparse.Namespace) -> Row:
    """Refuses, before any claim, what could not be printed afterwards."""
    if row.other_question:
        return row
    answers.require_printable(args.print, row.inputs, has_body=row.body is not None)
    if args.print == "body" and "body" in row.masked:
        raise BlockerError(
            f"The inbox masked a credential in the body of #{row.id}, so its copy is not the text to act on. "
            "Nobody can edit it: wait without --print body, and use your own."
        )
    if args.close and row.status == "answered" and row.secret_names and args.print not in row.secret_names:
        raise BlockerError(
            f"Closing #{row.id} would wipe its secret. Add --print {row.secret_names[0]}, "
            f"or run `blocker close {row.id}` if you have read it."
        )
    return row
