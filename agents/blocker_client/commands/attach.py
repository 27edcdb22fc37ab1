"""`blocker attach`: upload a picture and print its id, for `attachments` in MCP or the API."""

from __future__ import annotations

import argparse

from blocker_client.client import Client
from blocker_client.commands.common import add_json_flag, print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a PNG, JPEG or WebP of up to 5 MB")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    upload = Client().attach(args.file)
    if args.json:
        print_json({"id": upload})
    else:
        print(upload)
    return 0
