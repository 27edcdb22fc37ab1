"""What is surely a request. An invented row is worse than a skipped one, so each test asks for a sign."""

from __future__ import annotations

import re
from collections.abc import Iterator

from blocker_client.statefile import entries, fields, headings, values
from blocker_client.statefile.blocks import Block, Node
from blocker_client.statefile.inline import plain
from blocker_client.statefile.model import Place
from blocker_client.statefile.source import Source
from blocker_client.statefile.titles import read_title

_ORDER = re.compile(
    r"(?:please |re-)?(?:accept|add|agree|allow|answer|apply|approve|arrange|ask|authori[sz]e|book|buy|call"
    r"|cancel|change|check|choose|claim|collect|configure|confirm|connect|contact|copy|create|decide|delete"
    r"|deploy|disable|download|email|enable|file|fill|find|fix|generate|get|give|grant|install|invite|log"
    r"|make|merge|move|obtain|open|order|pay|pick|point|post|print|provide|publish|purchase|push|put|raise"
    r"|record|register|remove|renew|replace|reply|request|reset|restart|restore|return|review|revoke|ring"
    r"|rotate|run|schedule|send|set|share|sign|submit|supply|swap|tell|top|turn|unlock|update|upgrade|upload"
    r"|verify|write) (?!(?:is|are|was|were|has|of)\b)\W*\w|.*\?$"
)
_NEED = re.compile(r"\b(?:need(?:s|ed)?|require[sd]|missing|blocked|waiting|expired|cannot|can['’]t|fails)\b")
_STEP = re.compile(r"(?:go|visit|navigate|click|press|select|paste|(?:log|sign) ?in)\b|open \S*[./]\w|.*:$")
_REMARK = re.compile(
    r"(?:notes?|legend|nb|status|fyi) ?[:—–-]|note that\b|(?:none|all|both) of (?:the above|these|this)\b"
    rf"|(?:{'|'.join(values.LEVELS)}|urgent)(?: ?=| (?:means|is|rows)\b)"
)
_DIARY = re.compile(r"(?:last \w+ed|last (?:update|check|run|sync)|updated|checked|previously|formerly|was):")
_REQUEST = re.compile(
    r"(?!why|when|unblocks|requested$|.* (?:by|on|at|date|taken)$)"
    r"(?:\w+ )?(?:need|requir|ask|request|action|question|unblock)(?:e?[sd])?\b"
)


def place_under(name: str, outer: Place) -> Place:
    if outer == "aside" or (headings.is_aside(name) and not _ORDER.match(name)):
        return "aside"
    return "queue" if headings.is_queue_group(name) else outer if headings.is_group(name) else "unknown"


def are_tasks(items: list[Block]) -> bool:
    """No list of verbs is whole, so half of a list speaks for the rest."""
    signs = [bool(item.box or _ORDER.match(_said(item))) for item in items if not read_title(item.title).done]
    return any(signs) and 2 * sum(signs) >= len(signs)


def says_none(block: Block) -> bool:
    return values.is_placeholder(plain(block.title or block.text))


def is_remark(item: Block) -> bool:
    """It explains the rows beside it, as "HIGH = this week" does, or starts like an all-clear."""
    return bool(_REMARK.match(headings.words(item.title))) or is_diary(item) or says_none(item)


def is_diary(item: Block) -> bool:
    """A line such as "Last checked: 09:00" changes in every loop, and is never a row in other words."""
    return bool(_DIARY.match(headings.words(item.title)))


def is_row(source: Source, node: Node, *, in_queue: bool, has_table: bool) -> bool:
    """Whether a subheading is one request ("Renew the certificate"), rather than a group or a note."""
    name, title = headings.words(node.title), read_title(node.title)
    lines = [index for block in node.body if block.kind != "code" for index in block.lines]
    # Labels on nested lines belong to the list items above them, not to the heading.
    outer = [index for index in lines if not source.lines[index].startswith((" ", "\t", "|"))]
    labels = {fields.name_of(field.label) for index in outer for field in entries.labelled(source, index)}
    if _ORDER.match(name) or title.done or labels - {"note", "notes", "link"}:
        return True
    items = [block for block in node.body if block.kind == "item"]
    prose = [block for block in node.body if block.kind in ("text", "code") and block.text[:1] != "|"]
    if has_table or any(item.box for item in items) or any(map(says_none, prose[:1])):
        return False
    has_steps = any(_STEP.match(_said(item)) for item in items)
    if title.numbered:
        return bool(prose) or has_steps or not are_tasks(items)
    # Any heading may stand over prose in a file's title. In a section made for the queue, it is a row.
    describes = (prose and not are_tasks(items)) or has_steps
    return bool(describes and not node.children and (in_queue or _NEED.search(name)))


def records(items: list[Block]) -> Iterator[list[Block]]:
    """The items, with labelled bullets that describe one thing (Task, Blocker, Status) put together."""
    runs: list[dict[str, Block]] = []
    for item in items:
        name = _label(item)
        asks_again = runs and _REQUEST.match(name) and any(map(_REQUEST.match, runs[-1]))
        if not name or not runs or asks_again or runs[-1].keys() & {name, ""}:
            runs.append({})
        runs[-1][name] = item
    for run in runs:
        known = {name for name, item in run.items() if fields.role_of(name) or asking([item])}
        describes = any(not _REQUEST.match(name) for name in known - {"blocker", "done", "urgent", "note"})
        yield from [list(run.values())] if describes and len(known) > 1 else ([item] for item in run.values())


def asking(items: list[Block]) -> Block | None:
    """The labelled bullet that best says what is wanted."""
    labels = (_REQUEST.pattern, "block", "issue|task")
    return next((item for label in labels for item in items if re.match(label, _label(item))), None)


def _label(item: Block) -> str:
    return lead[1].casefold() if not item.box and (lead := entries.LEAD.match(item.title)) else ""


def _said(item: Block) -> str:
    return headings.words(read_title(entries.STAMP.sub("", item.title)).action)
