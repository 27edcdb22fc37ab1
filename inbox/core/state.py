"""Reading and writing the tables of `models.state` that several features share."""

from datetime import datetime, timedelta

from django.utils import timezone

from inbox.core.transactions import atomic_write
from inbox.models import InboxState, LastRun, ThrottleHit

_DAY = timedelta(days=1)


def inbox_state() -> InboxState:
    return InboxState.objects.first() or InboxState()


def update_inbox_state(**values: object) -> None:
    InboxState.objects.update_or_create(pk=1, defaults=values)


def last_run(job: LastRun.Job) -> datetime | None:
    return LastRun.objects.filter(job=job).values_list("at", flat=True).first()


@atomic_write
def record_run(job: LastRun.Job, *, at: datetime) -> None:
    LastRun.objects.bulk_create(
        [LastRun(job=job, at=at)], update_conflicts=True, unique_fields=["job"], update_fields=["at"]
    )


def record_throttle_hit(key: str, *, at: datetime) -> None:
    ThrottleHit.objects.filter(at__lte=at - _DAY).delete()
    ThrottleHit.objects.create(key=key, at=at)


def claim_once_per_day(what: str) -> bool:
    """True at most once in 24 hours for each `what`. The caller holds a lock."""
    now = timezone.now()
    if ThrottleHit.objects.filter(key=what, at__gt=now - _DAY, at__lte=now).exists():
        return False
    record_throttle_hit(what, at=now)
    return True
