"""Finding out which of the rows that agents wait on have been settled, by any process."""

import time
from collections.abc import Collection
from itertools import islice

from django.db.models import Max, Q

from inbox.core.vocabulary import Status
from inbox.models import Blocker, Event

_ROWS_A_QUERY = 500
_GAP_LASTS_SECONDS = 60
_MAX_GAPS = 500
_MAY_BE_UNCOMMITTED = 100


class EventFollower:
    """Reads each event once.

    PostgreSQL commits ids out of order, so an id that was skipped is asked for again for a minute.
    """

    def __init__(self) -> None:
        newest = Event.objects.aggregate(newest=Max("pk"))["newest"] or 0
        self._last = max(0, newest - _MAY_BE_UNCOMMITTED)
        self._gaps: dict[int, float] = {}

    def news(self) -> tuple[set[int], set[int]]:
        """The rows that have changed since the last call, and those of them whose waits may be over."""
        now = time.monotonic()
        self._gaps = {gap: until for gap, until in self._gaps.items() if until > now}
        events = Event.objects.filter(Q(pk__gt=self._last) | Q(pk__in=list(self._gaps)))
        changed, settled = set(), set()
        for event_id, kind, blocker_id in sorted(events.values_list("pk", "kind", "blocker_id")):
            self._gaps.pop(event_id, None)
            skipped = range(max(self._last + 1, event_id - _MAX_GAPS), event_id)
            self._gaps |= dict.fromkeys(skipped, now + _GAP_LASTS_SECONDS)
            self._last = max(self._last, event_id)
            if blocker_id is not None:
                changed.add(blocker_id)
                if kind in Event.ENDING_A_WAIT:
                    settled.add(blocker_id)
        self._gaps = dict(list(self._gaps.items())[-_MAX_GAPS:])
        return changed, settled


def no_longer_open(blocker_ids: Collection[int]) -> set[int]:
    settled: set[int] = set()
    remaining = iter(blocker_ids)
    while batch := list(islice(remaining, _ROWS_A_QUERY)):
        rows = Blocker.objects.filter(pk__in=batch).exclude(status=Status.OPEN)
        settled.update(rows.values_list("pk", flat=True))
    return settled
