"""A person's time zone, and those that a menu offers."""

from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from inbox.config import current
from inbox.models import Person

_REGIONS = ("Africa", "America", "Antarctica", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific")


def zone_of(person: Person) -> ZoneInfo:
    return ZoneInfo(person.time_zone) if person.time_zone else current().time_zone


def zone_names(chosen: str = "") -> list[str]:
    """Without the Etc/GMT+N zones, whose signs surprise people, unless one is chosen."""
    return sorted(_places() | {"UTC", chosen or "UTC"})


@cache
def _places() -> frozenset[str]:
    return frozenset(name for name in available_timezones() if name.partition("/")[0] in _REGIONS)
