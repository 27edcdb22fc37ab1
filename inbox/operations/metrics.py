"""The figures behind `/metrics`."""

import secrets
from datetime import datetime, timedelta

from django.db.models import Count, Min
from django.utils import timezone

from inbox.core.connection import logging_failures
from inbox.core.transactions import atomic_write
from inbox.core.vocabulary import Impact, Status
from inbox.models import Blocker, WaiterCount

_THIS_PROCESS = secrets.token_hex(8)
WAITERS_REPORTED_EVERY = timedelta(seconds=5)
WAITERS_REPORT_LASTS = 3 * WAITERS_REPORTED_EVERY
VERDICT_WINDOW = timedelta(days=7)
_VERDICTS_AT_MOST = 10_000


def open_by_impact() -> dict[str, tuple[int, datetime | None]]:
    """For each impact, how many rows are open and when the oldest was filed."""
    open_rows = Blocker.objects.filter(status=Status.OPEN)
    rows = open_rows.values_list("impact").annotate(Count("pk"), Min("filed_at"))
    found = {impact: (count, oldest) for impact, count, oldest in rows}
    return {impact.value: found.get(impact, (0, None)) for impact in Impact}


def recent_times_to_verdict(now: datetime) -> list[float]:
    """Seconds from filing to answer, shortest first."""
    rows = Blocker.objects.filter(settled_at__gt=now - VERDICT_WINDOW, answered_at__isnull=False)
    rows = rows.filter(standing_answer=None)  # They say nothing of how fast people answer.
    times = rows.order_by("-settled_at").values_list("filed_at", "answered_at")[:_VERDICTS_AT_MOST]
    return sorted((answered - filed).total_seconds() for filed, answered in times if answered)


def waiters_elsewhere(now: datetime) -> int:
    reports = WaiterCount.objects.filter(at__gt=now - WAITERS_REPORT_LASTS).exclude(process=_THIS_PROCESS)
    return sum(reports.values_list("count", flat=True))


@logging_failures("Reporting the waiters")
@atomic_write
def report_waiters(count: int) -> None:
    now = timezone.now()
    WaiterCount.objects.filter(at__lt=now - WAITERS_REPORT_LASTS).delete()
    WaiterCount(process=_THIS_PROCESS, at=now, count=count).save()
