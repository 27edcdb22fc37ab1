"""`blocker list`: this agent's rows, in triage order."""

from __future__ import annotations

import argparse

from blocker_client.client import Client
from blocker_client.commands.answers import standing
from blocker_client.commands.common import add_json_flag, one_line, print_json, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--status",
        default="open",
        help="open (the default), answered, returned, closed, several with commas, or all",
    )
    parser.add_argument("--item", help="only the rows on this item")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    rows = Client().list(status=args.status, item=args.item)
    if args.json:
        print_json({"items": [row.raw for row in rows]})
        return 0
    width = max((len(str(row.id)) for row in rows), default=0)
    for row in rows:
        urgent = "URGENT " if row.urgent else ""
        print(f"#{row.id:<{width}}  {row.impact:<8}  {urgent}{one_line(row.action)}  [{standing(row)}]")
    if not rows:
        say(f"No rows (status: {args.status}).")
    return 0
