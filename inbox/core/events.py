"""Recording who changed what, in the transaction of the change."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.utils import timezone

from inbox.core.prepared import insert
from inbox.core.vocabulary import Route
from inbox.models import Blocker, Event, Filer, Person


def record_event(
    blocker: Blocker | None,
    kind: str,
    *,
    by: Person | Filer | None,
    via: Route,
    detail: str = "",
    question: dict[str, Any] | None = None,
) -> None:
    """`by` is None when the inbox itself acts."""
    about, actor, now = blocker.pk if blocker else None, by.name if by else "", timezone.now()
    insert(Event(blocker_id=about, kind=kind, at=now, actor=actor, via=via, detail=detail, question=question))


def record_events(ids: Sequence[int], kind: str, *, at: datetime, detail: str = "") -> None:
    events = (Event(blocker_id=pk, kind=kind, at=at, via=Route.ENGINE, detail=detail) for pk in ids)
    Event.objects.bulk_create(events, batch_size=1000)
