"""Notices that a prompt is over without an answer from the inbox."""

from __future__ import annotations

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

from blocker_client.hook.payloads import LONGEST_WAIT, program_has_gone
from blocker_client.prompts.keeper import OUTLIVED
from blocker_client.prompts.pending import ANSWERED_THERE, Pending
from blocker_client.prompts.prompt import Prompt
from blocker_client.prompts.terminal import Keyboard, Screen

LOOK_EVERY = 0.1
_BEFORE_THE_TIMEOUT = 60


class Over(Exception):
    """Its text is for the row's record."""


class Watch:
    def __init__(self, prompt: Prompt, pending: Pending) -> None:
        self._prompt, self._pending = prompt, pending
        self._deadline = time.monotonic() + LONGEST_WAIT - _BEFORE_THE_TIMEOUT
        self._is_cancelled = False
        self._screen = Screen()
        self._keyboard = Keyboard() if prompt.attended and not prompt.is_on_screen else None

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
        if self._prompt.is_on_screen and self._screen.has_lost_its_prompt():
            raise Over(ANSWERED_THERE)
        if self._keyboard and self._keyboard.was_used():
            raise Over("Handed to the terminal, where someone pressed a key.")

    def sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            time.sleep(LOOK_EVERY)
            self.require_waiting()
