"""Claude Code's `Edit` and `Write` as diffs against the file as it is now."""

from __future__ import annotations

import difflib
import io
from pathlib import Path
from typing import NamedTuple

from blocker_client.limits import MAX_BODY_BYTES


class Change(NamedTuple):
    verb: str
    diff: str


def edit(path: Path, name: str, *, old: str, new: str, everywhere: bool) -> Change:
    if not old and not path.exists():
        return write(path, name, content=new)
    before = _text_of(path) or ""
    if old and (before.count(old) == 1 or (everywhere and old in before)):
        if not new and not old.endswith("\n") and f"{old}\n" in before:
            old += "\n"  # Claude Code deletes the line's end with it
        return Change("edit", _diff(before, before.replace(old, new), name, name))
    # Claude Code also matches other quotes and line ends. The place is then unknown, but the change is not.
    scope = "every place" if everywhere else "one place"
    return Change("edit", f"--- {name}\n+++ {name}\n@@ {scope} @@\n{_marked('-', old)}{_marked('+', new)}")


def write(path: Path, name: str, *, content: str) -> Change:
    if not path.exists():
        return Change("create", _diff("", content, "/dev/null", name))
    if (before := _text_of(path)) is None:
        return Change("overwrite", f"--- {name}\n+++ {name}\n@@ the whole file @@\n{_marked('+', content)}")
    return Change("overwrite", _diff(before, content, name, name))


def _text_of(path: Path) -> str | None:
    """None for what a diff cannot show, and for a file so long that comparing it could take minutes."""
    try:
        if not path.is_file() or path.stat().st_size > MAX_BODY_BYTES:
            return None
        text = path.read_bytes().decode()
    except (OSError, UnicodeDecodeError):
        return None
    return None if "\0" in text else text


def _diff(before: str, after: str, old_name: str, new_name: str) -> str:
    lines = difflib.unified_diff(_lines(before), _lines(after), old_name, new_name)
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def _marked(sign: str, text: str) -> str:
    return "".join(f"{sign}{line}\n" for line in text.split("\n")) if text else ""


def _lines(text: str) -> list[str]:
    """Only a line feed ends a line, as in git. `splitlines` would end one at a form feed too."""
    return list(io.StringIO(text, newline="\n"))
