"""Siblings: open rows of one agent instance with the same action and options. They share a line."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db.models import Count, F, Q, QuerySet, Sum, Window
from django.db.models.functions import RowNumber

from inbox.core.vocabulary import Status
from inbox.models import Blocker

# So many rows come out of opened lines on one page.
MAX_UNFOLDED = 100
KINSHIP = ("wording_hash", "agent_id", "instance")


@dataclass(frozen=True)
class Siblings:
    """The rows behind a line."""

    name: str  # stays the same while rows come and go
    count: int
    urgent: int
    unfolded: list[int]
    opened: Collection[str]  # the names of all the lines that are open

    @property
    def is_open(self) -> bool:
        return self.name in self.opened

    @property
    def toggled(self) -> list[str]:
        """`opened`, once this line has been opened or closed."""
        return sorted({*self.opened} ^ {self.name})

    @property
    def left_out(self) -> int:
        return self.count - len(self.unfolded) if self.is_open else 0


def count_folded(rows: QuerySet[Blocker]) -> int:
    """How many of `rows` stand behind another's line."""
    sets = _repeated(rows).values(*KINSHIP).annotate(size=Count("pk")).filter(size__gt=1)
    return int(sets.aggregate(folded=Sum(F("size") - 1))["folded"] or 0)


def without_folded(rows: QuerySet[Blocker]) -> QuerySet[Blocker]:
    """Of each set of siblings, only the first in the table's order."""
    turn = Window(RowNumber(), partition_by=[F(name) for name in KINSHIP], order_by=["place", "pk"])
    return rows.exclude(pk__in=_repeated(rows).annotate(turn=turn).filter(turn__gt=1).values("pk"))


def siblings_behind(
    rows: QuerySet[Blocker], firsts: Sequence[int], opened: Collection[str]
) -> dict[int, Siblings]:
    """By the row that has the line. `opened` holds names."""
    found = Blocker.objects.filter(pk__in=firsts).values_list("pk", *KINSHIP)
    first_of = {tuple(kin): pk for pk, *kin in found}
    others = rows.filter(wording_hash__in=[kin[0] for kin in first_of]).exclude(pk__in=firsts)
    others = others.filter(instance__in=[kin[2] for kin in first_of])
    counted = (
        others.order_by()
        .values_list(*KINSHIP)
        .annotate(Count("pk"), paging=Count("pk", filter=Q(urgent=True)))
    )
    sizes = {tuple(kin): (size, urgent) for *kin, size, urgent in counted if tuple(kin) in first_of}
    wanted = [Q(**dict(zip(KINSHIP, kin, strict=True))) for kin in sizes if _name(kin) in opened]
    in_opened = others.filter(Q(*wanted, _connector=Q.OR)) if wanted else others.none()
    unfolded = defaultdict(list)
    for pk, *kin in in_opened.values_list("pk", *KINSHIP)[:MAX_UNFOLDED]:
        unfolded[tuple(kin)].append(pk)
    return {
        first_of[kin]: Siblings(_name(kin), size, urgent, unfolded[kin], opened)
        for kin, (size, urgent) in sizes.items()
    }


def _repeated(rows: QuerySet[Blocker]) -> QuerySet[Blocker]:
    """An index alone finds the wordings that occur twice, so the other rows are never read."""
    wordings = Blocker.objects.filter(status=Status.OPEN).values("wording_hash").annotate(size=Count("*"))
    return rows.filter(wording_hash__in=wordings.filter(size__gt=1).values("wording_hash")).order_by()


def _name(kin: tuple[object, ...]) -> str:
    return hashlib.sha256(repr(kin).encode()).hexdigest()[:12]
