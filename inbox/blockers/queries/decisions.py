"""Decisions to review: the costly ones first, and within each part the newest first."""

from inbox.models import Decision

PAGE_ROWS = 30
# Which decisions each view of the page holds, by whether they are costly to undo.
PARTS = {"": (True, False), "costly": (True,), "other": (False,)}


def page(*, part: str, after: int | None) -> tuple[list[Decision], int | None]:
    """One page, and the decision that the next one follows if there is one."""
    last = Decision.objects.filter(pk=after).first() if after else None
    found: list[Decision] = []
    # One query a part, so that each is a short walk along the index.
    for costly in PARTS[part]:
        if len(found) > PAGE_ROWS or (last and costly > last.costly_to_undo):
            continue
        # SQLite uses the index for `IN`, but not for the bare column that `=True` becomes.
        rows = Decision.objects.filter(costly_to_undo__in=[costly])
        if last and costly == last.costly_to_undo:
            rows = rows.filter(created_at__lte=last.created_at)
            rows = rows.exclude(created_at=last.created_at, pk__gte=last.pk)
        rows = rows.order_by("-created_at", "-pk").prefetch_related("agent", "reversed_by")
        found += rows[: PAGE_ROWS + 1 - len(found)]
    return found[:PAGE_ROWS], found[PAGE_ROWS - 1].pk if len(found) > PAGE_ROWS else None
