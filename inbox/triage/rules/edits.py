"""What an edit changed: the lines, and the words within them."""

import re
from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher

from inbox.core.durations import counted
from inbox.triage.rules.diffs import Kind, line_html
from inbox.triage.rules.hidden import revealed

_CONTEXT = 2
_COMPARISONS = 1_500_000  # for one edit. Past that, what is left is shown as replaced whole
_MAX_ROWS = 2_000  # a longer run of changed lines shares one row

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
# Scripts without spaces are compared letter by letter.
_WORD = re.compile(r"[^\W\u2e80-\ud7ff]+|\r\n|.", re.DOTALL)

Change = tuple[bool, Sequence[str], Sequence[str]]  # whether they differ, the old, the new


class _Matcher(SequenceMatcher[str]):
    """difflib can take cubic time. This one finds no more matches once its comparisons are spent."""

    b2j: dict[str, list[int]]
    a: Sequence[str]
    comparisons = _COMPARISONS

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> Match:
        if self.comparisons > 0:
            cost = sum(2 + len(self.b2j.get(piece, ())) for piece in self.a[alo:ahi])
            if cost <= self.comparisons:
                self.comparisons -= cost
                return super().find_longest_match(alo, ahi, blo, bhi)
            self.comparisons -= len(self.a[alo:ahi])
        return Match(alo, blo, 0)

    def changes(self, old: Sequence[str], new: Sequence[str]) -> Iterator[Change]:
        start = _shared(old, new)
        end = _shared(old[start:][::-1], new[start:][::-1])
        old_middle, new_middle = old[start : len(old) - end], new[start : len(new) - end]
        self.set_seqs(old_middle, new_middle)
        opcodes = self.get_opcodes()
        if start:
            yield False, old[:start], new[:start]
        for tag, old_from, old_to, new_from, new_to in opcodes:
            yield tag != "equal", old_middle[old_from:old_to], new_middle[new_from:new_to]
        if end:
            yield False, old[-end:], new[-end:]


def _shared(old: Sequence[str], new: Sequence[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(old), len(new)))


def changes_html(before: str, after: str) -> str:
    if before == after:
        return '<p class="muted">Nothing is changed.</p>'
    matcher, rows = _Matcher(), list[str]()
    changes = list(matcher.changes(_LINE.findall(before), _LINE.findall(after)))
    old_at = new_at = 1
    for at, (differs, old, new) in enumerate(changes):
        if differs:
            removed, added = _marked(matcher, "".join(old), "".join(new))
            rows += _rows("minus", removed, old_at, None) + _rows("plus", added, None, new_at)
        else:
            rows += _context(old, old_at, new_at, is_first=at == 0, is_last=at == len(changes) - 1)
        old_at, new_at = old_at + len(old), new_at + len(new)
    region = 'tabindex="0" role="group" aria-label="What the edit changed"'
    return f'<div class="changes diff" {region}>{"".join(rows)}</div>'


def _context(lines: Sequence[str], old_at: int, new_at: int, *, is_first: bool, is_last: bool) -> list[str]:
    def row(at: int) -> str:
        text = lines[at].removesuffix("\r\n").removesuffix("\n")
        return line_html("same", f" {revealed(text)}", old_at + at, new_at + at)

    head, tail = 0 if is_first else _CONTEXT, 0 if is_last else _CONTEXT
    skipped = len(lines) - head - tail
    if skipped < 2:
        return [row(at) for at in range(len(lines))]
    gap = line_html("hunk", counted(skipped, "unchanged line"))
    return [*map(row, range(head)), gap, *map(row, range(len(lines) - tail, len(lines)))]


def _marked(matcher: _Matcher, old: str, new: str) -> tuple[str, str]:
    """Both texts as HTML, in which no element spans a line end."""
    removed, added = [], []
    for differs, old_words, new_words in matcher.changes(_WORD.findall(old), _WORD.findall(new)):
        removed.append(_words(old_words, "del" if differs else ""))
        added.append(_words(new_words, "ins" if differs else ""))
    return "".join(removed), "".join(added)


def _words(words: Sequence[str], tag: str) -> str:
    text = "".join(words)
    if not tag:
        return revealed(text.replace("\r\n", "\n"))
    pieces = []
    for line in _LINE.findall(text):
        content = line.removesuffix("\r\n").removesuffix("\n") if line.endswith("\n") else line
        ending = line[len(content) :]
        if content:
            blank = ' class="blank"' if content.isspace() else ""
            pieces.append(f"<{tag}{blank}>{revealed(content)}</{tag}>")
        if ending:
            pieces.append(f'<{tag} class="{"crlf" if len(ending) == 2 else "lf"}"></{tag}>\n')
    return "".join(pieces)


def _rows(kind: Kind, html: str, old_at: int | None, new_at: int | None) -> list[str]:
    sign = "-" if kind == "minus" else "+"
    lines = [sign + line for line in html.removesuffix("\n").split("\n")] if html else []
    if len(lines) > _MAX_ROWS:
        lines[_MAX_ROWS:] = ["\n".join(lines[_MAX_ROWS:])]
    return [
        line_html(kind, line, old_at and old_at + n, new_at and new_at + n) for n, line in enumerate(lines)
    ]
