"""Siblings: open rows of one agent instance with the same action and options. They share a line."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db.models import Count, F, Q, QuerySet, Sum, Window
from django.db.models.functions import RowNumber

from inbox.core.tokens import sha256_hex
from inbox.core.vocabulary import Status
from inbox.models import Blocker

# The most siblings that one page shows under opened lines.
MAX_UNFOLDED = 100
SIBLING_FIELDS = ("wording_hash", "agent_id", "instance")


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
    sets = _repeated(rows).values(*SIBLING_FIELDS).annotate(size=Count("pk")).filter(size__gt=1)
    return int(sets.aggregate(folded=Sum(F("size") - 1))["folded"] or 0)


def without_folded(rows: QuerySet[Blocker]) -> QuerySet[Blocker]:
    """Of each set of siblings, only the first in the table's order."""
    turn = Window(RowNumber(), partition_by=[F(name) for name in SIBLING_FIELDS], order_by=["place", "pk"])
    return rows.exclude(pk__in=_repeated(rows).annotate(turn=turn).filter(turn__gt=1).values("pk"))


def siblings_behind(
    rows: QuerySet[Blocker], firsts: Sequence[int], opened: Collection[str]
) -> dict[int, Siblings]:
    """By the row that has the line. `opened` holds names."""
    found = Blocker.objects.filter(pk__in=firsts).values_list("pk", *SIBLING_FIELDS)
    first_of = {tuple(sibling_key): pk for pk, *sibling_key in found}
    others = rows.filter(wording_hash__in=[sibling_key[0] for sibling_key in first_of]).exclude(pk__in=firsts)
    others = others.filter(instance__in=[sibling_key[2] for sibling_key in first_of])
    counted = (
        others.order_by()
        .values_list(*SIBLING_FIELDS)
        .annotate(Count("pk"), paging=Count("pk", filter=Q(urgent=True)))
    )
    sizes = {
        tuple(sibling_key): (size, urgent)
        for *sibling_key, size, urgent in counted
        if tuple(sibling_key) in first_of
    }
    wanted = [
        Q(**dict(zip(SIBLING_FIELDS, sibling_key, strict=True)))
        for sibling_key in sizes
        if _name(sibling_key) in opened
    ]
    in_opened = others.filter(Q(*wanted, _connector=Q.OR)) if wanted else others.none()
    unfolded = defaultdict(list)
    for pk, *sibling_key in in_opened.values_list("pk", *SIBLING_FIELDS)[:MAX_UNFOLDED]:
        unfolded[tuple(sibling_key)].append(pk)
    return {
        first_of[sibling_key]: Siblings(_name(sibling_key), size, urgent, unfolded[sibling_key], opened)
        for sibling_key, (size, urgent) in sizes.items()
    }


def _repeated(rows: QuerySet[Blocker]) -> QuerySet[Blocker]:
    """An index alone finds the wordings that occur twice, so the other rows are never read."""
    wordings = Blocker.objects.filter(status=Status.OPEN).values("wording_hash").annotate(size=Count("*"))
    return rows.filter(wording_hash__in=wordings.filter(size__gt=1).values("wording_hash")).order_by()


def _name(sibling_key: tuple[object, ...]) -> str:
    return sha256_hex(repr(sibling_key))[:12]
