"""Walks over a directed graph. None recurses, since a chain can be longer than Python's stack."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def reversed_edges(edges: Mapping[Node, Sequence[Node]]) -> dict[Node, list[Node]]:
    backwards = defaultdict(list)
    for source, targets in edges.items():
        for target in targets:
            backwards[target].append(source)
    return dict(backwards)


def reached(
    edges: Mapping[Node, Sequence[Node]], starts: Iterable[Node], *, avoiding: Container[Node] = ()
) -> set[Node]:
    """The starts, and all that they lead to."""
    found = set(starts)
    unvisited = list(found)
    while unvisited:
        for target in edges.get(unvisited.pop(), ()):
            if target not in found and target not in avoiding:
                found.add(target)
                unvisited.append(target)
    return found


def components(edges: Mapping[Node, Sequence[Node]]) -> list[set[Node]]:
    """The largest sets in which every node leads to every other (Kosaraju's algorithm)."""
    backwards = reversed_edges(edges)
    placed: set[Node] = set()
    found = []
    for node in reversed(_in_finishing_order(edges)):
        if node not in placed:
            found.append(reached(backwards, [node], avoiding=placed))
            placed |= found[-1]
    return found


def _in_finishing_order(edges: Mapping[Node, Sequence[Node]]) -> list[Node]:
    finished: list[Node] = []
    seen: set[Node] = set()
    for start in edges:
        path = [] if start in seen else [(start, iter(edges[start]))]
        seen.add(start)
        while path:
            for target in path[-1][1]:
                if target not in seen:
                    seen.add(target)
                    path.append((target, iter(edges.get(target, ()))))
                    break
            else:
                finished.append(path.pop()[0])
    return finished
