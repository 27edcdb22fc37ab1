"""What a paused thread waits for, and whether it can be resumed safely."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from langchain_core.tools import BaseTool
from langgraph.types import Interrupt

from blocker_client.adapters.approvals import UnsafePause
from blocker_client.adapters.langgraph.asking import (
    PAUSED_AFTER_ASK,
    PAUSED_AGAIN,
    is_ask,
    is_reply,
    was_used,
)
from blocker_client.adapters.langgraph.breakpoints import Breakpoint, find_breakpoint
from blocker_client.adapters.langgraph.levels import Level
from blocker_client.adapters.langgraph.shapes import may_have_approved
from blocker_client.adapters.langgraph.tool_nodes import SHARED_NODE, tool_calls, tools_of

_HIDDEN = (
    "The graph stopped at a breakpoint that it does not declare, so a person cannot be shown what would run "
    "next. Set breakpoints in `compile`, on the graph or on a subgraph that is one of its nodes. In a graph "
    "that a tool calls, use `ask`."
)


@dataclass(frozen=True)
class Waiting:
    """All are empty for a node that failed after its answer, and only needs to be run again."""

    interrupts: list[Interrupt]
    breakpoints: list[Breakpoint]
    #: For each interrupt in a graph with a `ToolNode`, that graph's tools by name.
    tools: Mapping[str, Mapping[str, BaseTool]]


def waiting_for(
    levels: Sequence[Level], raised: Sequence[Interrupt] | None, *, repeatable: bool
) -> Waiting | None:
    """None if the thread is not paused. `raised` holds the interrupts of a run that has just returned."""
    saved = [pause for task in levels[0].unfinished for pause in task.interrupts]
    interrupts = {pause.id: pause for pause in raised or saved}
    breakpoints = [found for level in levels if (found := find_breakpoint(level))]
    if raised is not None and not all(each.declared for each in breakpoints):
        raise UnsafePause(_HIDDEN)
    if not interrupts and not any(each.declared for each in breakpoints):
        return None
    for answered in {pause_id for level in levels for pause_id in _answered(level)}:
        interrupts.pop(answered, None)
    for level in levels:
        _refuse_shared_nodes(level)
        _refuse_second_pauses(level, interrupts, repeatable=repeatable)
    tools = {
        pause.id: tools_of(level.graph)
        for level in levels
        for task in level.unfinished
        for pause in task.interrupts
    }
    return Waiting([*interrupts.values()], breakpoints, tools)


def _answered(level: Level) -> list[str]:
    """A task that fails after an `ask` still lists it. A second reply would go to its next question."""
    replies = level.writes("__resume__")
    return [
        pause.id
        for task_id, pauses in level.writes("__interrupt__").items()
        for pause in pauses
        if is_ask(pause)
        if pause.value.get("task") == task_id and len(replies.get(task_id, ())) > pause.value["place"]
    ]


def _refuse_shared_nodes(level: Level) -> None:
    for task in level.unfinished:
        tool_node = level.tool_node(task)
        if task.interrupts and tool_node and (count := len(tool_calls(tool_node, level.input(task)))) > 1:
            raise UnsafePause(SHARED_NODE.format(node=task.name, count=count))


def _refuse_second_pauses(level: Level, interrupts: Mapping[str, Interrupt], *, repeatable: bool) -> None:
    replies = level.writes("__resume__")
    for task_id, pauses in level.writes("__interrupt__").items():
        if level.has_finished(task_id) or not any(pause.id in interrupts for pause in pauses):
            continue
        earlier = replies.get(task_id, [])
        if any(is_ask(pause) and "place" not in pause.value for pause in pauses):
            # Version 0.1 left its replies unmarked. `ask` judges those when it sees how they are read.
            earlier = [reply for reply in earlier if not is_reply(reply)]
        if any(map(was_used, earlier)):
            raise UnsafePause(PAUSED_AFTER_ASK)
        if not repeatable and may_have_approved(earlier):
            raise UnsafePause(PAUSED_AGAIN.format(where="`invoke`"))
