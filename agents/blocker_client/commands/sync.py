"""`blocker sync`: two-way sync between a Markdown state file and the inbox."""

from __future__ import annotations

import argparse
import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from blocker_client.asked import AskedStore
from blocker_client.client import Client
from blocker_client.commands.common import add_json_flag, duration, one_line, print_json, say
from blocker_client.errors import BlockerError, Refused, SettingsError, Unreachable
from blocker_client.row import Row
from blocker_client.spool import NOBODY_PAGED
from blocker_client.statefile import disk
from blocker_client.statefile.inline import plain
from blocker_client.statefile.model import Entry, Queue, StateFileError
from blocker_client.statefile.reader import NO_QUEUE, read_queue
from blocker_client.statefile.source import Source
from blocker_client.statefile.sync import CHECK_NOT_KEPT, Report, sync_file
from blocker_client.statefile.wording import standing

_GLANCE = 0.2
_MANY_ROWS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a Markdown file with a queue of actions for a person")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--dry-run", action="store_true", help="show how the file reads; needs no inbox")
    mode.add_argument("--watch", action="store_true", help="keep syncing until stopped")
    parser.add_argument(
        "--every", type=duration, default=3.0, help="how often --watch asks for answers (default: 3s)"
    )
    parser.add_argument(
        "--allow-checks",
        action="store_true",
        help="keep and run the commands under Check; whoever can edit the file can then run commands as you",
    )
    parser.add_argument("--yes", action="store_true", help="do not ask before a first sync of many rows")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    if args.dry_run:
        return _show_reading(args)
    client = Client()
    if not (args.yes or _agreed(args.file)):
        say("Nothing was filed.")
        return 1
    if args.watch:
        return _watch(client, args)
    report = sync_file(client, args.file, allow_checks=args.allow_checks)
    for message in _messages(report, args.file):
        say(message)
    if args.json:
        print_json(_as_json(report))
    else:
        _print_events(client, report)
        if not (report.events or report.written or _errors(report)):
            say(f"{args.file} is in step with the inbox.")
    return 1 if _errors(report) else 0


def _read(name: str) -> Queue:
    return read_queue(Source(disk.read(Path(name))), os.path.basename(name))


def _agreed(name: str) -> bool:
    """Many rows in a file that was never synced may be a misreading, so a person who is there is asked."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return True
    try:
        entries = _read(name).entries
    except StateFileError:
        return True  # the sync reports it
    new = [entry for entry in entries if not entry.done]
    if len(new) <= _MANY_ROWS or any(entry.stamp.number for entry in entries):
        return True
    for entry in new:
        say(_as_line(entry))
    print(f"File these {len(new)} rows? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _as_line(entry: Entry) -> str:
    state = "done" if entry.done else "urgent" if entry.urgent else "open"
    day = (entry.filed or "-")[:10]
    return f"line {entry.line:<4} {state:<6} {entry.impact or '-':<8} {day:<10} {one_line(entry.action)}"


def _show_reading(args: argparse.Namespace) -> int:
    try:
        queue = _read(args.file)
    except StateFileError as error:
        raise BlockerError(f"{args.file}: {error}") from None
    for entry in queue.entries:
        if entry.check and not (entry.done or args.allow_checks):
            queue.warn(entry.line, f"{CHECK_NOT_KEPT}.")
    for warning in queue.warnings if queue.sections else [NO_QUEUE]:
        say(f"blocker: warning: {args.file}: {warning}")
    if args.json:
        print_json({"rows": [_as_read(entry) for entry in queue.entries]})
        return 0
    for entry in queue.entries:
        print(_as_line(entry))
    if queue.sections and not queue.entries:
        say("The queue is empty.")
    return 0


def _watch(client: Client, args: argparse.Namespace) -> int:
    """Sync on every change to the file and every so often. Only a bad setting ends it."""
    said: list[str] = []
    while True:
        seen = _signature(args.file)
        try:
            report = sync_file(client, args.file, allow_checks=args.allow_checks)
        except (BlockerError, OSError) as error:
            if isinstance(error, SettingsError) or (
                isinstance(error, Refused) and error.status in (401, 403)
            ):
                raise
            report = Report(failure=error)
        messages = _messages(report, args.file)
        for message in messages:
            if message not in said:
                say(message)
        if not args.json:
            _print_events(client, report)
        elif report.events or report.written or messages != said:
            print(json.dumps(_as_json(report)), flush=True)
        said = messages
        due = time.monotonic() + args.every
        time.sleep(_GLANCE)
        while time.monotonic() < due and _signature(args.file) == seen:
            time.sleep(_GLANCE)


def _signature(name: str) -> tuple[int, int, int] | None:
    with suppress(OSError):
        status = os.stat(name)
        return status.st_ino, status.st_size, status.st_mtime_ns
    return None


def _errors(report: Report) -> list[str]:
    errors = [
        f'line {link.entry.line}: "{link.entry.action[:60]}" was not sent: {link.problem}'
        for link in report.links
        if link.problem
    ]
    if isinstance(report.failure, Unreachable):
        errors.append(f"{report.failure} The file keeps its rows, and the next sync sends them.")
    elif report.failure:
        errors.append(str(report.failure))
    return errors


def _messages(report: Report, name: str) -> list[str]:
    return [
        *(f"blocker: warning: {name}: {warning}" for warning in report.warnings),
        *(f"blocker: {name}: {error}" for error in _errors(report)),
        *(
            f"blocker: {NOBODY_PAGED} {link.entry.action}"
            for link in report.links
            if link.problem and link.entry.urgent and not (link.row and link.row.urgent)
        ),
    ]


def _print_events(client: Client, report: Report) -> None:
    asked = AskedStore(client.settings).digest_for
    for event, row in report.events:
        print(one_line(f"{event}: {row.action} ({plain(standing(row, asked=asked(row.id)))})"), flush=True)


def _as_read(entry: Entry) -> dict[str, object]:
    return {
        "action": entry.action,
        "impact": entry.impact,
        "filed": entry.filed and entry.filed[:10],
        "urgent": entry.urgent,
        "done": entry.done,
    }


def _as_answered(row: Row | None) -> dict[str, object]:
    answer = {name: getattr(row, name, None) for name in ("id", "status", "verdict", "note")}
    if row and row.status == "answered":
        answer |= {name: carried for name in ("values", "edited") if (carried := getattr(row, name))}
    return answer


def _as_json(report: Report) -> dict[str, object]:
    rows = [{"action": link.entry.action, **_as_answered(link.row)} for link in report.links]
    return {
        "rows": rows + [{"action": row.action, **_as_answered(row)} for row in report.added],
        "changes": [{"change": event, **_as_answered(row)} for event, row in report.events],
        "written": report.written,
        "warnings": report.warnings,
        "errors": _errors(report),
    }
