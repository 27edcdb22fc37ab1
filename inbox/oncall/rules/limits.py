"""How many texts may go out."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta


@dataclass(frozen=True)
class Limit:
    """So many in any stretch of time as long as `window`. 0 means no limit."""

    count: int
    window: timedelta

    def lifts_at(self, uses: Iterable[datetime], now: datetime) -> datetime | None:
        """When there will be room for one more; None if there is room now."""
        recent = sorted(use for use in uses if use > now - self.window)
        return recent[-self.count] + self.window if 0 < self.count <= len(recent) else None


DAY = timedelta(days=1)

PAGES_TO_A_PERSON = Limit(5, timedelta(minutes=15))
STARTS_OF_A_QUESTION = Limit(2, DAY)
ERROR_REPLIES = Limit(10, timedelta(hours=1))
# Confirmation codes and test texts together.
TEXTS_TO_ONESELF = (Limit(5, timedelta(hours=1)), Limit(10, DAY))
