"""A paused call, and how a person is shown it."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from blocker_client.filing import Fields
from blocker_client.limits import MAX_ACTION
from blocker_client.state import digest

MAX_BODY_BYTES = 200 * 1024
_ON_THE_LINE = 200  # characters of a body that the table's line shows, so that one word answers
# A text message has room for about this much of the arguments, in the action and the body together.
_IN_A_TEXT = 220
_GLIMPSE = 80


class Shown(NamedTuple):
    """A short action, and the fields that carry the rest of the call."""

    action: str
    fields: Fields


@dataclass(frozen=True)
class Call:
    """A paused call. Its `id` is the same each time that the run is restored."""

    id: str
    #: The whole call in words. An inbox that has no bodies gets this.
    action: str
    fields: Fields
    #: How version 0.1 worded the action, if differently. A run that it paused has its row under those words.
    former_action: str | None = None
    #: None if the action says it all.
    shown: Shown | None = None
    #: The run gets the whole `Answer`, not just a yes or a no, and makes of its word and edit what it likes.
    gets_the_answer: bool = False
    #: Raises ValueError for edited arguments that the tool would not take.
    check_arguments: Callable[[dict[str, Any]], object] | None = None


def tool_call(call_id: str, name: object, arguments: object, fields: Fields, *, editable: bool) -> Call:
    action = describe_tool_call(name, arguments)
    shown = show_arguments(f"Approve the call of {name}", arguments, editable=editable)
    return Call(call_id, action, fields, shown=shown)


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


def show_arguments(headline: str, arguments: object, *, editable: bool) -> Shown | None:
    """The arguments in the body, and a glimpse of them in the action, which is all that lists show."""
    whole, value = as_text(arguments), _parsed(arguments)
    if not value:
        return None
    fields = _as_body(value)
    body = fields["body"] or ""
    # An edit comes back as JSON, so it would turn a date or bytes that nobody touched into text.
    if editable and fields["body_format"] == "json" and isinstance(value, dict) and json.loads(body) == value:
        fields["editable"] = True
    if len(whole) <= _GLIMPSE:
        return Shown(f"{headline} with {whole}", fields)
    if len(body) <= _ON_THE_LINE:
        return Shown(headline + _glimpse(value, min(_GLIMPSE, _IN_A_TEXT - len(body))), fields)
    return Shown(headline + _glimpse(value, _ON_THE_LINE) + _size(whole), fields)


def show_if_long(action: str, headline: str, value: object) -> Shown | None:
    """For what is no tool call: `value` goes in the body only if the action is too long for a row."""
    if len(action) <= MAX_ACTION:
        return None
    # Whole words, since half of a credential would not be recognised and masked.
    start = headline if len(headline) <= _ON_THE_LINE else headline[:_ON_THE_LINE].rpartition(" ")[0] + " ..."
    return Shown(start + _glimpse(value, _ON_THE_LINE) + _size(action), _as_body(value))


def _parsed(arguments: object) -> object:
    """Some frameworks keep the arguments as the model wrote them, which may not be JSON."""
    try:
        return json.loads(arguments) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        return arguments


def _as_body(value: object) -> Fields:
    text = as_text(value)
    # No body holds a NUL or half a character, but JSON can spell them out.
    is_storable = "\0" not in text and text.encode(errors="replace").decode() == text
    if isinstance(value, str) and is_storable:
        return {"body": text, "body_format": "text"}
    how: dict[str, Any] = {"ensure_ascii": not is_storable, "sort_keys": True, "allow_nan": False}
    try:
        line, indented = (json.dumps(value, default=str, indent=indent, **how) for indent in (None, 2))
    except (TypeError, ValueError):
        return {"body": text, "body_format": "text"}
    keeps_to_a_line = len(line) <= _ON_THE_LINE or len(indented.encode()) > MAX_BODY_BYTES
    return {"body": line if keeps_to_a_line else indented, "body_format": "json"}


def _glimpse(value: object, room: int) -> str:
    """The short arguments, each whole or not at all."""
    if not isinstance(value, Mapping):
        return ""
    kept: dict[object, object] = {}
    for name in sorted(value, key=str):
        if len(as_text(value[name])) <= _GLIMPSE and len(as_text(kept | {name: value[name]})) <= room:
            kept[name] = value[name]
    return f" with {as_text(kept)}{' and more' * (kept != value)}" if kept else ""


def _size(whole: str) -> str:
    return f" ({len(whole):,} characters, checksum {digest(whole)})"
