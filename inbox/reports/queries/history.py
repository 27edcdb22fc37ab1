"""Settled rows, the latest first. Reading them here does not mark an answer as collected."""

import re
from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet

from inbox.blockers.queries.filters import Filters
from inbox.blockers.rules.order import EARLIEST
from inbox.core.errors import Invalid
from inbox.models import Blocker

PAGE_ROWS = 50
_BATCH_ROWS = 200
_LATEST_ROWS = 2000
_ORDER = ("-settled_at", "-pk")
_CURSOR = re.compile(r"([0-9]{1,17})-([0-9]{1,18})")
_MICROSECOND = timedelta(microseconds=1)


def page(filters: Filters, *, before: str = "") -> tuple[list[Blocker], str]:
    """One page, and the cursor of the next if there is one."""

    def first(rows: QuerySet[Blocker]) -> list[Blocker]:
        rows = rows.defer("attempted", "missing", "last_check").prefetch_related("agent", "answered_by")
        return list(rows[: PAGE_ROWS + 1])

    # Try the latest rows first, which is enough for a common filter. A rare filter falls back to its index.
    settled = _settled(before)
    latest = Blocker.objects.filter(pk__in=settled.values("pk")[:_LATEST_ROWS]).order_by(*_ORDER)
    found = first(latest.filter(_passes(filters))) if filters.given else []
    if len(found) <= PAGE_ROWS:
        found = first(filters.apply(settled))
    return found[:PAGE_ROWS], _cursor(found[PAGE_ROWS - 1]) if len(found) > PAGE_ROWS else ""


def batches(filters: Filters) -> Iterator[list[Blocker]]:
    """Every row. Each batch is a query of its own, so a long export holds no transaction open."""
    before = ""
    while batch := list(_settled(before).filter(_passes(filters))[:_BATCH_ROWS]):
        yield batch
        before = _cursor(batch[-1])


def waited(row: Blocker) -> timedelta:
    return (row.settled_at or row.filed_at) - row.filed_at


def _passes(filters: Filters) -> Exists:
    """The filters as a subquery. In a plain WHERE, SQLite would use their index and sort all the matches."""
    return Exists(filters.apply(Blocker.objects.filter(pk=OuterRef("pk"))))


def _settled(cursor: str) -> QuerySet[Blocker]:
    rows = Blocker.objects.filter(settled_at__isnull=False).order_by(*_ORDER)
    if not cursor:
        return rows
    position = _CURSOR.fullmatch(cursor)
    if position is None:
        raise Invalid("That page of History does not exist, so this is the first.", field="before")
    moment = EARLIEST + int(position[1]) * _MICROSECOND
    return rows.filter(settled_at__lte=moment).exclude(settled_at=moment, pk__gte=int(position[2]))


def _cursor(row: Blocker) -> str:
    return f"{((row.settled_at or EARLIEST) - EARLIEST) // _MICROSECOND}-{row.pk}"
