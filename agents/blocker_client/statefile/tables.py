"""Rows from tables, ragged ones too.

Cells are split here rather than by the Markdown parser, which gives no positions, ends a table at a blank
line, and drops surplus cells without a word.
"""

from __future__ import annotations

import re
from itertools import pairwise

from blocker_client.statefile import fields, values
from blocker_client.statefile.inline import plain
from blocker_client.statefile.marker import ANY_MARKER, Stamp
from blocker_client.statefile.model import Cell, Entry, Place, Queue, Slot, Table
from blocker_client.statefile.source import Source
from blocker_client.statefile.titles import read_title

NO_ACTION_COLUMN = (
    "the table has no action column. Name one Action, Task, Item, Blocker, What or Description."
)
_PIPE = re.compile(r"(?<!\\)\|")
_CODE = re.compile(r"(?<![\\`])(`{1,3})(?!`).{1,1000}?(?<!`)\1(?!`)")
_RULE = re.compile(r"[\s|:]*[-—–=][-—–=\s|:+]*")
_STAMP = re.compile(r"(?:inbox )?#\d+ (?:open|answered|returned|closed)\b|not (?:filed|sent)\b")
_IDENTIFIER = re.compile(r"#?[A-Za-z]{0,8}-?\d+\.?")
_WAITS_FOR = re.compile(r"(?:blocked|waiting|waits) (?:on|by|for)|need(?:s|ed)|requires")
_VAGUE = re.compile("description|summary|title|item|what|issue")
_NOT_THE_ACTION = {"id", "no", "number", "status", "owner", "date", "type", "by", "taken", "link"}


def is_rule(line: str) -> bool:
    return "|" in line and bool(_RULE.fullmatch(line))


def split(source: Source, index: int, *, at_least: int | None = None) -> list[Cell]:
    """A line's cells, padding included. A pipe in backticks is text if `at_least` cells are left."""
    line, offset = source.lines[index], source.starts[index]
    start, end = len(line) - len(line.lstrip()), len(line.rstrip())
    pipes = [pipe.start() for pipe in _PIPE.finditer(line)]
    edges = sorted({*pipes, *([] if start in pipes else [start - 1]), *([] if end - 1 in pipes else [end])})
    if at_least is not None and "`" in line:
        stamp = next((a for a, b in pairwise(edges) if _is_stamp(line[a + 1 : b])), end)
        code = [found.span() for found in _CODE.finditer(line, 0, stamp)]
        outside = [edge for edge in edges if not any(a < edge < b for a, b in code)]
        if len(outside) - (stamp != end) > at_least:
            edges = outside
    return [_cell(source, offset + a + 1, offset + b) for a, b in pairwise(edges)]


def action_column(labels: list[str], rows: list[list[Cell]]) -> int | None:
    names = [fields.name_of(label) for label in labels]
    exact = [i for want in fields.ACTION_NAMES for i, name in enumerate(names) if name in (want, f"{want}s")]
    within = [
        i
        for want in fields.ACTION_NAMES
        for i, name in enumerate(names)
        if {want, f"{want}s"} & set(name.split())
        and not _NOT_THE_ACTION & set(name.split())
        and not fields.role_of(name)
    ]
    # "Action needed" is a likelier action than "Issue", and a less likely one than "Task".
    ranked = [i for i in exact if names[i].removesuffix("s") in fields.USUAL_ACTION_NAMES] + within + exact
    ranked += [i for i, name in enumerate(names) if _WAITS_FOR.match(name)]
    for index in ranked:
        texts = [plain(row[index].text) for row in rows[:20] if index < len(row)]
        if not texts or not all(_IDENTIFIER.fullmatch(text) for text in texts):
            return index
    return ranked[0] if ranked else None


def lists_requests(source: Source, lines: list[int], place: Place) -> bool:
    """Item or Description may head any table, such as a legend. Action or Task heads one of requests."""
    names = [fields.name_of(cell.text) for cell in split(source, lines[0])]
    if place == "aside" or (column := action_column(names, [])) is None:
        return False
    roles = [fields.role_of(name) for name in names if name != fields.STAMP_COLUMN.lower()]
    is_legend = roles in (["impact", "context"], ["status", "context"])
    is_kept_up = place == "queue" or bool({"status", "impact", "filed"} & set(roles))
    return not _VAGUE.fullmatch(names[column]) or (is_kept_up and not is_legend)


def read_table(source: Source, lines: list[int], queue: Queue) -> tuple[Table | None, list[Entry]]:
    """The table on these lines, of which the first is its header. None if it has no action column."""
    labels = [cell.text for cell in split(source, lines[0])]
    ruled = len(lines) > 1 and is_rule(source.lines[lines[1]])
    body = lines[1 + ruled :]
    action = action_column(labels, [split(source, index) for index in body[:20]])
    if action is None:
        return None, []
    roles = [fields.role_of(label) for label in labels]
    roles[action] = "action"
    header = source.lines[lines[0]].strip()
    table = Table(roles, outer_pipes=header.startswith("|"), end=source.end_of(lines[-1]))
    if "stamp" not in roles:
        table.widen = [_slot(source, split(source, index), len(roles)) for index in lines[: 1 + ruled]]
    rows = (_row(source, i, table, labels, queue) for i in body if source.lines[i].strip() != header)
    return table, list(filter(None, rows))


def _row(source: Source, index: int, table: Table, labels: list[str], queue: Queue) -> Entry | None:
    roles, line = table.roles, index + 1
    action = roles.index("action")
    column = roles.index("stamp") if "stamp" in roles else len(roles)
    cells = split(source, index, at_least=len(roles) - ("stamp" in roles))
    found = next((i for i in range(len(cells)) if i != action and _is_stamp(cells[i].text)), None)
    # Words after a row's closing pipe are a remark on it, and say nothing of a pipe within.
    has_remark = table.outer_pipes and found is None and not source.lines[index].rstrip().endswith("|")
    if surplus := _surplus(cells[:-1] if has_remark else cells, roles, column, found):
        whole = _cell(source, cells[action].span[0], cells[action + surplus].span[1])
        cells[action : action + surplus + 1] = [whole]
        found = None if found is None else found - surplus
        queue.warn(line, 'the row has too many cells, so a "|" is read as part of the action; write "\\|".')
    if found is None and "stamp" in roles and column < len(cells):
        found = column
    if found is None:
        slot, stamp = _slot(source, cells, column), Stamp()
    else:
        slot, stamp = _filling(source, cells[found]), Stamp.parse(cells[found].text)
    own = [
        fields.Field(role, label, cell)
        for position, (role, label, cell) in enumerate(zip(roles, labels, cells, strict=False))
        if position not in (found, action)
    ]
    title = read_title(cells[action].text if action < len(cells) else "", in_table=True)
    if not title.action or (values.is_all_clear(title.action) and stamp.number is None):
        said = [field for field in own if field.role != "number" and not values.is_blank(field.cell.text)]
        if values.is_blank(title.action) and not all(values.is_placeholder(plain(f.cell.text)) for f in said):
            queue.warn(line, "skipped a row with no action.")
        elif values.is_placeholder(title.action, alone=True) and stamp.number is None:
            table.placeholder = source.span(index, index)
        return None
    entry = Entry(line, slot, stamp, table=table, cells={"action": cells[action]})
    for position in range(len(roles), len(cells)):
        if position != found and not values.is_blank(text := plain(cells[position].text)):
            if values.claims_verdict(text):
                own.append(fields.Field("verdict", "", cells[position]))
            elif values.says_done(text):
                own.append(fields.Field("done", "", cells[position]))
            else:
                queue.warn(line, f'skipped "{text[:40]}", which stands under no column.')
    fields.fill(entry, title, own, [], queue)
    return entry


def _surplus(cells: list[Cell], roles: list[str], column: int, stamp: int | None) -> int:
    """How many cells after the action are really part of it, cut off by a pipe that was not escaped."""
    action = roles.index("action")
    filled = max((i + 1 for i, cell in enumerate(cells) if cell.text), default=0)
    extra = stamp - column if stamp is not None else filled - len(roles) + (roles[-1] == "stamp")
    if extra <= 0 or column < action:
        return 0

    def sense(shift: int) -> int:
        after = zip(roles[action + 1 :], cells[action + 1 + shift :], strict=False)
        return sum(_fits(role, plain(cell.text)) for role, cell in after)

    if sense(extra) != sense(0):
        return extra if sense(extra) > sense(0) else 0
    # In doubt, a person had better see too much of an action than half of it.
    return extra if sense(0) == 0 and (stamp is not None or filled > len(roles)) else 0


def _fits(role: str, text: str) -> bool:
    if role == "status":
        return values.says_done(text) or bool(re.search(r"open|pending|waiting|\[ \]", text, re.IGNORECASE))
    return bool(values.impact(text) if role == "impact" else role == "filed" and re.search(r"\d{4}", text))


def _is_stamp(text: str) -> bool:
    return bool(ANY_MARKER.search(text) or _STAMP.match(text.strip()))


def _cell(source: Source, start: int, end: int) -> Cell:
    return Cell(source.text[start:end].strip().replace("\\|", "|"), (start, end))


def _filling(source: Source, cell: Cell) -> Slot:
    start, end = cell.span
    return Slot(cell.span, " " * (source.text[start - 1] == "|"), " " * source.text.startswith("|", end))


def _slot(source: Source, cells: list[Cell], column: int) -> Slot:
    """Where a cell that the line does not have yet would go."""
    end = cells[min(column, len(cells)) - 1].span[1]
    padding = " |" * max(0, column - len(cells))
    if source.text.startswith("|", end):
        return Slot((end + 1, end + 1), f"{padding} ", " |")
    return Slot((end, end), f"{padding} | ")
