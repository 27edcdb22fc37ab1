"""`blocker ask`: file a blocker, wait for the verdict and close the row."""

from __future__ import annotations

import argparse

from blocker_client.body_files import BodyFile
from blocker_client.client import Client
from blocker_client.commands import answers, questions
from blocker_client.commands.common import print_exactly, say
from blocker_client.errors import BlockerError, Unreachable
from blocker_client.row import Row
from blocker_client.settings import REQUEST_TIMEOUT
from blocker_client.waiting import countdown


def add_arguments(parser: argparse.ArgumentParser) -> None:
    questions.add_filing_arguments(parser)
    answers.add_waiting_arguments(parser)


def run(args: argparse.Namespace) -> int:
    left, body = countdown(args.timeout), questions.body_file(args)
    fields = questions.filing_fields(args, body)
    fields["exact"] = True
    _require_a_way_out(args, body)
    # An inbox that hangs must not hold a short wait for long past its end.
    client = (
        Client() if args.timeout is None else Client(timeout=min(REQUEST_TIMEOUT, max(3.0, args.timeout)))
    )
    row = client.file(args.action, check=args.check, idempotency_key=args.idempotency_key, **fields)
    questions.tell_of_filing(row)
    if row.status == "open":
        _tell_of_wait(row, args)
    try:
        row = client.take(row, left(), on_message=answers.message_printer(), until_message=args.until_message)
    except Unreachable as error:
        say(f"blocker: {error}")
        return answers.STILL_OPEN
    mine = row.verdict is not None
    is_approved = answers.exit_status(row, args, mine=mine) == answers.APPROVED
    # The caller goes on to use the file, unless it takes the body from standard output and no edit is due.
    uses_the_file = args.editable or args.print != "body"
    if is_approved and body and body.is_on_disk and uses_the_file:
        _save(row, body)
        return answers.report_verdict(row, args, mine=mine, edit_is_saved=True)
    return answers.report_verdict(row, args, mine=mine)


def _require_a_way_out(args: argparse.Namespace, body: BodyFile | None) -> None:
    """Nobody should be asked to type what this command would then drop."""
    inputs = questions.inputs(args)
    answers.require_printable(args.print, inputs, has_body=body is not None)
    secrets = [each["name"] for each in inputs if each["type"] == "secret"]
    if len(set(secrets)) > 1:
        raise BlockerError(
            "`ask` prints one value and closes the row, which would wipe the other secrets. "
            "Use `blocker file --exact`, `blocker wait ID --print NAME` for each, then `blocker close ID`."
        )
    if secrets and args.print != secrets[0]:
        raise BlockerError(f"`ask` closes the row, which wipes its secret. Add --print {secrets[0]}.")
    if body and args.editable:
        if body.is_on_disk:
            body.require_writable()
        elif args.print != "body" and not args.json:
            raise BlockerError(f"{body.name} cannot take an edit back. Add --print body, or use a file.")


def _tell_of_wait(row: Row, args: argparse.Namespace) -> None:
    say(f"Waiting for #{row.id}: {row.url}")
    approving = {option.word for option in row.options if answers.approves(row, option.word, args)}
    if not approving:
        say("None of its options earns exit 0. Name one that is not a no with --approve WORD.")
    for each in row.inputs:
        if each["name"] == args.print and approving and approving.isdisjoint(each["for"]):
            say(f"Only {', '.join(each['for'])} asks for {args.print}, so an approval will print nothing.")


def _save(row: Row, body: BodyFile) -> None:
    try:
        body.make_hold(row.edited_body if row.edited_body is not None else body.text)
    except BlockerError as error:
        rescued = answers.rescue(row)
        say(f"#{row.id} is {answers.standing(row)}")
        for secret in row.secrets.values():  # the one of `--print`, of which this is the last copy
            print_exactly(f"{secret}\n")
        raise BlockerError(f"{error} The approval of #{row.id} is used up. {rescued}") from error
    if row.edited:
        say(f"edited: the person changed the body, and {body.name} now holds their text.")
