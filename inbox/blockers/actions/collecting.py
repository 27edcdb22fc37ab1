"""Handing answers to their agent. Reading never consumes an answer; it only ends the chance to undo it."""

from collections.abc import Sequence

from django.utils import timezone

from inbox.blockers.actions import lifecycle
from inbox.blockers.actions.locking import lock_blocker
from inbox.blockers.queries import brief as brief_query
from inbox.blockers.queries.blockers import get_blocker
from inbox.core.transactions import atomic_write
from inbox.core.vocabulary import Route
from inbox.models import Blocker, Decision, Filer, Reader


def collect(blockers: Sequence[Blocker], *, reader: Reader, via: Route) -> list[Blocker]:
    """The rows as the reader must be shown them: an answer may have been undone since they were read."""
    if not isinstance(reader, Filer):
        return list(blockers)
    own = [row for row in blockers if row.belongs_to(reader)]
    for row in own:
        row.agent = reader.agent
    waiting = sorted(row.pk for row in own if row.awaits_collection)
    handed = _mark_collected(waiting, reader, via) if waiting else {}
    return [handed.get(row.pk, row) for row in blockers]


def read_blocker(*, blocker_id: int, reader: Reader, via: Route) -> Blocker:
    return collect([get_blocker(blocker_id, reader=reader)], reader=reader, via=via)[0]


def read_brief(*, filer: Filer, via: Route) -> str:
    now = timezone.now()
    brief = brief_query.gather(filer, now)
    collected = collect(brief.answers, reader=filer, via=via)
    if any(row.is_open for row in collected):
        return read_brief(filer=filer, via=via)  # An answer was undone just now.
    brief.answers[:] = collected
    if unseen := [decision.pk for decision in brief.reversals if decision.reversal_collected_at is None]:
        _mark_reversals_collected(unseen)
    return brief_query.as_markdown(brief, now)


@atomic_write
def _mark_collected(blocker_ids: list[int], filer: Filer, via: Route) -> dict[int, Blocker]:
    rows = {blocker_id: lock_blocker(blocker_id, of=filer) for blocker_id in blocker_ids}
    for row in rows.values():
        lifecycle.mark_collected(row, via=via)
    return rows


@atomic_write
def _mark_reversals_collected(decision_ids: list[int]) -> None:
    Decision.objects.filter(pk__in=decision_ids).update(reversal_collected_at=timezone.now())
