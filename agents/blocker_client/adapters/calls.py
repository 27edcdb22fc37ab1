"""A paused call, and the row that is filed for it."""

from __future__ import annotations

import json
from dataclasses import dataclass

from blocker_client.client import Client
from blocker_client.errors import Refused
from blocker_client.filing import Fields
from blocker_client.limits import MAX_ACTION
from blocker_client.row import Option, Row
from blocker_client.state import digest

APPROVE = "approve"
_OPTIONS = (Option(APPROVE, "Let the agent do this, once"), Option("reject", "Do not"))
# An entry of evidence holds 16 KB, a character takes up to four bytes, and a row holds 20 entries.
_PART, _MOST_PARTS = 4000, 19


@dataclass(frozen=True)
class Call:
    """A paused call. Its `id` is the same each time that the run is restored."""

    id: str
    action: str
    fields: Fields
    #: How version 0.1 worded the action, if differently. A run that it paused has its row under those words.
    former_action: str | None = None


def describe_tool_call(name: object, arguments: object) -> str:
    return f"Approve the call of {name} with {as_text(arguments)}"


def as_text(value: object) -> str:
    """The same text for the same value, however often it has been through a checkpoint."""
    if isinstance(value, str):
        return value
    try:
        return json.dumps(value, ensure_ascii=False, sort_keys=True, default=str)
    except (TypeError, ValueError):
        return repr(value)


def file_call(client: Client, call: Call) -> Row:
    """The call's row: a new one, or the one that was filed before the run was restored."""
    action, fields = current = _filing(call, call.action, name_the_whole=True)
    if row := _file_unless_taken(client, *current, call.id):
        return row
    former = _filing(call, call.former_action or call.action, name_the_whole=False)
    if former != current and (row := _file_unless_taken(client, *former, call.id)):
        return row
    # Some models use one id for different calls. A filing that is wrong in itself is refused again.
    return _file(client, action, fields, digest(call.id, action, repr(fields)))


def _file_unless_taken(client: Client, action: str, fields: Fields, idempotency_key: str) -> Row | None:
    """None if the inbox refuses the filing, as it does when it knows the key with another body."""
    try:
        return _file(client, action, fields, idempotency_key)
    except Refused as refusal:
        if refusal.status != 422:
            raise
        return None


def _file(client: Client, action: str, fields: Fields, idempotency_key: str) -> Row:
    exact: Fields = {**fields, "exact": True}
    return client.file(action, idempotency_key=idempotency_key, **exact)


def _filing(call: Call, action: str, *, name_the_whole: bool) -> tuple[str, Fields]:
    # The key gives each of two identical calls a row of its own, and no call can revise another's question.
    fields: Fields = {
        "kind": "policy",
        "missing": "A person's approval",
        "options": _OPTIONS,
        **call.fields,
        "key": f"call-{digest(call.id, action)}",
    }
    if len(action) <= MAX_ACTION:
        return action, fields
    fields["attempted"] = _in_parts(action)
    # Evidence is no part of the question, so the action must tell apart calls that differ past the cut.
    whole = f" ({len(action):,} characters, checksum {digest(action)})" if name_the_whole else ""
    return f"{action[:700]} [... TOO LONG TO SHOW: read the evidence before you approve]{whole}", fields


def _in_parts(text: str) -> list[dict[str, str]]:
    shown = text[: _PART * _MOST_PARTS]
    parts = [
        {"command": f"The whole request, part {start // _PART + 1}", "output": shown[start : start + _PART]}
        for start in range(0, len(shown), _PART)
    ]
    if hidden := len(text) - len(shown):
        parts.append(
            {"command": "NOT SHOWN", "output": f"The request goes on for {hidden:,} more characters."}
        )
    return parts
