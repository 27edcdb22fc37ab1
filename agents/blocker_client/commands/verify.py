"""`blocker verify`: run the stored checks and report them."""

from __future__ import annotations

import argparse

from blocker_client.checks import TIME_LIMIT
from blocker_client.client import Client
from blocker_client.commands.answers import standing
from blocker_client.commands.common import add_json_flag, duration, print_json, say

_RESULTS = {True: "passed", False: "failed", None: "did not run"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--timeout",
        type=duration,
        default=TIME_LIMIT,
        metavar="DURATION",
        help=f"the time limit of each check (default: {TIME_LIMIT:g}s)",
    )
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    results = Client().verify(time_limit=args.timeout)
    if args.json:
        print_json({"checks": [{"passed": r.passed, "output": r.output, "row": r.row.raw} for r in results]})
    for result in results:
        if not args.json:
            print(f"#{result.row.id} {_RESULTS[result.passed]}; the row is {standing(result.row)}")
        if result.reopened:
            say(f"#{result.row.id} was answered as fixed, but its check fails, so it is reopened.")
        if result.passed is None:
            say(f"blocker: #{result.row.id}: {result.output}")
    if not results:
        say("There are no checks to run.")
    # A check that fails only means "still blocked". One that cannot run needs mending.
    return 1 if any(result.passed is None and not result.postponed for result in results) else 0
