"""A thread's saved state: one level for the graph, and one for each subgraph that it is in the middle of."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.types import PregelTask, StateSnapshot

from blocker_client.adapters.langgraph.tool_nodes import find_tool_node

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig
    from langgraph.prebuilt import ToolNode
    from langgraph.pregel import Pregel

    Graph = Pregel[Any, Any, Any, Any]

_NO_OUTPUT = ("__interrupt__", "__resume__", "__error__")


@dataclass(frozen=True)
class Level:
    #: None for a subgraph of a remote graph, which has no `saved` either.
    graph: Graph | None
    snapshot: StateSnapshot
    saved: CheckpointTuple | None

    @property
    def unfinished(self) -> list[PregelTask]:
        if self.saved:  # older versions of LangGraph show a result for a task that was only resumed
            return [task for task in self.snapshot.tasks if not self.has_finished(task.id)]
        return [task for task in self.snapshot.tasks if not task.result]

    def has_finished(self, task_id: str) -> bool:
        return any(each == task_id and channel not in _NO_OUTPUT for each, channel, _ in self._pending_writes)

    def node(self, task: PregelTask) -> object:
        return getattr(self.graph, "nodes", {}).get(task.name)

    def tool_node(self, task: PregelTask) -> ToolNode | None:
        return find_tool_node(self.node(task))

    def input(self, task: PregelTask) -> Any:
        """What a `Send` gave the task, or else the state."""
        if self.saved and task.path[0] == "__pregel_push":
            return self.saved.checkpoint["channel_values"]["__pregel_tasks"][task.path[1]].arg
        return self.snapshot.values

    def writes(self, channel: str) -> dict[str, list[Any]]:
        """What each task has saved in this step, by the task's id."""
        return {
            task_id: list(value) if isinstance(value, list | tuple) else [value]
            for task_id, name, value in self._pending_writes
            if name == channel
        }

    @property
    def _pending_writes(self) -> list[tuple[str, str, Any]]:
        return (self.saved.pending_writes or []) if self.saved else []


def read_levels(graph: Graph, config: RunnableConfig) -> list[Level]:
    saver, levels = _saver(graph, config), []
    unread: list[tuple[Graph | None, Any]] = [(graph, graph.get_state(config, subgraphs=True))]
    while unread:
        each, snapshot = unread.pop(0)
        saved = saver.get_tuple(snapshot.config) if saver and snapshot.tasks else None
        levels.append(Level(each, snapshot, saved))
        unread += _below(levels[-1])
    return levels


async def aread_levels(graph: Graph, config: RunnableConfig) -> list[Level]:
    saver, levels = _saver(graph, config), []
    unread: list[tuple[Graph | None, Any]] = [(graph, await graph.aget_state(config, subgraphs=True))]
    while unread:
        each, snapshot = unread.pop(0)
        saved = await saver.aget_tuple(snapshot.config) if saver and snapshot.tasks else None
        levels.append(Level(each, snapshot, saved))
        unread += _below(levels[-1])
    return levels


def subgraph(graph: Graph | None, task: PregelTask) -> Graph | None:
    found = getattr(getattr(graph, "nodes", {}).get(task.name), "subgraphs", None)
    return found[0] if found else None


def is_in_subgraph(task: PregelTask) -> bool:
    return isinstance(task.state, StateSnapshot) and bool(task.state.tasks)


def _below(level: Level) -> list[tuple[Graph | None, Any]]:
    return [(subgraph(level.graph, task), task.state) for task in level.unfinished if is_in_subgraph(task)]


def _saver(graph: Graph, config: RunnableConfig) -> BaseCheckpointSaver[Any] | None:
    saver = config.get("configurable", {}).get("__pregel_checkpointer", getattr(graph, "checkpointer", None))
    return saver if isinstance(saver, BaseCheckpointSaver) else None
