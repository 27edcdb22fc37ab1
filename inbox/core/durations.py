"""Durations, as people type them and as people read them."""

import re
from datetime import timedelta
from itertools import dropwhile

_SECONDS_IN = {
    **dict.fromkeys(("ms",), 0.001),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86400),
    **dict.fromkeys(("w", "week", "weeks"), 604800),
}
_PART = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,6})?) ?([a-z]{1,7}) ?")
_LONGEST = timedelta(days=36500)
_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1))
_NEGLIGIBLE = 0.05
_SECONDS_MATTER_UNDER = timedelta(minutes=3)
# A unit, its seconds, and the count at which the next takes over.
_BRIEF_UNITS = (("s", 1, 60), ("m", 60, 100), ("h", 3600, 72))


def read_duration(text: str) -> timedelta:
    """`30s`, `10m`, `3d`, `1h30m` or `2 days`. A bare number is refused, since its unit would be a guess."""
    typed = " ".join(text[:100].lower().split())
    parts = _PART.findall(typed)
    if not parts or _PART.sub("", typed) or any(unit not in _SECONDS_IN for _, unit in parts):
        raise ValueError("must be a duration with a unit, such as 30s, 10m or 3d")
    seconds = sum(float(amount) * _SECONDS_IN[unit] for amount, unit in parts)
    if not 0 < seconds <= _LONGEST.total_seconds():
        raise ValueError("must be longer than zero and at most 100 years")
    return timedelta(seconds=seconds)


def in_words(duration: timedelta) -> str:
    """`3 days`, or `1 day 23 hours` where one unit would fall short by much."""
    if duration >= _SECONDS_MATTER_UNDER:
        duration -= duration % timedelta(minutes=1)
    first, *smaller = _parts(duration)
    if smaller and _seconds(*smaller[0]) > _NEGLIGIBLE * _seconds(*first):
        return f"{counted(*first)} {counted(*smaller[0])}"
    return counted(*first)


def in_brief(duration: timedelta) -> str:
    """For a narrow column: `90m`, `47h`, `3d`. To the nearest, in three characters up to 99 days."""
    seconds = max(0, int(duration.total_seconds()))
    for unit, size, limit in _BRIEF_UNITS:
        if (count := (seconds + size // 2) // size) < limit:
            return f"{count}{unit}"
    return f"{(duration + timedelta(hours=12)).days}d"


def in_two_units(duration: timedelta) -> str:
    """`1h 50m`. One unit would call that an hour, which is too rough to compare waits by."""
    return " ".join(f"{count}{unit[0]}" for count, unit in _parts(duration)[:2] if count) or "0s"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def _seconds(count: int, unit: str) -> float:
    return count * _SECONDS_IN[unit]


def _parts(duration: timedelta) -> list[tuple[int, str]]:
    """From the largest unit that it fills down to seconds."""
    seconds, parts = max(0, int(duration.total_seconds())), []
    for unit, size in _UNITS:
        count, seconds = divmod(seconds, size)
        parts.append((count, unit))
    return list(dropwhile(lambda part: not part[0], parts)) or [(0, "second")]
