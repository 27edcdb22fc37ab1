"""A period of whole days, and its dates as people type them."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo

_YEARS = range(1970, 3000)
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_YEAR, _NAME = r"(?P<year>\d{4})", r"(?P<month>[a-z]{3,9})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_SPELLINGS = [
    re.compile(spelling)
    for spelling in (
        rf"{_YEAR}(?: (?P<month>\d\d?)(?: {_DAY})?)?",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
        rf"(?:{_DAY} )?{_NAME} {_YEAR}",
        rf"{_NAME} {_DAY} {_YEAR}",
    )
]
_YEAR_LAST = re.compile(r"(\d\d?) (\d\d?) (\d{4})")
_UNREADABLE = "must be a date with its year, such as 2026-12-31 or 31 Dec 2026"


@dataclass(frozen=True)
class Period:
    """Both days are part of it, and either end may be open."""

    first: date | None = None
    last: date | None = None
    zone: tzinfo = UTC

    def __bool__(self) -> bool:
        return bool(self.first or self.last)

    @property
    def start(self) -> datetime | None:
        return self._midnight(self.first) if self.first else None

    @property
    def end(self) -> datetime | None:
        """The first moment after it. A day need not have 24 hours."""
        return self._midnight(self.last + timedelta(days=1)) if self.last else None

    def _midnight(self, day: date) -> datetime:
        return datetime.combine(day, time(), self.zone).astimezone(UTC)


def read_days(text: str) -> tuple[date, date]:
    """The first and the last day of a day, a month or a year."""
    year, month, day = _parts(" ".join(re.split(r"[-/.,\s]+", text[:100].lower())).strip())
    if year not in _YEARS:
        raise ValueError(f"must be in a year from {_YEARS[0]} to {_YEARS[-1]}")
    if month is None:
        return date(year, 1, 1), date(year, 12, 31)
    if not 1 <= month <= len(_MONTHS):
        raise ValueError(f"is no date, since there is no month {month}")
    length = monthrange(year, month)[1]
    if day is None:
        return date(year, month, 1), date(year, month, length)
    if not 1 <= day <= length:
        raise ValueError(f"is no date, since {_MONTHS[month - 1].title()} {year} has {length} days")
    return date(year, month, day), date(year, month, day)


def _parts(typed: str) -> tuple[int, int | None, int | None]:
    if found := _YEAR_LAST.fullmatch(typed):
        month, day = sorted((int(found[1]), int(found[2])))
        if 0 < month < day <= len(_MONTHS):
            raise ValueError("could have its day or its month first. Put the year first, as in 2026-12-31")
        return int(found[3]), month, day
    for spelling in _SPELLINGS:
        if found := spelling.fullmatch(typed):
            return (
                int(found["year"]),
                _month(found["month"]) if found["month"] else None,
                int(found["day"]) if found["day"] else None,
            )
    raise ValueError(_UNREADABLE)


def _month(word: str) -> int:
    if word.isdecimal():
        return int(word)
    for number, name in enumerate(_MONTHS, start=1):
        if name.startswith(word):
            return number
    raise ValueError(_UNREADABLE)
