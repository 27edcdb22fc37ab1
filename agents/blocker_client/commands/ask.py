"""`blocker ask`: file a blocker, wait for the verdict and close the row."""

from __future__ import annotations

import argparse
import time

from blocker_client.client import Client
from blocker_client.commands import questions
from blocker_client.commands.common import say
from blocker_client.errors import Unreachable
from blocker_client.settings import REQUEST_TIMEOUT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    questions.add_filing_arguments(parser)
    questions.add_waiting_arguments(parser)


def run(args: argparse.Namespace) -> int:
    started, fields = time.monotonic(), questions.filing_fields(args)
    fields["exact"] = True
    # An inbox that hangs must not hold a short wait for long past its end.
    client = (
        Client() if args.timeout is None else Client(timeout=min(REQUEST_TIMEOUT, max(3.0, args.timeout)))
    )
    row = client.file(args.action, check=args.check, idempotency_key=args.idempotency_key, **fields)
    questions.tell_of_filing(row)
    if row.status == "open":
        say(f"Waiting for #{row.id}: {row.url}")
        if not questions.approving_words(args) & {option.word.casefold() for option in row.options}:
            say("None of its options earns exit 0. Name one with --approve WORD.")
    timeout = None if args.timeout is None else max(0.0, args.timeout - (time.monotonic() - started))
    try:
        row = client.take(row, timeout)
    except Unreachable as error:
        say(f"blocker: {error}")
        return questions.STILL_OPEN
    return questions.report_verdict(row, args, mine=row.verdict is not None)
