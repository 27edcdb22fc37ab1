"""A unified diff, coloured and numbered. Every line is shown as written, whatever is made of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from inbox.core.text import shorten
from inbox.triage.rules.hidden import revealed
from inbox.triage.rules.links import linked

Kind = Literal["meta", "hunk", "same", "plus", "minus"]

_LISTED = 8
_HUNK = re.compile(r"@@ -([0-9]{1,9})(?:,([0-9]{1,9}))? \+([0-9]{1,9})(?:,([0-9]{1,9}))? @@")
_KINDS: dict[str, Kind] = {"+": "plus", "-": "minus", " ": "same", "": "same", "\r": "same"}


@dataclass(frozen=True)
class Line:
    kind: Kind
    text: str
    old: int | None = None
    new: int | None = None


@dataclass
class File:
    name: str = ""
    lines: list[Line] = field(default_factory=list)

    def count(self, kind: Kind) -> int:
        return sum(line.kind == kind for line in self.lines)


@dataclass
class _Side:
    """The old or the new lines that a hunk's header promised."""

    number: int = 0
    left: int = 0

    def take(self) -> int | None:
        """None past the promised end: no number is better than a wrong one."""
        if not self.left:
            return None
        self.number, self.left = self.number + 1, self.left - 1
        return self.number - 1


def read_diff(text: str) -> list[File]:
    lines = text.removesuffix("\n").split("\n")
    files, old, new = [File()], _Side(), _Side()
    awaits_names = False
    names_end = 0
    for at, line in enumerate(lines):
        if line.startswith("diff "):
            files.append(File(_name_in_command(line)))
            old, new, awaits_names = _Side(), _Side(), True
        elif _names_follow(lines[at : at + 3], old, new):
            if not awaits_names:
                files.append(File())
            files[-1].name = _name(line[4:], lines[at + 1][4:])
            old, new, awaits_names, names_end = _Side(), _Side(), False, at + 2
        if line.startswith("@@"):
            hunk = _HUNK.match(line)
            old, new = (_Side(int(hunk[n]), int(hunk[n + 1] or 1)) if hunk else _Side() for n in (1, 3))
            awaits_names = False
            files[-1].lines.append(Line("hunk", line))
            continue
        kind = "meta" if at < names_end else _KINDS.get(line[:1], "meta")
        old_number = old.take() if kind in ("same", "minus") else None
        new_number = new.take() if kind in ("same", "plus") else None
        files[-1].lines.append(Line(kind, line, old_number, new_number))
    return [file for file in files if file.lines]


def _names_follow(lines: list[str], old: _Side, new: _Side) -> bool:
    """Inside a hunk, "--- a" and "+++ b" are a removed "-- a" and an added "++ b"."""
    first, second, third = [*lines, "", ""][:3]
    if not (first.startswith("--- ") and second.startswith("+++ ")):
        return False
    if not (old.left and new.left):
        return True
    # The last hunk promised more lines than it had, unless these two are just what it lacks.
    return third.startswith("@@") and (old.left, new.left) != (1, 1)


def _name_in_command(line: str) -> str:
    """For a file with no "---" line: a binary one, a rename, a change of mode."""
    old, found, new = line.removeprefix("diff --git ").partition(" b/")
    return _name(old, f"b/{new}") if found else line.rpartition(" ")[2]


def _name(old: str, new: str) -> str:
    old, new = (name.partition("\t")[0].removesuffix("\r") for name in (old, new))
    if old.startswith(("a/", "/dev/null")) and new.startswith(("b/", "/dev/null")):
        old, new = old.removeprefix("a/"), new.removeprefix("b/")
    if "/dev/null" in (old, new):
        return f"{new} (new)" if old == "/dev/null" else f"{old} (deleted)"
    return new if old == new else f"{old} → {new}"


def diff_html(text: str) -> str:
    # Where only some lines end with a CR, that may be the very change.
    if text.count("\r\n") == text.count("\n"):
        text = text.replace("\r\n", "\n")
    files = read_diff(text)
    return _file_list(files) + "".join(piece for file in files for piece in _file_html(file))


def _file_list(files: list[File]) -> str:
    """Without it, the first file's name and counts pass for those of the whole diff."""
    names = [file.name for file in files if file.name]
    if len(names) < 2:
        return ""
    listed = ", ".join(f'<span dir="ltr">{revealed(shorten(name, 60))}</span>' for name in names[:_LISTED])
    rest = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
    return f'<p class="file-list added"><b>{len(names)} files:</b> {listed}{rest}</p>'


def _file_html(file: File) -> Iterator[str]:
    yield '<div class="file">'
    if file.name:
        counts = f"<ins>+{file.count('plus')}</ins> <del>−{file.count('minus')}</del>"
        # It stays in view over the lines, so it must be short. The file's first lines give it whole.
        name = revealed(shorten(file.name, 120))
        yield f'<p class="file-name added"><bdi dir="ltr">{name}</bdi> <span>{counts}</span></p>'
    for line in file.lines:
        yield line_html(line.kind, linked(line.text), line.old, line.new)
    yield "</div>"


def line_html(kind: Kind, html: str, old: int | None = None, new: int | None = None) -> str:
    """The numbers are attributes, so that selecting lines does not select them."""
    numbers = (f' data-old="{old}"' if old else "") + (f' data-new="{new}"' if new else "")
    return f'<div class="{kind}"{numbers}><span>{html}</span></div>'
