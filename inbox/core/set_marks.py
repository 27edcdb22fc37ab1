from datetime import datetime

from inbox.core.transactions import atomic_write
from inbox.models import Mark


@atomic_write
def set_mark(name: str, *, at: datetime, text: str = "") -> None:
    Mark.objects.bulk_create(
        [Mark(name=name, at=at, text=text)],
        update_conflicts=True,
        unique_fields=["name"],
        update_fields=["at", "text"],
    )
