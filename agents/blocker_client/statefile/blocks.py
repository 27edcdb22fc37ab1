"""A file's top-level Markdown blocks, as a tree of headings."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from blocker_client.statefile import values
from blocker_client.statefile.inline import plain
from blocker_client.statefile.source import Source

Kind = Literal["heading", "item", "text", "code", "comment", "rule"]

CONFLICT = re.compile(r"<{7}(?: |$)|>{7}(?: |$)")
_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
_WRAPPER = re.compile(r"\s*(?:</?(?:details|div|section|p|br|a)\b[^<>]*>\s*)+", re.IGNORECASE)
_SUMMARY = re.compile(r"\s*(?:<details[^<>]*>\s*)?<summary>(.*)</summary>\s*", re.IGNORECASE)
_ITEM = re.compile(r"(\s*(?:[-*+•]|\d{1,9}[.)])\s*(\[[ xX]?\](?!\()\s*)?)(.*)")
_KINDS: dict[str, Kind] = {"heading_open": "heading", "fence": "code", "hr": "rule"}


@dataclass
class Block:
    kind: Kind
    first: int
    last: int
    """Indexes of its first line and of its last that is not blank."""
    text: str = ""
    level: int = 0
    title_last: int = 0
    """In a list item, the last line of its first paragraph."""
    bullet: str = ""
    box: str = ""
    title: str = ""
    """What follows the bullet and the box on its first line."""
    unclosed: bool = False

    @property
    def lines(self) -> range:
        return range(self.first, self.last + 1)


@dataclass
class Node:
    """A heading with what stands under it. The file itself is the node with no heading."""

    heading: Block | None
    body: list[Block] = field(default_factory=list)
    children: list[Node] = field(default_factory=list)

    @property
    def title(self) -> str:
        return self.heading.text if self.heading else ""

    @property
    def level(self) -> int:
        return self.heading.level if self.heading else 0

    @property
    def first(self) -> int:
        return self.heading.first if self.heading else 0

    @property
    def own_last(self) -> int:
        """The last line before any subheading, not counting a closing rule."""
        content = [block for block in (self.heading, *self.body) if block and block.kind != "rule"]
        return content[-1].last if content else 0

    @property
    def last(self) -> int:
        return self.children[-1].last if self.children else self.own_last


def outline(source: Source) -> Node:
    path = [Node(None)]
    for block in _blocks(source):
        if block.kind != "heading":
            path[-1].body.append(block)
            continue
        while path[-1].level >= block.level:
            path.pop()
        path[-1].children.append(node := Node(block))
        path.append(node)
    return path[0]


def _blocks(source: Source) -> list[Block]:
    lines = _mended(source.lines)
    tokens = _PARSER.parse("\n".join(lines))
    blocks = []
    for index, token in enumerate(tokens):
        is_item = token.type == "list_item_open" and token.level == 1
        if not token.map or not (is_item or token.level == 0) or token.type.endswith("list_open"):
            continue
        first, last = token.map[0], token.map[1] - 1
        while last > first and not lines[last].strip():
            last -= 1
        block = Block("item" if is_item else _KINDS.get(token.type, "text"), first, last)
        block.text = "\n".join(lines[first : last + 1])
        if is_item and (item := _ITEM.match(source.lines[first])):
            block.bullet, block.box, block.title = item.groups("")
        _refine(block, token, tokens[index + 1 : index + 2])
        blocks.append(block)
    return blocks


def _refine(block: Block, token: Token, following: list[Token]) -> None:
    if block.kind == "item":
        inner = following[0]
        block.title_last = inner.map[1] - 1 if inner.type == "paragraph_open" and inner.map else block.first
    elif block.kind == "heading":
        content = following[0].content
        # A rule typed straight under a sentence or a row makes a heading of it, which nobody meant.
        underlined = block.last > block.first
        if underlined and (re.search(r"[\n|]|\.$", content) or values.is_placeholder(plain(content))):
            block.kind, block.last, block.text = "text", block.last - 1, content
        else:
            block.level, block.text = int(token.tag[1]), content
    elif block.kind == "code":
        block.unclosed = block.last == block.first or not block.text.rstrip().endswith(token.markup)
    elif token.type == "html_block" and block.text.lstrip().startswith("<!--"):
        block.unclosed = "-->" not in block.text
        if block.unclosed or block.text.rstrip().endswith("-->"):
            block.kind = "comment"


def _mended(original: list[str]) -> list[str]:
    """The lines as their writer meant them, one for one, for the parser's eyes only."""
    lines = list(original)
    if lines[0].rstrip() == "---" and re.match(r"[\w-]+:", "".join(lines[1:2])):
        end = next((i for i in range(1, len(lines)) if lines[i].rstrip() in ("---", "...")), -1)
        lines[: end + 1] = [""] * (end + 1)
    in_conflict = False
    for index, line in enumerate(lines):
        if CONFLICT.match(line):
            in_conflict, lines[index] = line.startswith("<"), ""
        elif (in_conflict and line.rstrip() == "=======") or _WRAPPER.fullmatch(line):
            lines[index] = ""
        elif summary := _SUMMARY.fullmatch(line):
            lines[index] = f"**{plain(summary[1])}**"
        else:
            line = re.sub(r"^(#{2,6})(?=[^\W\d])", r"\1 ", line)
            lines[index] = re.sub(r"^( *)(?:•(?= )|-(?=\[[ xX]\]))", r"\1- ", line)
    return lines
