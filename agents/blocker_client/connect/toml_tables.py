"""Edits to TOML that leave every other line, comments included, as it is.

Each is checked by parsing its result, so a layout that these patterns misread is refused.
"""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from blocker_client.connect.files import Edit, edit_text, line_end, member, prune_text

Name = tuple[str, ...]


def edit_tables(path: Path, purpose: str, tables: Mapping[Name, Mapping[str, Any]]) -> Edit:
    """Set some keys of these tables. A value of None removes its key."""

    def rewrite(text: str) -> str:
        for name, values in tables.items():
            text = _with_values(text, name, values)
        return text

    return edit_text(path, purpose, rewrite, by_hand=f"add by hand:\n{rewrite('').rstrip()}")


def prune_table(path: Path, purpose: str, name: tuple[str, str]) -> Edit:
    """Remove a table and those inside it."""

    def rewrite(text: str) -> str:
        wanted = tomllib.loads(text)
        outer, inner = name
        if not isinstance(wanted.get(outer), dict) or wanted[outer].pop(inner, None) is None:
            return text
        # The comments after its last key belong to what follows. The empty line before it is ours.
        body = r"(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^\s#\[].*\n?)*"
        pruned = re.sub(rf"(?m)(?:^\r?\n)?{_header(name)}(?:\.[^\]\n]*)?\].*\n?{body}", "", text)
        if {outer: {}, **(_parsed_or_none(pruned) or {})} != wanted:
            raise ValueError(f"it sets {'.'.join(name)} in a way that cannot be removed safely")
        return pruned

    return prune_text(path, purpose, rewrite)


def _with_values(text: str, name: Name, values: Mapping[str, Any]) -> str:
    wanted = tomllib.loads(text)
    ours = wanted
    for part in name:
        ours = member(ours, part, dict)
    if all(ours.get(key) == value for key, value in values.items()):
        return text
    for key in values:
        ours.pop(key, None)
    ours.update(kept := {key: value for key, value in values.items() if value is not None})
    # What JSON writes for a string, a number or a list of them is TOML too.
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in kept.items()]
    end = line_end(text)
    if found := re.search(rf"{_header(name)}\].*?(?=^[ \t]*\[|\Z)", text, re.MULTILINE | re.DOTALL):
        first, *rest = found[0].splitlines()
        others = (line for line in rest if line.partition("=")[0].strip() not in values)
        merged = text[: found.start()] + end.join([first, *lines, *others, ""]) + text[found.end() :]
    else:
        gap = "" if not text else end if text.endswith("\n") else end * 2
        merged = text + gap + end.join([f"[{'.'.join(name)}]", *lines, ""])
    if "url" in ours or _parsed_or_none(merged) != wanted:
        raise ValueError(f"it sets {'.'.join(name)} in a way that cannot be merged safely")
    return merged


def _header(name: Name) -> str:
    """A pattern for a table's header, without its closing bracket."""
    return r"^[ \t]*\[" + r"\.".join(rf"""[ \t]*["']?{re.escape(part)}["']?[ \t]*""" for part in name)


def _parsed_or_none(text: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return None
