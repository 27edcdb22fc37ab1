"""`blocker mcp`: the inbox's MCP tools on standard input and output."""

from __future__ import annotations

import argparse
import os
import sys
from contextlib import suppress

from blocker_client import settings, worktrees
from blocker_client.client import Client
from blocker_client.connect.bridge import Bridge
from blocker_client.errors import SettingsError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", nargs="?", metavar="URL", help="used if BLOCKER_URL is not set")
    parser.add_argument("--state-dir", metavar="FOLDER", help="used if BLOCKER_STATE_DIR is not set")


def run(args: argparse.Namespace) -> int:
    settings.fall_back_on_state_dir(args.state_dir)
    try:
        client = Client(os.environ.get("BLOCKER_URL") or args.url)
    except SettingsError as error:
        raise SettingsError(f"{error} If the inbox has moved, run `blocker setup` again.") from error
    with suppress(OSError):
        worktrees.note_worktree(client.settings.state_dir)
    Bridge(client, sys.stdout.buffer).serve(sys.stdin.buffer)
    return 0
