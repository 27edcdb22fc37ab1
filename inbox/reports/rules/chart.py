"""Chart coordinates. Every position is a percentage of the plot, so it fits any width."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_DAY = 86400
_ROUND_WAITS = {
    1: "1s",
    10: "10s",
    60: "1m",
    600: "10m",
    3600: "1h",
    6 * 3600: "6h",
    _DAY: "1d",
    7 * _DAY: "7d",
    30 * _DAY: "30d",
    365 * _DAY: "1y",
    36500 * _DAY: "100y",
}
_MOST_LABELS = 5

Point = tuple[float, float]


@dataclass(frozen=True)
class Tick:
    at: float
    label: str


@dataclass(frozen=True)
class Scale:
    labels: dict[int, str]  # by value, from the bottom up
    is_logarithmic: bool = False

    @property
    def ticks(self) -> list[Tick]:
        return [Tick(self.y(value), label) for value, label in self.labels.items()]

    def y(self, value: float) -> float:
        bottom, top = min(self.labels), max(self.labels)
        value = min(max(value, bottom), top)
        share = math.log(value / bottom, top / bottom) if self.is_logarithmic else value / top
        return round(100 - 100 * share, 2)


def count_scale(largest: int) -> Scale:
    """From zero, in at most four steps of 1, 2 or 5 times a power of ten."""
    largest = max(largest, 1)
    power = 10 ** max(0, math.floor(math.log10(largest / 4)))
    step = next(size * power for size in (1, 2, 5, 10) if 4 * size * power >= largest)
    return Scale({value: f"{value:,}" for value in range(0, largest + step, step)})


def wait_scale(seconds: Sequence[float]) -> Scale:
    """Logarithmic, since waits run from seconds to weeks and one long one would flatten all the others."""
    rungs = list(_ROUND_WAITS)
    shortest, longest = min(seconds, default=60), max(seconds, default=_DAY)
    bottom = max((rung for rung in rungs[:-1] if rung <= shortest), default=rungs[0])
    top = min((rung for rung in rungs if rung >= longest and rung > bottom), default=rungs[-1])
    return Scale({rung: _ROUND_WAITS[rung] for rung in rungs if bottom <= rung <= top}, is_logarithmic=True)


def points(values: Sequence[float | None], scale: Scale) -> list[Point]:
    """One in the middle of each slot that has a value."""
    return [(_middle(n, len(values)), scale.y(value)) for n, value in enumerate(values) if value is not None]


def edge_to_edge(inner: Sequence[Point]) -> list[Point]:
    return [(0, inner[0][1]), *inner, (100, inner[-1][1])]


def as_svg(line: Iterable[Point]) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in line)


def spaced(labels: Sequence[str]) -> list[Tick]:
    """As many labels as fit a phone's screen, evenly spaced and ending with the last."""
    step = math.ceil(len(labels) / _MOST_LABELS)
    return [Tick(_middle(index, len(labels)), labels[index]) for index in range(len(labels))[::-step][::-1]]


def _middle(index: int, slots: int) -> float:
    return round(100 * (index + 0.5) / slots, 2)
