"""Notices a call that Claude Code denied before it ran. Of the hooks, only `PostToolBatch` sees one."""

from __future__ import annotations

import json
import os

from blocker_client import settings, state
from blocker_client.hook.payloads import (
    DENIED_IN_THE_INBOX,
    REJECTED_AT_THE_TERMINAL,
    SENT_BACK,
    SHELLS,
    caller_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from blocker_client.hook.payloads import Payload

_DAYS_KEPT = 7
_OF_A_DENIAL = (
    *("has been denied", "was denied", "denied by your permission settings", "haven't granted it"),
    *("hook error:", "asked for confirmation", "while in plan mode"),
)
_LOOKED_AT = 2000
_REPORT_IT = (
    "Blocker Inbox: a call was denied, and did not run. Stop: do not retry it, and do not work around it. "
    "If the work needs it, report it with report_blocker (kind `refusal`), giving the call and the denial. "
    "Then take only work that does not depend on it."
)
_ACCEPT_IT = (
    "Blocker Inbox: a person did not allow that call. Stop: do not retry it, and do not work around it. "
    "It is on record, so do not report it again. Follow their note, if they left one."
)


def note_that_it_ran(payload: Payload) -> None:
    """One short line, appended, so that the hooks of parallel calls need no lock."""
    with open(_ran_path(payload), "a", encoding="ascii") as ran:
        ran.write(f"{json.dumps(payload.get('tool_use_id'))}\n")


def warning(payload: Payload) -> str | None:
    # The file stays: with a user's and a project's settings, two of these hooks read it.
    with open(_ran_path(payload), "a+", encoding="ascii") as file:
        file.seek(0)
        ran = file.read().splitlines()
    calls = [
        call for call in payload.get("tool_calls") or () if json.dumps(call.get("tool_use_id")) not in ran
    ]
    advice = set(map(_advice, calls))
    return next((each for each in (_REPORT_IT, _ACCEPT_IT) if each in advice), None)


def forget_old() -> None:
    state.forget_old(os.path.join(settings.find_state_dir(), "ran"), days=_DAYS_KEPT)


def _advice(call: Payload) -> str | None:
    result = call.get("tool_response")
    if not isinstance(result, str) or result.startswith((REJECTED_AT_THE_TERMINAL, SENT_BACK)):
        return None  # a person has told the model what to do
    if result.startswith(DENIED_IN_THE_INBOX):
        return _ACCEPT_IT
    # A command's denial is worded in dozens of ways, so it counts unless the call itself was faulty.
    is_command = call.get("tool_name") in SHELLS and not result.startswith("<tool_use_error>")
    return _REPORT_IT if is_command or any(each in result[:_LOOKED_AT] for each in _OF_A_DENIAL) else None


def _ran_path(payload: Payload) -> str:
    return os.path.join(state.private_folder(settings.find_state_dir(), "ran"), f"{caller_of(payload)}.json")
