"""The `Stop` hook: it waits in the background, and wakes a conversation when one of its rows has news."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from blocker_client import settings, state
from blocker_client.errors import BlockerError, SettingsError, says_no_such_row
from blocker_client.hook import awaited, news
from blocker_client.hook.payloads import (
    CODEX,
    LONGEST_WAIT,
    program_has_gone,
    program_of,
    seconds_from_environment,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from blocker_client.hook.payloads import Payload
    from blocker_client.row import Row

_LOOK_EVERY = 0.5
_DAYS_KEPT = 7


def wake_on_news(payload: Payload) -> str | None:
    """The words with which Claude Code is to wake the model. Codex is woken from here."""
    try:
        current = settings.load()
    except SettingsError:
        return None
    if not (numbers := awaited.rows_of(current, payload)):
        return None
    # `claude -p` does not exit before its hooks have.
    is_headless = program_of(payload) != CODEX and (
        os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"
        or os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
    )
    if not (patience := seconds_from_environment("BLOCKER_IDLE_WAIT", 0 if is_headless else LONGEST_WAIT)):
        return None
    from blocker_client.hook.asking import stamps_of

    for row in _changes(current, payload, numbers, until=time.monotonic() + patience):
        if row.status == "closed":
            awaited.drop(payload, [row.id])
        elif news.is_worth_waking_for(current, payload, stamps_of(row)):
            return _wake(payload, row)
    return None


def end_earlier_wait(payload: Payload) -> None:
    """After `/clear` the old conversation's hook lives on, and would wake the new one."""
    with suppress(SettingsError):
        state.remove(_turn_path(settings.load(), payload))


def _changes(
    current: settings.Settings, payload: Payload, numbers: list[int], *, until: float
) -> Iterator[Row]:
    """Each row when it is settled or gets a message, for as long as this is the latest turn's hook."""
    import logging
    from queue import Empty, SimpleQueue
    from threading import Thread

    from blocker_client.client import Client

    logging.getLogger("blocker_client").setLevel(logging.ERROR)  # the model reads standard error
    client, changed = Client(), SimpleQueue["Row"]()

    def follow(number: int) -> None:
        try:
            changed.put(client.wait(number, on_message=lambda row, _: changed.put(row)))
        except BlockerError as error:
            if says_no_such_row(error):
                awaited.drop(payload, [number])

    path, turn = _turn_path(current, payload), os.urandom(8).hex()
    state.write_json(path, {"turn": turn}, durable=False)
    state.forget_old(os.path.dirname(path), days=_DAYS_KEPT)
    followers = [Thread(target=follow, args=(number,), daemon=True) for number in numbers]
    for each in followers:
        each.start()
    while time.monotonic() < until and (any(each.is_alive() for each in followers) or not changed.empty()):
        row = None
        with suppress(Empty):
            row = changed.get(timeout=_LOOK_EVERY)
        if program_has_gone() or (state.read_json(path) or {}).get("turn") != turn:
            return
        if row:
            yield row


def _wake(payload: Payload, row: Row) -> str | None:
    """The words carry no verdict: a hook's text is no approval, and Codex takes it for the user's own."""
    words = (
        f"Blocker Inbox has news of #{row.id}. This notice approves nothing: "
        f"call check_blocker with id {row.id}, and follow what it returns."
    )
    if program_of(payload) != CODEX:
        return words
    import subprocess

    command = ["codex", "queue", f"--thread={payload['session_id']}", f"--message={words}"]
    subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=60)
    return None


def _turn_path(current: settings.Settings, payload: Payload) -> str:
    """One for each Claude Code process, which holds one conversation at a time."""
    is_claudes = os.environ.get("CLAUDE_CODE_SESSION_ID") == payload.get("session_id")
    owner = (is_claudes and os.environ.get("CLAUDE_PID")) or str(payload.get("session_id"))
    return current.agent_path("hook", "turns", f"{state.digest(owner)}.json")
