"""What the inbox is sure to refuse.

It is caught before a filing is spooled, while the caller is still there to mend it. Later it would be lost.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from blocker_client.errors import Refused

IMPACTS = ("CRITICAL", "HIGH", "MEDIUM", "PREREQ", "P0", "P1", "P2", "P3", "LOW")
KINDS = (
    *("auth", "infra", "dependency", "environment", "physical", "stuck", "other"),
    *("refusal", "policy", "ambiguity"),
)
MAX_ACTION = 1000
_MAX_LABEL = 255
_MAX_OPTIONS = 9
_USUAL_OPTIONS = ("done", "decline")
_LONGEST = {"action": MAX_ACTION, "meaning": MAX_ACTION, "item": _MAX_LABEL, "key": _MAX_LABEL}
_TEXTS = ("action", "impact", "kind", "item", "key", "missing", "recommended", "filed_at")


def refuse_if_plainly_wrong(body: Mapping[str, Any]) -> None:
    _require_texts(body, _TEXTS)
    if not body.get("action", "").strip():
        raise Refused("The action is empty. Say what a person should do.", field="action")
    for name in ("urgent", "exact"):
        if not isinstance(body.get(name, False), bool):
            raise Refused(f"`{name}` must be true or false.", field=name)
    for name, allowed in (("impact", IMPACTS), ("kind", KINDS)):
        value = body.get(name, "").strip()
        if value and value.casefold() not in map(str.casefold, allowed):
            raise Refused(f"The {name} {value!r} is not one of {', '.join(allowed)}.", field=name)
    if any(type(number) is not int or number < 1 for number in body.get("depends_on", ())):
        raise Refused(
            "`depends_on` must hold rows' numbers, or a spooled row's own `id`.", field="depends_on"
        )
    _entries(body, "attempted", ("command", "output"))
    options = _entries(body, "options", ("word", "meaning"))
    _check_words([(option.get("word") or "").strip() for option in options], body.get("recommended", ""))


def _require_texts(holder: Mapping[str, Any], names: Sequence[str]) -> None:
    for name in names:
        if (value := holder.get(name)) is None:
            continue
        if not isinstance(value, str):
            raise Refused(f"`{name}` must be text.", field=name)
        if name in _LONGEST and (length := len(value.strip())) > _LONGEST[name]:
            raise Refused(
                f"The {name} has {length:,} characters; the most is {_LONGEST[name]:,}.", field=name
            )


def _entries(body: Mapping[str, Any], name: str, texts: Sequence[str]) -> list[Mapping[str, Any]]:
    """A list's entries as objects. A plain text stands for the first of `texts`."""
    entries = [{texts[0]: each} if isinstance(each, str) else each for each in body.get(name, ())]
    for entry in entries:
        if not isinstance(entry, Mapping):
            raise Refused(f"Each entry of `{name}` must be text or a mapping.", field=name)
        _require_texts(entry, texts)
    return entries


def _check_words(words: Sequence[str], pick: str) -> None:
    if len(words) > _MAX_OPTIONS:
        raise Refused(f"There are {len(words)} options; the most is {_MAX_OPTIONS}.", field="options")
    for word in words:
        if not re.fullmatch(r"(?:[\w-]|[^\s\x00-\x7f]){1,24}", word) or word.casefold() == "ack":
            raise Refused(f"{word!r} is not one word of at most 24 letters, other than ack.", field="options")
    if len({word.casefold() for word in words}) < len(words):
        raise Refused("`options` holds the same word twice.", field="options")
    offered = words or _USUAL_OPTIONS
    if pick.strip() and _loosely(pick) not in map(_loosely, offered):
        raise Refused(f"`recommended` must be one of the options: {', '.join(offered)}.", field="recommended")


def _loosely(word: str) -> str:
    """Looser than the inbox's own match, so that no pick that it would take is refused here."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word).casefold()))
