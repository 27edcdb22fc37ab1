"""The diagnosis of one project's agents: which are root causes, and whom they hold up."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from inbox.fleet.rules import graphs
from inbox.fleet.rules.heartbeats import BEATS_TO_STALL


class State(StrEnum):
    """Worst first. The first four are root causes."""

    SILENT = "silent"
    STALLED = "stalled"
    DEADLOCKED = "deadlocked"
    BLOCKED = "blocked"
    DEGRADED = "degraded"
    WAITING = "waiting"
    WORKING = "working"
    FINISHED = "finished"


@dataclass(frozen=True)
class Member:
    """One copy of an agent, as of its last beat."""

    name: str
    silent: bool = False
    finished: bool = False
    has_marker: bool = False
    like_beats: int = 1  # in a row, with the same marker and the same wait
    waits_on: tuple[str, ...] = ()
    blocked_by: int | None = None  # a row of its own that is open now


@dataclass(frozen=True)
class Fault:
    """A root cause. Only a deadlock has more than one root."""

    cause: State
    roots: tuple[str, ...]
    blocked_by: int | None = None


# A member's name, or a group of them. A group is a node of its own, so that a thousand copies that wait on
# a thousand others make two thousand edges and not a million.
_Node = str | tuple[str]


def normal_name(name: str) -> str:
    """As with agents' own names, case does not count before the slash."""
    agent, slash, instance = name.partition("/")
    return unicodedata.normalize("NFC", agent).casefold() + slash + instance


class Diagnosis:
    """Part of a project is enough to diagnose a member, if it includes everything upstream of that member."""

    def __init__(self, members: Iterable[Member]) -> None:
        self.members = {member.name: member for member in members}
        self._named = {normal_name(name): name for name in self.members}
        self._copies: dict[str, list[str]] = defaultdict(list)
        for normal, name in self._named.items():
            self._copies[normal.partition("/")[0]].append(name)
        self._waits: dict[_Node, list[_Node]] = {(agent,): [*all_] for agent, all_ in self._copies.items()}
        for member in self.members.values():
            nodes = () if member.finished else (self._node(member.name, name) for name in member.waits_on)
            self._waits[member.name] = [node for node in nodes if node is not None]
        self.faults = sorted(self._find_faults(), key=lambda fault: fault.roots)
        self.fault_of = {root: fault for fault in self.faults for root in fault.roots}

    def meant_by(self, waiter: str, name: str) -> list[str]:
        """The members that a name in `waits_on` stands for. None at all makes it unknown."""
        node = self._node(waiter, name)
        return [] if node is None else [node] if isinstance(node, str) else self._copies[node[0]]

    def held_up_by(self, fault: Fault) -> list[str]:
        downstream = graphs.reached(self._awaited, fault.roots)
        return sorted(_names(downstream).difference(fault.roots))

    def upstream_of(self, name: str) -> list[str]:
        """The roots, other than itself, that this member waits on, directly or through others."""
        return sorted((_names(graphs.reached(self._waits, [name])) & self.fault_of.keys()) - {name})

    def state_of(self, name: str) -> State:
        member = self.members[name]
        if member.finished:
            return State.FINISHED
        if name in self.fault_of:
            return self.fault_of[name].cause
        if name in self._downstream:
            return State.DEGRADED
        return State.WAITING if member.waits_on else State.WORKING

    @cached_property
    def _awaited(self) -> dict[_Node, list[_Node]]:
        return graphs.reversed_edges(self._waits)

    @cached_property
    def _downstream(self) -> set[_Node]:
        return graphs.reached(self._awaited, self.fault_of)

    def _node(self, waiter: str, name: str) -> _Node | None:
        """The copy of that name; else all copies of that agent; else the waiter's sibling of that name."""
        normal = normal_name(name)
        if normal in self._named:
            return self._named[normal]
        if normal in self._copies:
            return (normal,)
        return self._named.get(normal_name(f"{waiter.partition('/')[0]}/{name}"))

    def _find_faults(self) -> Iterator[Fault]:
        idle_waiters = set()
        for name, member in self.members.items():
            unmoved = member.like_beats >= BEATS_TO_STALL
            if member.finished:
                continue
            if member.silent:
                yield Fault(State.SILENT, (name,))
            elif member.blocked_by:
                yield Fault(State.BLOCKED, (name,), member.blocked_by)
            elif unmoved and member.waits_on:
                idle_waiters.add(name)
            elif unmoved and member.has_marker:
                yield Fault(State.STALLED, (name,))
        # Any other member is left as a dead end, which breaks each cycle that it is in.
        idle = {
            node: to for node, to in self._waits.items() if node in idle_waiters or isinstance(node, tuple)
        }
        for component in graphs.components(idle) if idle_waiters else ():
            if len(cycle := _names(component)) > 1:
                yield Fault(State.DEADLOCKED, tuple(sorted(cycle)))


def _names(nodes: Iterable[_Node]) -> set[str]:
    return {node for node in nodes if isinstance(node, str)}
