"""Rows from list items and from headings: a title, labelled values under it, and the rest as context."""

from __future__ import annotations

import re

from blocker_client.statefile import fields, tables, values
from blocker_client.statefile.blocks import Block, Node
from blocker_client.statefile.marker import ANY_MARKER, Stamp, action_digest
from blocker_client.statefile.model import Cell, Entry, Queue, Slot, Span
from blocker_client.statefile.source import Source
from blocker_client.statefile.titles import Title, read_title

STAMP = re.compile(rf"(?<!\\)\[inbox:(?P<words>(?:\\.|[^\[\]\\])*+)\]|{ANY_MARKER.pattern}")
_LABEL = re.compile(
    r"(?:^\s*(?:[-*+]\s+)?|\s[·|•]\s+|\s(?=\*\*))"
    r"[*_]{0,2}(?P<label>[^\W\d_][\w ]{0,24}?)\??[*_]{0,2}:(?:[*_]{1,2}(?=\s|$))?(?=\s|$)"
)
LEAD = re.compile(r"^[*_]{0,2}([^\W\d_][\w /()'’-]{0,30}?)[*_]{0,2}:[*_]{0,2}\s+")
_TIME = re.compile(r"^(\W*\d{4}-\d\d-\d\d),?[T ]\d\d?:\d\d(?:[:.+-]\d+)*(?: ?(?:[A-Z]{1,4}|[ap]m)\b)?")
_FENCE = re.compile(r"\s*(?:```|~~~)")


def readings(markdown: str) -> list[Title]:
    """Without a time in front, as it is written, and without a label in front."""
    forms = (_TIME.sub(r"\1", markdown), markdown, LEAD.sub("", markdown))
    return [read_title(form) for form in dict.fromkeys(forms)]


def from_list_item(source: Source, block: Block, record: list[Block], queue: Queue) -> Entry | None:
    """`record` is the other labelled bullets that describe it."""
    last = block.first
    while last < block.title_last and not _starts_field(source, last + 1, block.first):
        last += 1
    span = (source.starts[block.first] + len(block.bullet), source.end_of(last))
    under = [*range(last + 1, block.last + 1), *(index for each in record for index in each.lines)]
    if entry := _entry(source, span, under, queue, in_record=bool(record)):
        entry.marked_done |= "x" in block.box.lower()
    return entry


def from_heading(source: Source, node: Node, queue: Queue) -> Entry | None:
    assert node.heading
    line, offset = source.lines[node.first], source.starts[node.first]
    span = (offset + len(line) - len(line.lstrip("# \t")), offset + len(re.sub(r" #+$", "", line.rstrip())))
    return _entry(source, span, list(range(node.heading.last + 1, node.last + 1)), queue)


def labelled(source: Source, index: int) -> list[fields.Field]:
    """The values on a line such as "- **Impact:** high · **Filed:** 2026-05-10", or "| Impact | high |"."""
    line, offset = source.lines[index], source.starts[index]
    if line.lstrip().startswith("|"):
        cells = tables.split(source, index)
        role = fields.role_of(cells[0].text) if len(cells) == 2 else ""
        return [fields.Field(role, cells[0].text, cells[1])] if role else []
    labels = list(_LABEL.finditer(line))
    if not labels or labels[0].start() > 0:
        return []
    if fields.role_of(labels[0]["label"]) == "check":
        del labels[1:]
    ends = [*(label.start() for label in labels[1:]), len(line.rstrip())]
    found = [
        fields.Field(
            fields.role_of(label["label"]) or "context",
            label["label"],
            Cell(line[label.end() : end].strip(), (offset + label.end(), offset + end)),
        )
        for label, end in zip(labels, ends, strict=True)
    ]
    return found if any(fields.role_of(field.label) for field in found) else []


def _starts_field(source: Source, index: int, first: int) -> bool:
    """Whether a title's next line is a labelled value, and not a stamp's note that was wrapped."""
    before = source.text[source.starts[first] : source.starts[index]]
    return bool(labelled(source, index)) and "[inbox:" not in STAMP.sub("", before)


def _entry(
    source: Source, span: Span, under: list[int], queue: Queue, in_record: bool = False
) -> Entry | None:
    start = span[0]
    written = source.text[start : span[1]].rstrip()
    end = start + len(written)
    stamps = list(STAMP.finditer(written))
    words = [stamp["words"] for stamp in stamps if stamp["words"] is not None]
    stamp = Stamp.parse(" ".join(words[:1] + [stamp[0] for stamp in stamps if stamp["words"] is None]))
    old = [(len(written[: stamp.start()].rstrip()), stamp.end()) for stamp in stamps]
    for a, b in reversed(old):
        written = written[:a] + written[b:]
    entry = Entry(source.line_at(start), Slot((end, end), " "), stamp)
    entry.old_stamps = [(start + a, start + b) for a, b in old]
    entry.cells["action"] = Cell(written, (start, end))
    # A row that has a blocker keeps the reading that it was filed with, or its answer would come off.
    titles, known = readings(written), {*queue.unmarked, stamp.marker and stamp.marker.action}
    title = next((each for each in titles if action_digest(each.action) in known), titles[-in_record])
    found, body = _under(source, under)
    # "### B-7" names nothing; its "Action:" does.
    named = [field for field in found if fields.name_of(field.label) in fields.ACTION_NAMES]
    if named and not title.action:
        title.action, entry.cells["action"] = read_title(named[0].cell.text).action, named[0].cell
        found.remove(named[0])
    entry.action = title.action
    if not title.action or (values.is_placeholder(title.action, alone=True) and not queue.has_filed(entry)):
        return None
    fields.fill(entry, title, found, body, queue)
    return entry


def _under(source: Source, lines: list[int]) -> tuple[list[fields.Field], list[str]]:
    found: list[fields.Field] = []
    body: list[str] = []
    fenced = commented = False
    for index in lines:
        line = source.lines[index]
        fenced ^= bool(_FENCE.match(line))
        hidden = commented or line.lstrip().startswith("<!--")
        commented = hidden and "-->" not in line
        on_line = [] if fenced or hidden else labelled(source, index)
        # A label with nothing after it heads the lines below, which stay together as context.
        if on_line and (on_line[-1].cell.text or on_line[-1].role == "verdict"):
            found += on_line
        elif line.strip() and not hidden and not tables.is_rule(line):
            body.append(STAMP.sub("", line).strip())
    return found, body
