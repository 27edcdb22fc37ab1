"""Which lines of a page stand together: those that share a key, or else an action and options."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from inbox.core.tokens import sha256_hex
from inbox.core.vocabulary import Impact, Status, rank
from inbox.models import Blocker, Dependency

# A larger group is not gathered from other pages, so that no page grows without bound.
MAX_GATHERED = 20
_COLUMNS = ("key", "wording_hash")

_Place = tuple[str, int]  # a row's place and id, which give the order


class GroupKey(NamedTuple):
    """What a group's rows share. With the impact in it, no group lifts a row over a weightier one."""

    column: str
    value: str
    project: str
    impact: str

    @property
    def name(self) -> str:
        """Stays the same while rows come and go."""
        return sha256_hex(repr(tuple(self)))[:12]


class RowGroup(NamedTuple):
    ids: list[int]
    size: int = 1  # on all pages
    group_key: GroupKey | None = None


def grouped(rows: QuerySet[Blocker], window: slice) -> list[RowGroup]:
    """The rows in `window`, with each group standing whole in the place of its first row."""
    ids = list(rows.values_list("pk", flat=True)[window])
    on_page = _members(_in_own_place(Blocker.objects.filter(pk__in=ids)))
    sizes: dict[GroupKey, int] = {}
    gathered: dict[GroupKey, list[_Place]] = {}
    for column in _COLUMNS:
        counted, found = _groups_of(
            rows, column, [group_key for group_key in on_page if group_key.column == column]
        )
        sizes |= counted
        gathered |= found
    turn = {pk: at for at, pk in enumerate(ids)}
    members = {
        group_key: gathered.get(group_key) or sorted(here, key=lambda place: turn[place[1]])
        for group_key, here in on_page.items()
    }
    apart = _held_below(members.values())
    shown: dict[int, RowGroup] = {}  # by the first row; an empty one for the rows that follow it
    for group_key, places in members.items():
        together = [pk for _, pk in places if pk not in apart]
        shown |= {pk: RowGroup([]) for pk in together}
        shown[together[0]] = RowGroup(
            together, sizes.get(group_key, 1) - (len(places) - len(together)), group_key
        )
    return [group for pk in ids if (group := shown.get(pk, RowGroup([pk]))).ids]


def _in_own_place(rows: QuerySet[Blocker]) -> QuerySet[Blocker]:
    """The rows that can stand in a group. One that was lifted above a dependent row stays where it is."""
    unlifted = (Q(impact=impact, place__startswith=rank(impact)) for impact in Impact)
    return rows.filter(Q(*unlifted, _connector=Q.OR), status=Status.OPEN).order_by()


def _shares_key() -> Exists:
    same = Blocker.objects.filter(status=Status.OPEN, key=OuterRef("key"), project=OuterRef("project"))
    return Exists(same.exclude(pk=OuterRef("pk")))


def _members(rows: QuerySet[Blocker]) -> dict[GroupKey, list[_Place]]:
    members = defaultdict(list)
    found = rows.values_list("place", "pk", _shares_key(), *_COLUMNS, "project", "impact")
    for place, pk, shares_key, key, wording, project, impact in sorted(found):
        shared = ("key", key) if shares_key else ("wording_hash", wording)
        members[GroupKey(*shared, project, impact)].append((place, pk))
    return members


def _groups_of(
    rows: QuerySet[Blocker], column: str, group_keys: Sequence[GroupKey]
) -> tuple[dict[GroupKey, int], dict[GroupKey, list[_Place]]]:
    """The size of each group, and the rows of those that are small enough to gather."""
    rows = _in_own_place(rows).filter(_shares_key() if column == "key" else ~_shares_key())

    def sharing(wanted: Collection[GroupKey]) -> QuerySet[Blocker]:
        return rows.filter(**{f"{column}__in": [group_key.value for group_key in wanted]})

    counted = sharing(group_keys).values_list(column, "project", "impact").annotate(Count("pk"))
    sizes = {GroupKey(column, value, project, impact): size for value, project, impact, size in counted}
    small = [group_key for group_key in group_keys if 1 < sizes.get(group_key, 1) <= MAX_GATHERED]
    each = (
        Q(**{column: group_key.value}, project=group_key.project, impact=group_key.impact)
        for group_key in small
    )
    return sizes, _members(sharing(small).filter(Q(*each, _connector=Q.OR)))


def _held_below(groups: Collection[list[_Place]]) -> set[int]:
    """The rows that would rise above a row that they depend on, if they joined their group's first."""
    first_of = {pk: places[0] for places in groups for _, pk in places[1:]}
    edges = Dependency.objects.filter(blocker_id__in=first_of)
    ends = edges.values_list("blocker_id", "prerequisite__status", "prerequisite__place", "prerequisite_id")
    return {
        pk for pk, status, place, other in ends if status == Status.OPEN and (place, other) > first_of[pk]
    }
