"""`blocker hook`: the hook that Claude Code and Codex call. `cli.main` takes a short cut past this module."""

from __future__ import annotations

import argparse

from blocker_client.hook import run_hook


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--state-dir", metavar="FOLDER", help="used if BLOCKER_STATE_DIR is not set")


def run(args: argparse.Namespace) -> int:
    return run_hook(args.state_dir)
