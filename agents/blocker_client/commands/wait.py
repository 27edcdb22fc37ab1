"""`blocker wait`: wait for a row's verdict."""

from __future__ import annotations

import argparse

from blocker_client.client import Client
from blocker_client.commands import questions
from blocker_client.commands.common import add_row_number, say
from blocker_client.errors import Unreachable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_row_number(parser)
    questions.add_waiting_arguments(parser)
    parser.add_argument("--close", action="store_true", help="take the answer and close the row, as ask does")
    parser.add_argument("--digest", help="take only an answer to this question: a filing's asked_digest")


def run(args: argparse.Namespace) -> int:
    client = Client()
    try:
        row = client.wait(args.id, args.timeout, digest=args.digest)
        if args.close and row.status != "open":
            row = client.take(row, 0)
    except Unreachable as error:
        say(f"blocker: {error}")
        return questions.STILL_OPEN
    # The approval of a row that was closed before we came has been acted on.
    mine = row.verdict is not None if args.close else row.status == "answered"
    return questions.report_verdict(row, args, mine=mine)
