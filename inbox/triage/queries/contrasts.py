"""What tells a row from the others that read the same on the table's line."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db.models import Count

from inbox.core.vocabulary import Status
from inbox.models import Blocker
from inbox.triage.rules.excerpts import Excerpt, excerpts, opening_of

# The most rows that are read for one page. A wording with more is compared among the rows that are shown.
MAX_COMPARED = 200
SECRET = "masked or cut text"
CARRIED_NAMES = {
    "body": "body",
    "body_format": "format",
    "editable": "whether it can be edited",
    "links": "links",
    "attachments": "pictures",
    "inputs": "fields",
    "approvers": "approvers",
}
_NAMES = {"missing": "what is missing", "item": "item", "kind": "kind", "recommended": "pick"}
_MASKABLE = ("item", "action", "options", "missing", "body")
_COMPARED = ("agent_id", "instance", "project", "wording_hash", "hidden", *_NAMES, *CARRIED_NAMES, *_MASKABLE)

_Wording = tuple[str, str]  # its hash and the project


@dataclass(frozen=True)
class Contrast:
    differs_in: Sequence[str] = ()
    missing: Excerpt | None = None
    needs_panel: bool = False  # the line cannot show all that tells it from a sibling
    carried: Sequence[str] = ()  # the carried parts in which it differs from a sibling, in words


def is_abridged(row: Blocker, parts: Iterable[str]) -> bool:
    """Whether the line shows one of these parts only in brief. A task's links are no part of its question."""
    return any(part in ("links", "inputs") and getattr(row, part) for part in parts) and not row.is_task


def differing_parts(rows: Sequence[Blocker]) -> list[str]:
    """In words, for a person."""
    parts = [name for part, name in _NAMES.items() if _differ(rows, part)]
    parts += [CARRIED_NAMES[part] for part in carried_differences(rows)]
    for part in _MASKABLE:
        hashed = {(str(getattr(row, part)), row.hidden.get(part)) for row in rows}
        if len(hashed) > len({shown for shown, _ in hashed}):
            return [*parts, SECRET]
    return parts


def carried_differences(rows: Sequence[Blocker]) -> list[str]:
    """Where only some of the rows have a body, that says all about its format and its editing."""
    parts = [part for part in CARRIED_NAMES if _differ(rows, part)]
    if all(row.body for row in rows):
        return parts
    return [part for part in parts if part not in ("body_format", "editable")]


def contrasts(shown: Sequence[Blocker]) -> dict[int, Contrast]:
    """For the open rows among `shown`, against all open rows whatever the filter."""
    wordings = dict.fromkeys(_wording(row) for row in shown if row.is_open)
    alike, unread = _open_rows_by_wording(list(wordings))
    filers = {(_wording(row), _filer(row)) for row in shown if row.is_open}
    for row in shown:
        # A sibling that was just answered is still on the screen, and the next must not pass for it.
        if (_wording(row), _filer(row)) in filers:
            alike[_wording(row)][row.pk] = row
    found = {}
    for wording in wordings:
        rows = list(alike[wording].values())
        parts = differing_parts(rows)
        texts = tuple(sorted({row.missing for row in rows}))
        for row in shown:
            if not row.is_open or _wording(row) != wording:
                continue
            missing: Excerpt | None
            if (wording, _filer(row)) in unread and row.missing:
                missing, is_ambiguous = opening_of(row.missing), True
            else:
                missing = excerpts(texts)[row.missing] if len(texts) > 1 else None
                is_ambiguous = any(_differs_only_in_missing(row, other) for other in rows)
            is_cut = missing is not None and not missing.is_complete
            twins = [other for other in rows if (_filer(other), other.item) == (_filer(row), row.item)]
            carried = carried_differences(twins)
            may_differ = CARRIED_NAMES if (wording, _filer(row)) in unread else carried
            needs_panel = (is_ambiguous and is_cut and not row.is_task) or is_abridged(row, may_differ)
            found[row.pk] = Contrast(parts, missing, needs_panel, [CARRIED_NAMES[part] for part in carried])
    return found


def _open_rows_by_wording(
    wordings: Sequence[_Wording],
) -> tuple[dict[_Wording, dict[int, Blocker]], set[tuple[_Wording, tuple[int, str]]]]:
    """The rows of the wordings that repeat, and the filers who have siblings among those left unread."""
    rows = Blocker.objects.filter(status=Status.OPEN).order_by()
    repeated = rows.filter(wording_hash__in=[each for each, _ in wordings])
    sizes = dict(repeated.values_list("wording_hash").annotate(Count("pk")))
    read, too_many, room = list[str](), list[str](), MAX_COMPARED
    for each, size in sorted(sizes.items(), key=lambda pair: pair[1]):
        if size > 1:
            room -= size
            (read if room >= 0 else too_many).append(each)
    alike: dict[_Wording, dict[int, Blocker]] = defaultdict(dict)
    for row in rows.filter(wording_hash__in=read).only(*_COMPARED):
        alike[_wording(row)][row.pk] = row
    filers = rows.filter(wording_hash__in=too_many).values_list(
        "wording_hash", "project", "agent", "instance"
    )
    with_siblings = filers.annotate(size=Count("pk")).filter(size__gt=1)
    return alike, {
        ((each, project), (agent, instance)) for each, project, agent, instance, _ in with_siblings
    }


def _differ(rows: Sequence[Blocker], part: str) -> bool:
    return any(getattr(row, part) != getattr(rows[0], part) for row in rows)


def _differs_only_in_missing(row: Blocker, other: Blocker) -> bool:
    return _filer(row) == _filer(other) and row.item == other.item and row.missing != other.missing


def _wording(row: Blocker) -> _Wording:
    return row.wording_hash, row.project


def _filer(row: Blocker) -> tuple[int, str]:
    return row.agent_id, row.instance
