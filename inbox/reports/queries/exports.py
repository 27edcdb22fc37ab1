"""History as CSV or JSON, streamed in batches."""

import json
from collections.abc import Iterator
from datetime import datetime, tzinfo

from inbox.blockers.queries.serializers import Row, as_rows, bodies_of, timestamp
from inbox.models import Blocker
from inbox.reports.queries import history
from inbox.reports.queries.filters import HistoryFilters
from inbox.reports.rules.period import Period
from inbox.reports.rules.spreadsheet import BOM, csv_lines

JSON_VERSION = 1

# Add columns at the end only: people's sheets refer to them by position.
CSV_COLUMNS = (
    *("id", "action", "status", "verdict", "note", "answered_by", "impact", "urgent", "kind"),
    *("agent", "project", "item", "key", "missing", "options", "recommended", "repeats", "waited_seconds"),
    *("filed_at", "escalated_at", "answered_at", "collected_at", "settled_at", "closed_at", "time_zone"),
    *("close_reason", "close_note", "url", "values", "edited", "standing", "assignee", "approved_by"),
)


def as_csv(filters: HistoryFilters) -> Iterator[str]:
    yield BOM + csv_lines([CSV_COLUMNS])
    for batch in history.batches(filters):
        yield csv_lines(_cells(row, filters.period) for row in _rows(batch))


def as_json(filters: HistoryFilters) -> Iterator[str]:
    """One row a line, so that grep and diff work on it too."""
    yield f'{{"version": {JSON_VERSION}, "items": ['
    separator = "\n"
    for batch in history.batches(filters):
        # Bodies are read a row at a time, since a batch of them could take 80 MB.
        for row, blocker in zip(_rows(batch), batch, strict=True):
            if filters.period:
                _move_times(row, filters.period.zone)
            yield separator + json.dumps(row | bodies_of(blocker), ensure_ascii=False)
            separator = ",\n"
    yield "\n]}\n"


def _rows(batch: list[Blocker]) -> list[Row]:
    rows = as_rows(batch)
    for row, blocker in zip(rows, batch, strict=True):
        del row["links"]  # They are unmasked, and a file goes further than the responders.
        waited = history.waited(blocker)
        row |= {"settled_at": timestamp(blocker.settled_at), "waited_seconds": int(waited.total_seconds())}
    return rows


def _move_times(row: Row, zone: tzinfo) -> None:
    """The inbox's own times only: a value that a person gave may look like one."""
    for part in (row, row["earlier"] or {}, row["last_check"] or {}, *row["messages"]):
        for name, moment in part.items():
            if moment and (name == "at" or name.endswith("_at")):
                part[name] = datetime.fromisoformat(moment).astimezone(zone).isoformat()


def _cells(row: Row, period: Period) -> list[object]:
    row |= {
        "options": " ".join(option["word"] for option in row["options"]),
        "urgent": "true" if row["urgent"] else "false",
        "values": json.dumps(row["values"], ensure_ascii=False) if row["values"] else "",
        "edited": "true" if row["edited"] else "false",
        "standing": "true" if row["standing"] else "false",
        "time_zone": str(period.zone),
        "approved_by": ", ".join(row["approved_by"]),
    }
    return [_local(row[name], period) if name.endswith("_at") else row[name] for name in CSV_COLUMNS]


def _local(moment: str | None, period: Period) -> str | None:
    """Excel leaves a time with an offset as text, so only the export of a period has one."""
    if not moment:
        return None
    local = datetime.fromisoformat(moment).astimezone(period.zone)
    return (local if period else local.replace(tzinfo=None)).isoformat(" ", "seconds")
