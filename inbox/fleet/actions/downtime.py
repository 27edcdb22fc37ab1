"""The inbox's own downtime, in which beats are lost through no fault of the agents."""

from collections import defaultdict
from datetime import datetime, timedelta

from inbox.config import current
from inbox.core.state import last_run, record_run
from inbox.core.transactions import atomic_write
from inbox.fleet.queries.diagnosis import heard_until
from inbox.fleet.rules.heartbeats import excused_until
from inbox.models import Heartbeat, LastRun

_LEAST_LATENESS = timedelta(seconds=1)


def record_listening(now: datetime) -> None:
    """`serve` calls this every tick. Celery's ticks go on without it, so they do not show that it is up."""
    if current().redis_url:
        excuse_downtime(heard=heard_until(), now=now)
        record_run(LastRun.Job.LISTENING, at=now)


def excuse_downtime(*, heard: datetime | None, now: datetime) -> None:
    """Gives agents more time if the server has restarted since `heard`, or this tick is late."""
    if heard is None:
        return
    tick, started = current().tick, last_run(LastRun.Job.SERVER_START)
    restarted = started is not None and heard < started <= now
    is_late = now - heard > tick + max(_LEAST_LATENESS, tick)
    if (restarted or is_late) and Heartbeat.objects.filter(silent_at__gte=heard).exists():
        _excuse(went=heard, back=now)


@atomic_write
def _excuse(*, went: datetime, back: datetime) -> None:
    """Agents that were already silent when the inbox went down get no more time."""
    excused = defaultdict(list)
    expected = Heartbeat.objects.filter(silent_at__gte=went).select_for_update().order_by("pk")
    for pk, at, every, silent_at in expected.values_list("pk", "at", "every", "silent_at"):
        if every and silent_at:
            until = excused_until(beat_at=at, every=every, went=went, back=back)
            if until > silent_at:
                excused[until].append(pk)
    for until, ids in excused.items():
        Heartbeat.objects.filter(pk__in=ids).update(silent_at=until)
