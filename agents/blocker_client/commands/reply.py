"""`blocker reply`: answer a person's message on an open row."""

from __future__ import annotations

import argparse

from blocker_client.body_files import BodyFile
from blocker_client.client import Client
from blocker_client.commands.common import add_json_flag, add_row_number, print_json, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_row_number(parser)
    parser.add_argument("text", metavar="TEXT", help="the reply; - for standard input")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    row = Client().reply(args.id, BodyFile.read("-").text if args.text == "-" else args.text)
    if args.json:
        print_json(row.raw)
    say(f"Replied on #{row.id}, which stays open.")
    return 0
