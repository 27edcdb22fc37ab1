"""The time zones that a menu offers."""

from functools import cache
from zoneinfo import available_timezones

_REGIONS = ("Africa", "America", "Antarctica", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific")


def zone_names(chosen: str = "") -> list[str]:
    """Without the Etc/GMT+N zones, whose signs surprise people, unless one is chosen."""
    return sorted(_places() | {"UTC", chosen or "UTC"})


@cache
def _places() -> frozenset[str]:
    return frozenset(name for name in available_timezones() if name.partition("/")[0] in _REGIONS)
