"""Records of the prompts that wait, through which the later hooks of a conversation reach them.

The hook after every tool call reads them, so this module keeps to cheap imports.
"""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress

from blocker_client import settings, state
from blocker_client.errors import SettingsError
from blocker_client.hook.payloads import ASKS_A_QUESTION, REJECTED_AT_THE_TERMINAL, SHOWS_A_PLAN, caller_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from blocker_client.hook.payloads import Payload

KEY_PREFIX = "permission-prompt/"
ANSWERED_THERE = "Answered at the terminal."
_ALLOWED_THERE = "Allowed at the terminal."
_DENIED_THERE = "Denied at the terminal."
_DAYS_KEPT = 7


class Pending:
    """One prompt. Its hook holds `lock` for as long as it lives."""

    def __init__(self, path: str) -> None:
        self.path, self.lock, self._ending = path, f"{path}.lock", f"{path}.ended"

    @classmethod
    def new(cls, current: settings.Settings, payload: Payload) -> Pending:
        return cls(_new_path(current, "waiting", payload))

    @property
    def key(self) -> str:
        """Begins the key of each of its rows, by which they are found even if a filing's reply was lost."""
        return f"{KEY_PREFIX}{state.digest(os.path.basename(self.path))}/"

    @property
    def exists(self) -> bool:
        return os.path.exists(self.path)

    @property
    def ending(self) -> str:
        """Why the prompt is over, or an empty text."""
        return str((state.read_json(self._ending) or {}).get("why", ""))

    def announce(self, payload: Payload) -> None:
        state.write_json(self.path, {"call": _call_of(payload)}, durable=False)

    def end(self, why: str) -> None:
        if not self.ending:
            state.write_json(self._ending, {"why": why}, durable=False)

    def forget(self) -> None:
        for path in (self.path, self._ending, self.lock):
            state.remove(path)


def all_pending() -> list[Pending]:
    with suppress(SettingsError):
        return [Pending(path) for path in state.json_files(settings.load().agent_path("prompts", "waiting"))]
    return []


def keep_allowed(current: settings.Settings, payload: Payload, *, words: str) -> None:
    """An `allow` can carry no message, so the words wait for the hook after the call."""
    path = _new_path(current, "allowed", payload)
    state.write_json(path, {"call": _call_of(payload), "words": words}, durable=False)
    state.forget_old(os.path.dirname(path), days=_DAYS_KEPT)


def after_call(payload: Payload) -> str | None:
    """What the model should know of a call that the inbox allowed. Any other was allowed at the terminal."""
    for path in _records("allowed", payload, of_this_call=True):
        record = state.read_json(path) or {}
        state.remove(path)
        return record.get("words")
    # A prompt names no call, so of two equal ones the older goes first.
    for pending in map(Pending, _records("waiting", payload, of_this_call=True)):
        if not pending.ending:
            pending.end(ANSWERED_THERE if payload.get("tool_name") == ASKS_A_QUESTION else _ALLOWED_THERE)
            break
    return None


def after_batch(payload: Payload) -> None:
    """No prompt outlasts its batch of calls, even if its call was changed or refused at the terminal."""
    rejected = {
        _call_of(call)
        for call in payload.get("tool_calls") or ()
        if str(call.get("tool_response")).startswith(REJECTED_AT_THE_TERMINAL)
    }
    for path in _records("waiting", payload):
        Pending(path).end(_DENIED_THERE if _call_in(path) in rejected else ANSWERED_THERE)
    for path in _records("allowed", payload):
        state.remove(path)


def _records(kind: str, payload: Payload, *, of_this_call: bool = False) -> list[str]:
    """Those of this conversation or subagent, oldest first."""
    with suppress(SettingsError):
        start = settings.load().agent_path("prompts", kind, caller_of(payload))
        paths = [path for path in state.json_files(os.path.dirname(start)) if path.startswith(start)]
        return [path for path in paths if not of_this_call or _call_in(path) == _call_of(payload)]
    return []


def _new_path(current: settings.Settings, kind: str, payload: Payload) -> str:
    name = f"{caller_of(payload)}-{time.time_ns()}-{os.urandom(8).hex()}.json"
    return current.agent_path("prompts", kind, name)


def _call_in(path: str) -> object:
    return (state.read_json(path) or {}).get("call")


def _call_of(call: Payload) -> str:
    """Equal before and after a call. Its answer changes some inputs, and Codex drops the description."""
    tool, given = str(call.get("tool_name")), call.get("tool_input")
    arguments = given if isinstance(given, dict) and tool not in (ASKS_A_QUESTION, SHOWS_A_PLAN) else {}
    return state.digest(tool, json.dumps(arguments | {"description": ""}, sort_keys=True))
