"""Careful edits to settings files that belong to someone else.

A file is either merged with nothing lost, or left as it is with a message that says what to add by hand.
"""

from __future__ import annotations

import json
import re
import stat
import tomllib
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from blocker_client import state
from blocker_client.decoding import decode
from blocker_client.errors import BlockerError

_STRING_OR_EXTRA = re.compile(r'"(?:[^"\\]|\\.)*"|(//|/\*|,\s*[]}])')


class WrongShape(ValueError):
    """A setting that we must add to is not of the type that its program expects."""


@dataclass(frozen=True)
class Edit:
    path: Path
    purpose: str
    before: bytes | None
    after: bytes | None

    @property
    def changes(self) -> bool:
        return self.after != self.before

    def write(self) -> None:
        target = self.path.resolve()  # a link into a dotfiles folder stays a link
        if _bytes_of(target) != self.before:
            raise BlockerError(f"{self.path} changed while it was being edited. Run the command again.")
        if self.before is None:
            target.parent.mkdir(parents=True, exist_ok=True)
        mode = 0o600 if self.before is None else stat.S_IMODE(target.stat().st_mode)
        state.write_atomic(target, self.after or b"", mode=mode)


def edit_json(path: Path, purpose: str, merge: Callable[[dict[str, Any]], None]) -> Edit:
    """`merge` changes the parsed settings in place."""

    def rewrite(text: str) -> str:
        if any(found[1] for found in _STRING_OR_EXTRA.finditer(text)):
            raise ValueError("it has comments or trailing commas, which JSON does not allow")
        old = json.loads(text, object_pairs_hook=_without_repeats) if text.strip() else {}
        if not isinstance(old, dict):
            raise WrongShape("it does not hold a JSON object")
        merge(new := deepcopy(old))
        if new == old:
            return text
        indent = re.search(r'^([ \t]+)"', text, re.MULTILINE)
        merged = json.dumps(new, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        return merged.replace("\n", _line_end(text))

    merge(wanted := dict[str, Any]())
    return _edit(path, purpose, rewrite, by_hand=json.dumps(wanted, indent=2, ensure_ascii=False))


def edit_toml_table(path: Path, purpose: str, name: Sequence[str], values: Mapping[str, Any]) -> Edit:
    """Set some keys of one table, and leave every other line, comments included, as it is."""
    header = f"[{'.'.join(name)}]"
    # What JSON writes for a string, a number or a list of them is TOML too.
    lines = {key: f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items()}
    table = "\n".join([header, *lines.values()])

    def rewrite(text: str) -> str:
        wanted = tomllib.loads(text)
        ours = wanted
        for part in name:
            ours = member(ours, part, dict)
        if all(ours.get(key) == value for key, value in values.items()):
            return text
        ours.update(values)
        end = _line_end(text)
        found = re.search(rf"^{re.escape(header)}.*?(?=^\[|\Z)", text, re.MULTILINE | re.DOTALL)
        if found:
            first, *rest = found[0].splitlines()
            kept = (line for line in rest if line.partition("=")[0].strip() not in lines)
            merged = (
                text[: found.start()] + end.join([first, *lines.values(), *kept, ""]) + text[found.end() :]
            )
        else:
            gap = "" if not text else end if text.endswith("\n") else end * 2
            merged = text + gap + f"{table}\n".replace("\n", end)
        if "url" in ours or _parsed_or_none(merged) != wanted:
            raise ValueError(f"it sets {'.'.join(name)} in a way that cannot be merged safely")
        return merged

    return _edit(path, purpose, rewrite, by_hand=table)


def member(parent: dict[str, Any], name: str, kind: type) -> Any:
    """The object or list under this name, which is added if it is missing."""
    if parent.get(name) is None:
        parent[name] = kind()
    if not isinstance(parent[name], kind):
        raise WrongShape(f"its {name!r} is not {'a list' if kind is list else 'an object'}")
    return parent[name]


def drop_if_empty(parent: dict[str, Any], name: str, *inner: str) -> None:
    """Remove the objects and lists along this path that hold nothing, from the inside out."""
    if inner:
        drop_if_empty(parent[name], *inner)
    if not parent[name]:
        del parent[name]


def _edit(path: Path, purpose: str, rewrite: Callable[[str], str], *, by_hand: str) -> Edit:
    before = _bytes_of(path)
    try:
        decoded = decode(before or b"", ["utf-8", "utf-16"])
        if decoded is None:
            raise ValueError("it is not UTF-8 or UTF-16 text")
        text, encoding = decoded
        mark = "\ufeff" if text.startswith("\ufeff") else ""
        text = mark + rewrite(text.removeprefix(mark))
    except (ValueError, RecursionError) as error:
        raise BlockerError(
            f"Nothing was changed, because {path} cannot be merged: {error}. "
            f"Mend it and run this again, or add by hand:\n{by_hand}"
        ) from error
    # A lone surrogate, which JavaScript allows in a string, goes back as the escape that it came from.
    return Edit(path, purpose, before, text.encode(encoding, "backslashreplace"))


def _bytes_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def _line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for name, value in pairs:
        if name in members and members[name] != value:
            raise ValueError(f"it sets {name!r} twice, and rewriting it would lose one of them")
        members[name] = value
    return members


def _parsed_or_none(text: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return None
