"""Running a graph from outside, and resuming it with people's answers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Unpack

from langgraph.types import Command, Interrupt

from blocker_client.adapters.approvals import Answer, NotApproved, UnsafePause, settle, settle_async
from blocker_client.adapters.calls import Call
from blocker_client.adapters.langgraph.levels import Level, aread_levels, read_levels
from blocker_client.adapters.langgraph.shapes import calls_of, command, is_approved, read_interrupt
from blocker_client.adapters.langgraph.threads import Waiting, waiting_for
from blocker_client.client import Client
from blocker_client.filing import Fields

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig

    from blocker_client.adapters.langgraph.levels import Graph

_MOVED = (
    "The thread changed while it waited, so the approval is not for what would run now. "
    "Call again to ask about the thread as it is."
)


def invoke(
    graph: Graph, input: Any, config: RunnableConfig, *, repeatable: bool = False, **options: Any
) -> Any:
    """`graph.invoke`, resumed with people's answers until it ends. `options` are those of `resume`.

    A thread that is already paused goes on from there and `input` is not used, so a restart is the same call.
    `repeatable` lets a node pause again after a plain `interrupt()` was approved, and so repeat what it did.
    """
    waiting = waiting_for(read_levels(graph, config), None, repeatable=repeatable)
    while True:
        if waiting:
            input = _go_on(graph, config, _Round(waiting, **options))
        result = graph.invoke(input, config, version="v2")
        config = _at_latest(config)
        if not (waiting := waiting_for(read_levels(graph, config), result.interrupts, repeatable=repeatable)):
            return result.value


async def ainvoke(
    graph: Graph, input: Any, config: RunnableConfig, *, repeatable: bool = False, **options: Any
) -> Any:
    """`invoke` for asyncio."""
    waiting = waiting_for(await aread_levels(graph, config), None, repeatable=repeatable)
    while True:
        if waiting:
            input = await _ago_on(graph, config, _Round(waiting, **options))
        result = await graph.ainvoke(input, config, version="v2")
        config = _at_latest(config)
        levels = await aread_levels(graph, config)
        if not (waiting := waiting_for(levels, result.interrupts, repeatable=repeatable)):
            return result.value


def resume_thread(
    graph: Graph, config: RunnableConfig, *, repeatable: bool = False, **options: Any
) -> Command[Any] | None:
    """One round of `invoke`, for a caller that runs the graph itself: the input that resumes the thread."""
    waiting = waiting_for(read_levels(graph, config), (), repeatable=repeatable)
    return _go_on(graph, config, _Round(waiting, **options)) if waiting else None


async def aresume_thread(
    graph: Graph, config: RunnableConfig, *, repeatable: bool = False, **options: Any
) -> Command[Any] | None:
    """`resume_thread` for asyncio."""
    waiting = waiting_for(await aread_levels(graph, config), (), repeatable=repeatable)
    return await _ago_on(graph, config, _Round(waiting, **options)) if waiting else None


def resume(
    interrupts: Sequence[Interrupt],
    *,
    client: Client | None = None,
    timeout: float | None = None,
    resume_with: Callable[[Answer], Any] = is_approved,
    **fields: Unpack[Fields],
) -> Command[Any]:
    """File the interrupts, wait for their answers, and return the command that resumes the graph.

    `resume_with` makes the value that a plain `interrupt()` returns. It is a bool by default, because any
    richer value would make `if interrupt(...)` take a rejection for a yes.
    """
    pauses = [read_interrupt(each, fields, resume_with, {}) for each in interrupts]
    return command(pauses, settle(client or Client(), calls_of(pauses), timeout))


async def aresume(
    interrupts: Sequence[Interrupt],
    *,
    client: Client | None = None,
    timeout: float | None = None,
    resume_with: Callable[[Answer], Any] = is_approved,
    **fields: Unpack[Fields],
) -> Command[Any]:
    """`resume` for asyncio."""
    pauses = [read_interrupt(each, fields, resume_with, {}) for each in interrupts]
    return command(pauses, await settle_async(client or Client(), calls_of(pauses), timeout))


class _Round:
    """All that a thread waits for. It is settled together, because any resume passes every breakpoint."""

    def __init__(
        self,
        waiting: Waiting,
        *,
        client: Client | None = None,
        timeout: float | None = None,
        resume_with: Callable[[Answer], Any] = is_approved,
        **fields: Unpack[Fields],
    ) -> None:
        self.client, self.timeout = client or Client(), timeout
        self._breakpoints = waiting.breakpoints
        self._pauses = [
            read_interrupt(each, fields, resume_with, waiting.tools.get(each.id, {}))
            for each in waiting.interrupts
        ]
        self.calls = [Call(each.id, each.action, fields, shown=each.shown) for each in self._breakpoints]
        self.calls += calls_of(self._pauses)

    def next_input(self, answers: Sequence[Answer], levels: Sequence[Level]) -> Command[Any] | None:
        count = len(self._breakpoints)
        for answer in answers[:count]:
            if not answer:
                raise NotApproved(answer)
        # A resume cannot name the checkpoint that it is meant for without forking the thread.
        now = waiting_for(levels, None, repeatable=True)
        if not now or [each.id for each in now.breakpoints] != [each.id for each in self._breakpoints]:
            raise UnsafePause(_MOVED)
        return command(self._pauses, answers[count:]) if self._pauses else None


def _go_on(graph: Graph, config: RunnableConfig, round: _Round) -> Command[Any] | None:
    answers = settle(round.client, round.calls, round.timeout)
    return round.next_input(answers, read_levels(graph, config))


async def _ago_on(graph: Graph, config: RunnableConfig, round: _Round) -> Command[Any] | None:
    answers = await settle_async(round.client, round.calls, round.timeout)
    return round.next_input(answers, await aread_levels(graph, config))


def _at_latest(config: RunnableConfig) -> RunnableConfig:
    """The config without the checkpoint that the run started from."""
    kept = {name: value for name, value in config.get("configurable", {}).items() if name != "checkpoint_id"}
    return {**config, "configurable": kept}
