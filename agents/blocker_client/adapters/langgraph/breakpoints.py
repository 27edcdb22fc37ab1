"""`interrupt_before` and `interrupt_after`, which pause a graph without an interrupt to show for it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, is_dataclass
from typing import Any

from langchain_core.messages import BaseMessage
from langgraph.types import PregelTask, StateSnapshot
from pydantic import BaseModel

from blocker_client.adapters.calls import Shown, as_body, as_text, show_if_long
from blocker_client.adapters.langgraph.levels import Level, is_in_subgraph, subgraph
from blocker_client.adapters.langgraph.tool_nodes import tool_calls
from blocker_client.state import digest

_GO_ON = "Let the graph go on and run "
_INPUT_LEFT_OUT = "NOT SHOWN: it is too large for a row"


@dataclass(frozen=True)
class Breakpoint:
    """Tasks that would run as soon as the graph is resumed, with no question of their own."""

    id: str
    action: str
    shown: Shown | None
    #: False if the graph names no breakpoint here: it was killed, or stopped in a graph that it cannot see.
    declared: bool


def find_breakpoint(level: Level) -> Breakpoint | None:
    tasks = [task for task in level.unfinished if not task.interrupts and not is_in_subgraph(task)]
    if len(tasks) < len(level.snapshot.tasks):
        # The step has begun. A task that failed, or was served from the cache, saved no output and still ran.
        tasks = [
            task for task in tasks if not (task.error or getattr(level.node(task), "cache_policy", None))
        ]
    if not tasks:
        return None
    # A task's id is made from its checkpoint's, so each pass through a loop is a new question.
    ids = [task.id for task in tasks]
    ids += [task.state.created_at or "" for task in tasks if isinstance(task.state, StateSnapshot)]
    action = _GO_ON + "; and ".join(_describe(level, task) for task in tasks)
    steps = [_step(level, task) for task in tasks]
    names = [each["name"] for step in steps for each in step.get("calls", ())]
    headline = _GO_ON + ", ".join(dict.fromkeys(f"`{task.name}`" for task in tasks))
    headline += f", calling {', '.join(names)}" if names else ""
    shown = show_if_long(action, headline, steps)
    if shown and shown.is_too_large:
        # A long conversation must not stop the graph for good. Tool calls are never left out.
        steps = [step | {"input": _INPUT_LEFT_OUT} if "input" in step else step for step in steps]
        shown = show_if_long(action, headline, steps)
    elif names and not shown:
        shown = Shown(action, as_body(steps))
    return Breakpoint(f"step-{digest(*ids)}", action, shown, _is_declared(level, tasks))


def _is_declared(level: Level, tasks: list[PregelTask]) -> bool:
    # A subgraph that stops after its last node has no task left to show it.
    if any(getattr(subgraph(level.graph, task), "interrupt_after_nodes", ()) for task in tasks):
        return True
    if len(tasks) < len(level.snapshot.tasks):  # the step has begun, so it is past its breakpoint
        return False
    before = getattr(level.graph, "interrupt_before_nodes", ())
    after = getattr(level.graph, "interrupt_after_nodes", ())
    return bool(after) or before == "*" or any(task.name in before for task in tasks)


def _describe(level: Level, task: PregelTask) -> str:
    input, tool_node = level.input(task), level.tool_node(task)
    calls = ", ".join(f"{call['name']} with {as_text(call['args'])}" for call in tool_calls(tool_node, input))
    if calls and tool_node:
        return f"`{task.name}`, which calls {calls}"
    proposed = f" (the model calls {calls})" if calls else ""
    return f"`{task.name}`{proposed} with {as_text(_plain(input))}"


def _step(level: Level, task: PregelTask) -> dict[str, Any]:
    """What `_describe` says, for a body."""
    input, tool_node = level.input(task), level.tool_node(task)
    calls = [{"name": call["name"], "args": call["args"]} for call in tool_calls(tool_node, input)]
    step = {"node": task.name, "calls": calls} if calls else {"node": task.name}
    return step if calls and tool_node else {**step, "input": _plain(input)}


def _plain(value: Any) -> Any:
    """The value as JSON that reads well, and the same in every process."""
    if isinstance(value, BaseMessage):
        calls = getattr(value, "tool_calls", None)
        return _plain({value.type: value.content, **({"tool_calls": calls} if calls else {})})
    if isinstance(value, BaseModel):
        return _plain(dict(value))
    if is_dataclass(value) and hasattr(value, "__dict__"):
        return _plain(vars(value))
    if isinstance(value, Mapping):
        return {str(name): _plain(each) for name, each in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(_plain, value), key=as_text)
    return [*map(_plain, value)] if isinstance(value, list | tuple) else value
