"""`blocker file`: file a blocker and print its number."""

from __future__ import annotations

import argparse

from blocker_client.client import Client
from blocker_client.commands import answers, questions
from blocker_client.commands.common import add_json_flag, print_json, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    questions.add_filing_arguments(parser)
    parser.add_argument("--exact", action="store_true", help="only the very same question is a repeat")
    parser.add_argument("--approve", action="append", metavar="WORD", help="a word that --approvals is for")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    fields = questions.filing_fields(args, questions.body_file(args))
    fields["exact"] = args.exact or None
    row = Client().file(args.action, check=args.check, idempotency_key=args.idempotency_key, **fields)
    if args.json:
        print_json(row.raw)
    elif not row.spooled:
        print(row.id)
    questions.tell_of_filing(row)
    if row.status not in ("open", "spooled") and not row.other_question:
        say(f"#{row.id} is already {answers.standing(row)}")
    return 0
