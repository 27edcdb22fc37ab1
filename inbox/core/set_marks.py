from datetime import datetime

from django.utils import timezone

from inbox.core.transactions import atomic_write
from inbox.models import Mark
from inbox.operations.metrics import OWN_WAITERS_MARK, WAITERS_REPORT_LASTS


@atomic_write
def set_mark(name: str, *, at: datetime, text: str = "") -> None:
    Mark.objects.bulk_create(
        [Mark(name=name, at=at, text=text)],
        update_conflicts=True,
        unique_fields=["name"],
        update_fields=["at", "text"],
    )


@atomic_write
def report_waiters(count: int) -> None:
    now = timezone.now()
    Mark.objects.filter(name__startswith=Mark.WAITERS, at__lt=now - WAITERS_REPORT_LASTS).delete()
    set_mark(OWN_WAITERS_MARK, at=now, text=str(count))
