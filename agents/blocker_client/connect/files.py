"""Careful edits to settings files that belong to someone else.

A file is either merged with nothing lost, or left as it is with a message that says what to add by hand.
"""

from __future__ import annotations

import json
import re
import stat
import tomllib
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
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
    after: bytes | None  # None for no file

    @property
    def changes(self) -> bool:
        return self.after != self.before

    def write(self) -> None:
        target = self.path.resolve()  # a link into a dotfiles folder stays a link
        if _bytes_of(target) != self.before:
            raise BlockerError(f"{self.path} changed while it was being edited. Run the command again.")
        if self.after is None:
            return target.unlink()
        if self.before is None:
            target.parent.mkdir(parents=True, exist_ok=True)
        mode = 0o600 if self.before is None else stat.S_IMODE(target.stat().st_mode)
        return state.write_atomic(target, self.after, mode=mode)


def edit_json(path: Path, purpose: str, merge: Callable[[dict[str, Any]], None]) -> Edit:
    """`merge` changes the parsed settings in place."""
    merge(wanted := dict[str, Any]())
    by_hand = f"add by hand:\n{json.dumps(wanted, indent=2, ensure_ascii=False)}"
    return edit_text(path, purpose, partial(_rewritten_json, merge), by_hand=by_hand)


def prune_json(path: Path, purpose: str, prune: Callable[[dict[str, Any]], None]) -> Edit:
    return prune_text(path, purpose, partial(_rewritten_json, prune))


def edit_text(path: Path, purpose: str, rewrite: Callable[[str], str], *, by_hand: str) -> Edit:
    before = _bytes_of(path)
    try:
        mark, text, encoding = _decoded(before)
        text = mark + rewrite(text)
    except (ValueError, RecursionError) as error:
        raise BlockerError(
            f"Nothing was changed, because {path} cannot be merged: {error}. "
            f"Mend it and run this again, or {by_hand}"
        ) from error
    # A lone surrogate, which JavaScript allows in a string, goes back as the escape that it came from.
    return Edit(path, purpose, before, text.encode(encoding, "backslashreplace"))


def prune_text(path: Path, purpose: str, rewrite: Callable[[str], str]) -> Edit:
    """A file that held nothing but our entries goes, unless it is a link."""
    before = _bytes_of(path)
    if b"blocker" not in (before or b"").replace(b"\0", b""):  # in UTF-16 too
        return Edit(path, purpose, before, before)
    by_hand = "take out by hand what names `blocker-inbox` or runs `blocker hook`."
    edit = edit_text(path, purpose, rewrite, by_hand=by_hand)
    is_empty = _decoded(edit.after)[1].strip() in ("", "{}")
    return replace(edit, after=None) if is_empty and not path.is_symlink() else edit


def peek(path: Path) -> dict[str, Any]:
    """The settings in a JSON or TOML file, or none if it cannot be read."""
    with suppress(OSError, ValueError, RecursionError):
        text = _decoded(_bytes_of(path))[1]
        if isinstance(found := tomllib.loads(text) if path.suffix == ".toml" else json.loads(text), dict):
            return found
    return {}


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


def _rewritten_json(change: Callable[[dict[str, Any]], None], text: str) -> str:
    if any(found[1] for found in _STRING_OR_EXTRA.finditer(text)):
        raise ValueError("it has comments or trailing commas, which JSON does not allow")
    old = json.loads(text, object_pairs_hook=_without_repeats) if text.strip() else {}
    if not isinstance(old, dict):
        raise WrongShape("it does not hold a JSON object")
    change(new := deepcopy(old))
    if new == old:
        return text
    indent = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    merged = json.dumps(new, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    return merged.replace("\n", line_end(text))


def _decoded(content: bytes | None) -> tuple[str, str, str]:
    """The byte order mark, the text after it, and the encoding."""
    decoded = decode(content or b"", ["utf-8", "utf-16"])
    if decoded is None:
        raise ValueError("it is not UTF-8 or UTF-16 text")
    text, encoding = decoded
    return "\ufeff" * text.startswith("\ufeff"), text.removeprefix("\ufeff"), encoding


def _bytes_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for name, value in pairs:
        if name in members and members[name] != value:
            raise ValueError(f"it sets {name!r} twice, and rewriting it would lose one of them")
        members[name] = value
    return members
