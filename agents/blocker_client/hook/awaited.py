"""The rows that a conversation waits for, as its tool calls show them. Only those may wake it."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress

from blocker_client import settings, state
from blocker_client.errors import SettingsError
from blocker_client.hook.payloads import texts_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from blocker_client.hook.payloads import Payload

MOST_ROWS = 20
_DAYS_KEPT = 30
_TOOLS = ("report_blocker", "check_blocker", "send_message", "report_check")
_COMMANDS = ("blocker file", "blocker ask", "blocker wait", "blocker reply")
# `blocker file` prints the number alone, `--json` begins with it, and messages put it after a "#".
_PRINTED = r'(?m)^(?:\{\s*"id": |(?:Waiting for )?#|(?=\d+$))(\d{1,18})\b'


def note_call(payload: Payload) -> None:
    tool, given = str(payload.get("tool_name")), payload.get("tool_input")
    response = payload.get("tool_response") or payload.get("error")
    if tool.startswith("mcp__") and tool.endswith(_TOOLS):
        if row := _row_in(response):
            # A model that has been shown the answer need not be woken for it.
            (add if row["status"] == "open" else drop)(payload, [row["id"]])
    elif isinstance(given, dict) and any(each in str(given.get("command")) for each in _COMMANDS):
        add(payload, [int(each) for each in re.findall(_PRINTED, "\n".join(texts_in(response)))])


def note_advice(payload: Payload, advice: str) -> None:
    """The loop detector files rows on a conversation's behalf."""
    add(payload, [int(each) for each in re.findall(r"[Bb]locker #(\d{1,18})\b", advice)])


def add(payload: Payload, numbers: list[int]) -> None:
    _rewrite(payload, without=numbers, adding=numbers)


def drop(payload: Payload, numbers: list[int]) -> None:
    _rewrite(payload, without=numbers, adding=[])


def rows_of(current: settings.Settings, payload: Payload) -> list[int]:
    return _rows(_path(current, payload))


def _row_in(result: object) -> dict[str, Any] | None:
    """A tool's result is the row itself, or holds it as JSON."""
    rows = [result]
    for text in texts_in(result):
        with suppress(ValueError):
            rows.append(json.loads(text))
    return next((row for row in rows if isinstance(row, dict) and {"id", "status"} <= row.keys()), None)


def _rewrite(payload: Payload, *, without: list[int], adding: list[int]) -> None:
    if not without:
        return
    with suppress(SettingsError):
        path = _path(settings.load(), payload)
        with state.locked(f"{path}.lock", timeout=2):
            rows = [*(each for each in _rows(path) if each not in without), *dict.fromkeys(adding)]
            state.write_json(path, {"rows": rows[-MOST_ROWS:]}, durable=False)
        state.forget_old(os.path.dirname(path), days=_DAYS_KEPT)


def _rows(path: str) -> list[int]:
    with suppress(state.UnreadableState):
        return list((state.read_json(path) or {}).get("rows", ()))
    return []


def _path(current: settings.Settings, payload: Payload) -> str:
    """A subagent's rows count as its conversation's, which outlives it."""
    return current.agent_path("hook", "awaited", f"{state.digest(str(payload.get('session_id')))}.json")
