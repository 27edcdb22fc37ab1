"""Which messages may make a sound, and when several become one."""

from datetime import UTC, datetime, time, timedelta, tzinfo
from enum import IntEnum

from inbox.core.vocabulary import Impact

# New rows wait this long for others of their burst.
GATHER = timedelta(seconds=1)
GATHER_AT_MOST = timedelta(seconds=5)
# More unanswered rows than this, in that time, are a burst.
MOST_CARDS, BURST = 3, timedelta(minutes=1)
# A burst that goes on gets a new message, so that it is not lost far up the chat.
FOLD_LASTS = timedelta(minutes=15)


class Loudness(IntEnum):
    SILENT = 0
    LOUD = 1  # outside quiet hours
    URGENT = 2
    PAGE = 3


def loudness_of(*, impact: str, urgent: bool, may_page: bool) -> Loudness:
    """An agent that is set not to page wakes nobody through chat either."""
    if urgent and may_page:
        return Loudness.URGENT
    return Loudness.LOUD if urgent or impact in (Impact.CRITICAL, Impact.HIGH) else Loudness.SILENT


def quiet_ends(now: datetime, *, start: time, end: time, zone: tzinfo) -> datetime | None:
    """None outside quiet hours."""
    local = now.astimezone(zone)
    clock = local.time()
    if not (start <= clock < end if start <= end else clock >= start or clock < end):
        return None
    ends = datetime.combine(local.date() + timedelta(days=clock >= end), end, zone)
    # In an hour that occurs twice, the end may be its second time.
    return min(at for fold in (0, 1) if (at := ends.replace(fold=fold).astimezone(UTC)) > now)
