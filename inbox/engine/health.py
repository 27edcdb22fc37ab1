"""Whether the scheduler is doing its work."""

from datetime import datetime, timedelta
from typing import Literal

from inbox.config import current
from inbox.models import Chain, LastRun, Message, Text

SchedulerState = Literal["running", "standing_in", "stopped"]
_MIN_TICK_TIMEOUT = timedelta(seconds=30)


def tick_timeout() -> timedelta:
    """How long a scheduler may go without a tick before it counts as gone."""
    return max(_MIN_TICK_TIMEOUT, 2 * current().tick)


def a_page_is_late(now: datetime) -> bool:
    """Still due after `serve` has had time to stand in for a worker. A send that failed is not due."""
    since = now - 2 * tick_timeout()
    unsent = Message.objects.filter(due_at__lt=since, purpose=Text.PAGE)
    return unsent.exists() or Chain.objects.filter(due_at__lt=since).exists()


def scheduler_state(now: datetime) -> SchedulerState:
    """`standing_in`: Celery is set up, but no worker is ticking, so `serve` ticks instead."""
    ticks = LastRun.objects.filter(
        job__in=(LastRun.Job.TICK, LastRun.Job.WORKER_TICK), at__gt=now - tick_timeout()
    )
    recent = set(ticks.values_list("job", flat=True))
    if not recent:
        return "stopped"
    return "standing_in" if current().redis_url and LastRun.Job.WORKER_TICK not in recent else "running"
