"""CSV that a spreadsheet shows as it is, and never runs."""

import csv
import io
import re
from collections.abc import Iterable

# Without it Excel reads UTF-8 as the local code page.
BOM = "\ufeff"

_SIGNS = "=+\\-@＝＋－＠"
_STARTS_A_FORMULA = re.compile(rf"[\t\r]|\s*[{_SIGNS}]")
# Where the list separator is a semicolon, Excel ignores our quotes and starts a cell after each `;` and line
# end. A list item or a flag there is left alone: without a call, a link or a `=`, it can do nothing.
_LATER_CELL = re.compile(r"(?<=[;\t\n])[^;\t\n]+")
_COULD_RUN = re.compile(rf'[\s"]*(?:[=＝]|[{_SIGNS}].*(?:\w\(|\||!\$?\w))')


def as_text(value: str) -> str:
    """Puts an apostrophe before whatever a spreadsheet would take for a formula."""
    value = _LATER_CELL.sub(lambda cell: f"'{cell[0]}" if _COULD_RUN.match(cell[0]) else cell[0], value)
    return f"'{value}" if _STARTS_A_FORMULA.match(value) else value


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    lines = io.StringIO()
    csv.writer(lines).writerows(
        [as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return lines.getvalue()
