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
    """The largest whole unit: `3 days`, `1 hour`."""
    count, unit = _largest_unit(duration)
    return counted(count, unit)


def in_brief(duration: timedelta) -> str:
    """The largest whole unit: `3d`, `1h`."""
    count, unit = _largest_unit(duration)
    return f"{count}{unit[0]}"


def in_two_units(duration: timedelta) -> str:
    """`1h 50m`. One unit would call that an hour, which is too rough to compare waits by."""
    minutes, seconds = divmod(max(0, int(duration.total_seconds())), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    parts = list(
        dropwhile(lambda part: not part[0], zip((days, hours, minutes, seconds), "dhms", strict=True))
    )
    return " ".join(f"{count}{unit}" for count, unit in parts[:2] if count) or "0s"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def _largest_unit(duration: timedelta) -> tuple[int, str]:
    seconds = max(0, int(duration.total_seconds()))
    return next(((seconds // size, unit) for unit, size in _UNITS if seconds >= size), (0, "second"))
