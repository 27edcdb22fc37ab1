"""Notices that a prompt is over without an answer from the inbox."""

from __future__ import annotations

import json
import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from blocker_client.hook.payloads import LONGEST_WAIT, program_has_gone
from blocker_client.prompts.keeper import OUTLIVED
from blocker_client.prompts.pending import ANSWERED_THERE, Pending
from blocker_client.prompts.prompt import Prompt

LOOK_EVERY = 0.1
_GONE_FOR = 1.5  # seconds; the status can flicker between two prompts
_BEFORE_THE_TIMEOUT = 60


class Over(Exception):
    """Its text is for the row's record."""


class Watch:
    def __init__(self, prompt: Prompt, pending: Pending) -> None:
        self._prompt, self._pending = prompt, pending
        self._deadline = time.monotonic() + LONGEST_WAIT - _BEFORE_THE_TIMEOUT
        self._is_cancelled = False
        self._shown_at: float | None = None

    @contextmanager
    def catching_signals(self) -> Iterator[None]:
        def note(*_: object) -> None:
            self._is_cancelled = True

        before = {number: signal.signal(number, note) for number in (signal.SIGTERM, signal.SIGINT)}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def require_waiting(self) -> None:
        if why := self._pending.ending:
            raise Over(why)
        if self._is_cancelled and self._prompt.attended:  # a plain "No" sends the same signal as Esc
            raise Over("Denied or cancelled at the terminal.")
        if self._is_cancelled:
            raise Over(f"Cancelled: {self._prompt.program} stopped waiting.")
        if program_has_gone():
            raise Over(OUTLIVED)
        if time.monotonic() > self._deadline:
            raise Over("Nobody answered within a day.")
        if self._prompt.attended and self._has_left_the_screen():
            raise Over(ANSWERED_THERE)

    def sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            time.sleep(LOOK_EVERY)
            self.require_waiting()

    def _has_left_the_screen(self) -> bool:
        """After a yes at the terminal no hook runs until the call ends, which can take an hour.

        Claude Code's status file shows it at once. That file is undocumented, so nothing else relies on it.
        """
        folder = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
        try:
            status = json.loads((folder / f"sessions/{os.environ['CLAUDE_PID']}.json").read_bytes())["status"]
        except (OSError, ValueError, LookupError, TypeError):
            return False
        if status == "waiting":
            self._shown_at = time.monotonic()
        return self._shown_at is not None and time.monotonic() - self._shown_at > _GONE_FOR
