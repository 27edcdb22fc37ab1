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
    """Worst first. Those above `DEGRADED` are root causes."""

    SILENT = "silent"
    STALLED = "stalled"
    DEADLOCKED = "deadlocked"
    BLOCKED = "blocked"
    STOPPED = "stopped"
    GONE = "gone"
    DEGRADED = "degraded"
    # These two are only shown, in place of the next two, once the last beat is too old to vouch for them.
    LATE = "late"
    UNWATCHED = "unwatched"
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
    running: bool = False
    stopped: bool = False
    gone: bool = False
    stands_for_agent: bool = False

    @property
    def is_over(self) -> bool:
        return self.finished or self.stopped or self.gone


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
        copies: dict[str, list[Member]] = defaultdict(list)
        for normal, name in self._named.items():
            copies[normal.partition("/")[0]].append(self.members[name])
        self._led = {agent for agent, all_ in copies.items() if any(each.stands_for_agent for each in all_)}
        self._copies = {agent: _meant_by_agent(all_) for agent, all_ in copies.items()}
        self._waits: dict[_Node, list[_Node]] = {(agent,): [*all_] for agent, all_ in self._copies.items()}
        for member in self.members.values():
            nodes = () if member.is_over else (self._node(member.name, name) for name in member.waits_on)
            self._waits[member.name] = [node for node in nodes if node is not None]
        faults = [*self._find_faults()]
        self.faults = sorted([*faults, *self._hung_runs(faults)], key=lambda fault: fault.roots)
        self.fault_of = {root: fault for fault in self.faults for root in fault.roots}

    def meant_by(self, waiter: str, name: str) -> list[str]:
        """The members that a name in `waits_on` stands for. None at all makes it unknown."""
        node = self._node(waiter, name)
        return [] if node is None else self._members_of(node)

    def held_up_by(self, fault: Fault) -> list[str]:
        downstream = graphs.reached(self._awaited, fault.roots)
        return sorted(_names(downstream).difference(fault.roots))

    def upstream_of(self, name: str) -> list[str]:
        """The roots, other than itself, that this member waits on, directly or through others."""
        return sorted((_names(graphs.reached(self._waits, [name])) & self.fault_of.keys()) - {name})

    def state_of(self, name: str) -> State:
        member = self.members[name]
        if name in self.fault_of:
            return self.fault_of[name].cause
        if member.finished:
            return State.FINISHED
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
        """The copy of that name; else all copies of that agent; else the waiter's sibling of that name.

        What is gone counts last, so that whatever has taken over its name is found.
        """
        normal, own_agent = normal_name(name), normal_name(waiter).partition("/")[0]
        exact = None if normal in self._led else self._named.get(normal)
        group = (normal,) if normal in self._copies and not (exact and normal == own_agent) else None
        sibling = self._named.get(f"{own_agent}/{name}")
        found: list[_Node] = [node for node in (exact, group, sibling) if node]
        # A group holds only gone copies, or none, so its first speaks for it.
        return min(found, key=lambda node: self.members[self._members_of(node)[0]].gone, default=None)

    def _members_of(self, node: _Node) -> list[str]:
        return [node] if isinstance(node, str) else self._copies[node[0]]

    def _hung_runs(self, faults: list[Fault]) -> Iterator[Fault]:
        """A job's wait excuses a run that hangs only while something upstream is wrong too."""
        hung = {
            name
            for name, member in self.members.items()
            if member.running and member.like_beats >= BEATS_TO_STALL and not member.is_over
        }
        roots = {root for fault in faults for root in fault.roots}
        waiters = [waiter for name in hung | roots for waiter in self._awaited.get(name, ())] if hung else []
        for name in hung - roots - graphs.reached(self._awaited, waiters):
            yield Fault(State.STALLED, (name,))

    def _find_faults(self) -> Iterator[Fault]:
        idle_waiters = set()
        for name, member in self.members.items():
            unmoved = member.like_beats >= BEATS_TO_STALL
            if member.gone or member.stopped:
                yield Fault(State.GONE if member.gone else State.STOPPED, (name,))
            elif member.finished:
                continue
            elif member.silent:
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


def _meant_by_agent(copies: list[Member]) -> list[str]:
    """The copies that an agent's bare name stands for. Those that are gone count only if none is left."""
    if any(copy.stands_for_agent for copy in copies):
        copies = [copy for copy in copies if copy.stands_for_agent or "/" not in copy.name]
    return [copy.name for copy in [copy for copy in copies if not copy.gone] or copies]


def _names(nodes: Iterable[_Node]) -> set[str]:
    return {node for node in nodes if isinstance(node, str)}
