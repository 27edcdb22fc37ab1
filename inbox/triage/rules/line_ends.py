"""A text area turns every line end into LF, and a form sends each as CRLF. An edit must get its own back."""

import re
from collections import Counter, defaultdict, deque

_LINE_END = re.compile(r"(\r\n|\r|\n)")


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def with_line_ends_of(original: str, typed: str) -> str:
    """A line that is in the original ends as it did there. A new one ends as most of them do."""
    pieces = _LINE_END.split(original)
    ends = pieces[1::2]
    usual = Counter(ends).most_common(1)[0][0] if ends else "\n"
    ends_of = defaultdict[str, deque[str]](deque)
    for line, end in zip(pieces[::2], ends, strict=False):
        ends_of[line].append(end)
    *lines, last = with_lf(typed).split("\n")
    restored, previous = [], ""
    for line in lines:
        end = ends_of[line].popleft() if ends_of.get(line) else usual
        if previous == "\r" and line + end == "\n":
            end = "\r"  # Or the two would read as one CRLF.
        restored.append(line + end)
        previous = end
    return "".join(restored) + last
