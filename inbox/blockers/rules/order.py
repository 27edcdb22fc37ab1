"""The order of the table, as a key that is stored with each row so that an index can serve it."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime, timedelta

from inbox.core.vocabulary import rank

EARLIEST = datetime(1970, 1, 1, tzinfo=UTC)
_OWN = 999_999
_POSITION_DIGITS = len(str(_OWN))


def own_place(*, impact: str, filed_at: datetime, created_at: datetime) -> str:
    """Impact, then age. Digits only, so that every database collation sorts it alike.

    The time of arrival orders rows that were filed under the same date.
    """
    return f"{rank(impact)}{_microseconds(filed_at):017}{_microseconds(created_at):017}{_OWN}"


def places(own: Mapping[int, str], depends_on: Mapping[int, Iterable[int]]) -> dict[int, str]:
    """Each row's place once those that others depend on are lifted to just above them.

    A row is never moved down: one that already stands higher stays where it is.
    """

    def natural(row: int) -> tuple[str, int]:
        return own[row], row

    def prerequisites(row: int) -> Iterator[int]:
        return iter(sorted((other for other in depends_on.get(row, ()) if other in own), key=natural))

    placed: dict[int, str] = {}
    seen: set[int] = set()
    for anchor in sorted(own, key=natural):
        if anchor in seen:
            continue
        seen.add(anchor)
        block: list[int] = []
        path = [(anchor, prerequisites(anchor))]
        while path:
            following = next((row for row in path[-1][1] if row not in seen), None)
            if following is None:
                block.append(path.pop()[0])
            else:
                seen.add(following)
                path.append((following, prerequisites(following)))
        stem = own[anchor][:-_POSITION_DIGITS]
        for above, row in enumerate(reversed(block)):
            placed[row] = f"{stem}{_OWN - above:0{_POSITION_DIGITS}}"
    return placed


def _microseconds(moment: datetime) -> int:
    return (moment - EARLIEST) // timedelta(microseconds=1)
