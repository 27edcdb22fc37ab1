"""Whose shift it is. Shifts follow the wall clock, so a 09:00 hand-over stays at 09:00 when clocks change."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import TypeVar
from zoneinfo import ZoneInfo

from inbox.core.durations import counted, read_duration

Member = TypeVar("Member")

HOUR = timedelta(hours=1)
LONGEST_SHIFT = timedelta(weeks=52)


@dataclass(frozen=True)
class Schedule:
    """Shift 0 is all the time before `first_handover`, which is a wall-clock time in `zone`."""

    first_handover: datetime
    length: timedelta
    zone: ZoneInfo

    def wall_clock_end(self, shift: int) -> datetime:
        return self.first_handover + shift * self.length

    def end(self, shift: int) -> datetime:
        """A time that occurs twice means its first occurrence; one that is skipped comes an hour late."""
        return self.wall_clock_end(shift).replace(tzinfo=self.zone).astimezone(UTC)

    def shift_at(self, moment: datetime) -> int:
        # The estimate is off by at most the clocks' change, so it starts well before the answer.
        shift = max(0, (moment - self.end(0) - 3 * HOUR) // self.length)
        while self.end(shift) <= moment:
            shift += 1
        return shift


def starting_with(members: Sequence[Member], turn: int) -> list[Member]:
    """Everyone in order, from the one whose turn it is."""
    first = turn % len(members) if members else 0
    return [*members[first:], *members[:first]]


def read_shift_length(text: str) -> timedelta:
    try:
        length = read_duration(text)
    except ValueError:
        raise ValueError(
            "must be a number with a unit, such as 12 hours or 3 days, and at most 52 weeks"
        ) from None
    if length % HOUR or length > LONGEST_SHIFT:
        raise ValueError("must be a whole number of hours, days or weeks, and at most 52 weeks")
    return length


def shift_length_in_words(length: timedelta) -> str:
    """Exact, and in a form that `read_shift_length` reads."""
    hours = length // HOUR
    unit, size = next(unit for unit in (("week", 168), ("day", 24), ("hour", 1)) if hours % unit[1] == 0)
    return counted(hours // size, unit)
