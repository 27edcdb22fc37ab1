"""A paused call, and how a person is shown it."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from blocker_client.filing import Fields
from blocker_client.limits import MAX_ACTION, MAX_BODY_BYTES
from blocker_client.state import digest

_ON_THE_LINE = 200  # characters of a body that the table's line shows, so that one word answers
# A text message has room for about this much of the arguments, in the action and the body together.
_IN_A_TEXT = 220
_GLIMPSE = 80


class Shown(NamedTuple):
    """A short action, and the fields that carry the rest of the call."""

    action: str
    fields: Fields

    @property
    def is_too_large(self) -> bool:
        return len((self.fields.get("body") or "").encode(errors="replace")) > MAX_BODY_BYTES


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
    #: Raises ValueError for edited arguments that the tool would not take. None if the tool is not known.
    check_arguments: Callable[[dict[str, Any]], object] | None = None

    @property
    def takes_an_edit(self) -> bool:
        """The caller's own `editable` can forbid an edit, but cannot make a framework take one."""
        if self.shown:
            return bool(self.shown.fields.get("editable")) and self.fields.get("editable") is not False
        return self.gets_the_answer

    def check_edit(self, edit: str) -> None:
        """Raises ValueError unless the edit can run just as it was written."""
        assert self.shown
        arguments = _read_exactly(edit)
        if not isinstance(arguments, dict):
            raise ValueError("the arguments must be a JSON object")
        json.dumps(arguments, ensure_ascii=False).encode()  # a checkpoint would alter half a character
        if self.check_arguments:
            self.check_arguments(arguments)
        # A tool ignores a name that it does not know, so an added `dry_run` could run for real.
        elif changed := arguments.keys() ^ json.loads(self.shown.fields["body"] or "").keys():
            raise ValueError(f"only values may change, and it adds or drops {', '.join(sorted(changed))}")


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
    fields = as_body(value)
    body = fields["body"] or ""
    # An edit comes back as JSON, so it would turn a date or bytes that nobody touched into text.
    if editable and fields["body_format"] == "json" and isinstance(arguments, dict) and _is_json(arguments):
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
    return Shown(start + _glimpse(value, _ON_THE_LINE) + _size(action), as_body(value))


def _parsed(arguments: object) -> object:
    """Some frameworks keep the arguments as the model wrote them. What is not plainly JSON stays text."""
    try:
        value = _read_exactly(arguments) if isinstance(arguments, str) else arguments
    except ValueError:
        return arguments
    return value if isinstance(value, dict) else arguments


def _read_exactly(text: str) -> object:
    """Raises ValueError where reading would lose something that the text says."""

    def members(pairs: list[tuple[str, object]]) -> dict[str, object]:
        if len(found := dict(pairs)) < len(pairs):
            raise ValueError("a name is given twice")
        return found

    def number(digits: str) -> float:
        if not math.isfinite(value := float(digits)) or Decimal(repr(value)) != Decimal(digits):
            raise ValueError(f"the number {digits} would be rounded")
        return value

    def integer(digits: str) -> int:
        if not -(2**63) <= (value := int(digits)) < 2**64:  # what a checkpoint holds
            raise ValueError(f"the number {digits} is too large")
        return value

    try:
        return json.loads(text, object_pairs_hook=members, parse_float=number, parse_int=integer)
    except (RecursionError, ArithmeticError) as error:
        raise ValueError("it is nested too deeply, or a number is out of range") from error


def _is_json(value: object) -> bool:
    """A tuple counts, since it is a list once it has been through a checkpoint."""
    if isinstance(value, dict):
        return all(isinstance(name, str) and _is_json(each) for name, each in value.items())
    if isinstance(value, list | tuple):
        return all(map(_is_json, value))
    return value is None or type(value) in (str, int, float, bool)


def as_body(value: object) -> Fields:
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
