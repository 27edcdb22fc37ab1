"""Whether the scheduler is doing its work."""

from datetime import datetime, timedelta
from typing import Literal

from inbox.config import current
from inbox.models import Mark

SchedulerState = Literal["running", "standing_in", "stopped"]
_PATIENCE = timedelta(seconds=30)


def patience() -> timedelta:
    """How long a scheduler may go without a tick before it counts as gone."""
    return max(_PATIENCE, 2 * current().tick)


def scheduler_state(now: datetime) -> SchedulerState:
    """`standing_in`: Celery is set up, but no worker is ticking, so `serve` does."""
    recent = set(
        Mark.objects.filter(name__in=(Mark.TICK, Mark.WORKER_TICK), at__gt=now - patience()).values_list(
            "name", flat=True
        )
    )
    if not recent:
        return "stopped"
    return "standing_in" if current().redis_url and Mark.WORKER_TICK not in recent else "running"
