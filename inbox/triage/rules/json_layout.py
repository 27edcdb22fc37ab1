"""JSON laid out for reading. It is never loaded and dumped, which would lose duplicate keys and digits."""

import json
import re
from collections.abc import Iterator

from inbox.triage.rules.links import linked

_MAX_INDENT = 8  # levels, so that deep nesting cannot make the layout outgrow the text
_TOKEN = re.compile(
    r'(?P<string>"(?:[^"\\]++|\\.)*+")(?P<colon>\s*:)? | \{\s*\} | \[\s*\] | [\[\]{},] | [^\s\[\]{},]+',
    re.VERBOSE,
)
_ESCAPE = re.compile(r"((?:\\u[0-9a-fA-F]{4})+|\\.)")


def is_json(text: str) -> bool:
    try:
        json.loads(text, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return False
    return True


def json_html(text: str) -> str:
    lines: list[tuple[int, list[str]]] = [(0, [])]
    depth = 0
    for token in _TOKEN.finditer(text):
        if token[0] in ("]", "}"):
            depth -= 1
            lines.append((depth, []))
        lines[-1][1].append(_shown(token))
        if token[0] in ("[", "{", ","):
            depth += token[0] != ","
            lines.append((depth, []))
    return "".join(f'<div class="in{min(depth, _MAX_INDENT)}">{"".join(line)}</div>' for depth, line in lines)


def _shown(token: re.Match[str]) -> str:
    if not token["string"]:
        return "".join(token[0].split())
    inside = "".join(_string(token["string"][1:-1]))
    return f'<bdi class="key">"{inside}"</bdi>: ' if token["colon"] else f'<bdi dir="ltr">"{inside}"</bdi>'


def _string(written: str) -> Iterator[str]:
    """\\u00e9 is shown as é, and a line breaks after its \\n. Other escapes stay."""
    plain = []
    for at, piece in enumerate(_ESCAPE.split(written)):
        read = json.loads(f'"{piece}"') if at % 2 else piece
        if at % 2 == 0 or (read.isprintable() and not {'"', "\\"} & set(read)):
            plain.append(read)
            continue
        yield linked("".join(plain))
        yield f"<i>{piece}</i>" + ("<br>" if read == "\n" else "")
        plain = []
    yield linked("".join(plain))
