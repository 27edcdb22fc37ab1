"""Finds the queue in a state file and reads it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from blocker_client.statefile import headings
from blocker_client.statefile.blocks import CONFLICT, Block, Node, outline
from blocker_client.statefile.inline import plain
from blocker_client.statefile.marker import markers_in
from blocker_client.statefile.model import Queue, Section, StateFileError
from blocker_client.statefile.sections import LABEL, SectionReader
from blocker_client.statefile.source import Source

NO_QUEUE = (
    'the file has no queue section. Add a heading such as "## Pending Human Actions" above the rows, '
    "outside any code fence or comment."
)
EMPTY = 'the file is empty, which withdraws nothing. If nothing is needed any more, write "None".'


def read_queue(source: Source, file_name: str, queue: Queue | None = None) -> Queue:
    """The queue, with no sections if the file has none. StateFileError if it cannot be trusted."""
    queue = queue or Queue()
    if source.encoding == "cp1252":
        queue.warnings.append("the file is not UTF-8, so it is read and written as Windows-1252.")
    root = outline(source)
    if is_whole := headings.is_queue_file(file_name):
        # An emptied file is not the section that it was, so it withdraws nothing.
        found = [("whole file" if source.text.strip() else "empty file", _under_title(root))]
        queue.warnings += [] if source.text.strip() else [EMPTY]
    else:
        found = list(_headed(root))
        if all(headings.is_loose(name) for name, _ in found):
            taken = {index for _, node in found for index in range(node.first, node.last + 1)}
            found += [(name, node) for name, node in _labelled(root) if node.first not in taken]
        if not all(headings.is_loose(name) for name, _ in found):
            found = list(_without_loose(source, found))
    names = [name for name, _ in found]
    for index, (name, node) in enumerate(found):
        _refuse_damage(source, root, node)
        # When one of two namesakes vanishes, the other must not be taken for it.
        section = Section(f"{name} {names[: index + 1].count(name)} of {names.count(name)}")
        where = "at the top of the file" if is_whole else f'straight under "{plain(node.title)}"'
        SectionReader(source, queue, section).read(node, where)
        queue.sections.append(section)
    problems = [section.problem for section in queue.sections if section.problem]
    readable = [section for section in queue.sections if not section.problem]
    if problems and not any(section.entries or headings.is_for_people(section.name) for section in readable):
        raise StateFileError(problems[0])
    queue.warnings += problems
    return queue


def _under_title(root: Node) -> Node:
    """The whole file, with a lone top heading taken as its title."""
    if len(root.children) == 1 and root.children[0].level == 1:
        title = root.children[0]
        return Node(title.heading, root.body + title.body, title.children)
    return root


def _without_loose(source: Source, found: Iterable[tuple[str, Node]]) -> Iterator[tuple[str, Node]]:
    """Beside a real queue, a loosely named section is one only if rows were filed from it."""
    for name, node in found:
        is_queue = not headings.is_loose(name) or markers_in(source.between(node.first, node.last))
        yield from [(name, node)] if is_queue else _without_loose(source, _headed(node))


def _headed(parent: Node) -> Iterator[tuple[str, Node]]:
    for node in parent.children:
        words = headings.words(node.title)
        if name := headings.queue_name(words):
            yield name, node
        elif not headings.is_resolved(words):
            yield from _headed(node)


def _labelled(parent: Node) -> Iterator[tuple[str, Node]]:
    """Queues under a line such as "**Needs human:**", in a file that has no heading for one."""
    current: Node | None = None
    found = []
    for block in parent.body:
        label, _, rest = block.text.partition("\n")
        if block.kind == "rule":
            current = None
        elif block.kind == "text" and LABEL.fullmatch(label):
            current = None
            if name := headings.queue_name(headings.words(label)):
                below = [replace(block, first=block.first + 1, text=rest)] if rest else []
                current = Node(Block("heading", block.first, block.first, label), below)
                found.append((name, current))
        elif current:
            current.body.append(block)
    yield from found
    for child in parent.children:
        if not headings.is_resolved(headings.words(child.title)):
            yield from _labelled(child)


def _every_block(node: Node) -> Iterator[Block]:
    yield from node.body
    for child in node.children:
        yield from _every_block(child)


def _refuse_damage(source: Source, root: Node, node: Node) -> None:
    """A conflict or an unclosed fence hides rows, and hidden rows would be taken for deleted ones."""
    for block in _every_block(node):
        if block.unclosed:
            what = "code fence" if block.kind == "code" else "comment"
            raise StateFileError(f"line {block.first + 1}: a {what} in the queue is never closed.")
    fences = [block for block in _every_block(root) if block.kind == "code"]
    # Conflict markers are in no block, so one that ends the section stands just past its last line.
    lines = source.lines
    end = next((i for i in range(node.last + 1, len(lines)) if lines[i].strip()), node.last)
    opened = None
    for index, line in enumerate(lines):
        if not CONFLICT.match(line) or any(fence.first < index < fence.last for fence in fences):
            continue
        start = index if opened is None else opened
        if start <= end and index >= node.first:
            raise StateFileError(
                f"line {start + 1}: the queue has an unresolved merge conflict. Resolve it, then sync again."
            )
        opened = index if line.startswith("<") else None
