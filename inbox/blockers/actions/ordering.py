"""Keeping each row's stored place in step with its impact, its status and what depends on it."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db.models import Q

from inbox.blockers.rules import order
from inbox.core.errors import Invalid
from inbox.core.transactions import advisory_lock
from inbox.core.vocabulary import Status
from inbox.models import Blocker, Dependency, Filer


def set_prerequisites(blocker: Blocker, ids: Collection[int], *, filer: Filer) -> None:
    """Replaces what an open row depends on."""
    before = set(blocker.prerequisites.values_list("prerequisite_id", flat=True))
    if before == set(ids):
        return
    advisory_lock("order", blocker.agent_id)
    theirs = Blocker.objects.filter(filer.owns, pk__in=ids).values_list("pk", "place", "status")
    known = {pk: (place, status) for pk, place, status in theirs}
    if unknown := set(ids) - known.keys():
        raise Invalid(f"`depends_on` names #{min(unknown)}, which is not a row of yours.", field="depends_on")
    is_depended_on = blocker.pk in known or blocker.dependents.exists()
    if is_depended_on and _leads_to(blocker.pk, start=set(known)):
        raise Invalid(f"`depends_on` is circular: it leads back to this row, {blocker}.", field="depends_on")
    blocker.prerequisites.all().delete()
    Dependency.objects.bulk_create(Dependency(blocker=blocker, prerequisite_id=other) for other in known)
    # The usual new link of a chain stands below the others already, and so moves no row.
    lifts = any(place >= blocker.own_place and status == Status.OPEN for place, status in known.values())
    if before or is_depended_on or lifts:
        reorder(blocker, also=before)


def reorder(blocker: Blocker, *, also: Iterable[int] = ()) -> None:
    """Places this row again, and with it every open row that dependencies tie to it."""
    tied = Dependency.objects.filter(Q(blocker=blocker) | Q(prerequisite=blocker)).exists()
    frontier = {blocker.pk, *also}
    rows = {blocker.pk: blocker}
    depends_on: dict[int, set[int]] = {}
    if tied or len(frontier) > 1:
        advisory_lock("order", blocker.agent_id)
        ids, depends_on = _tied_rows(frontier)
        columns = ("status", "impact", "filed_at", "created_at", "place")
        rows = Blocker.objects.only(*columns).in_bulk(ids) | rows
    places = order.places({pk: row.own_place for pk, row in rows.items() if row.is_open}, depends_on)
    for pk, row in rows.items():
        place = places.get(pk, row.own_place)
        if row.place != place:
            row.place = place
            Blocker.objects.filter(pk=pk).update(place=place)


def _tied_rows(frontier: set[int]) -> tuple[set[int], dict[int, set[int]]]:
    ids, depends_on = set(frontier), defaultdict(set)
    while frontier:
        edges = Dependency.objects.filter(
            Q(blocker_id__in=frontier, prerequisite__status=Status.OPEN)
            | Q(prerequisite_id__in=frontier, blocker__status=Status.OPEN)
        )
        reached: set[int] = set()
        for dependent, prerequisite in edges.values_list("blocker_id", "prerequisite_id"):
            depends_on[dependent].add(prerequisite)
            reached |= {dependent, prerequisite}
        frontier = reached - ids
        ids |= frontier
    return ids, dict(depends_on)


def _leads_to(blocker_id: int, *, start: set[int]) -> bool:
    seen, frontier = set(start), start
    while frontier and blocker_id not in seen:
        further = Dependency.objects.filter(blocker_id__in=frontier).values_list("prerequisite_id", flat=True)
        frontier = set(further) - seen
        seen |= frontier
    return blocker_id in seen
