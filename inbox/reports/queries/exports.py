"""History as CSV or JSON, streamed in batches."""

import json
from collections.abc import Iterator
from datetime import datetime, tzinfo

from inbox.blockers.queries.filters import Filters
from inbox.blockers.queries.serializers import Row, as_rows, bodies_of, timestamp
from inbox.models import Blocker
from inbox.reports.queries import history
from inbox.reports.rules.spreadsheet import BOM, csv_lines

JSON_VERSION = 1

# Add columns at the end only: people's sheets refer to them by position.
CSV_COLUMNS = (
    *("id", "action", "status", "verdict", "note", "answered_by", "impact", "urgent", "kind"),
    *("agent", "project", "item", "key", "missing", "options", "recommended", "repeats", "waited_seconds"),
    *("filed_at", "escalated_at", "answered_at", "collected_at", "settled_at", "closed_at", "time_zone"),
    *("close_reason", "close_note", "url", "values", "edited", "standing"),
)


def as_csv(filters: Filters, zone: tzinfo) -> Iterator[str]:
    yield BOM + csv_lines([CSV_COLUMNS])
    for batch in history.batches(filters):
        yield csv_lines(_cells(row, zone) for row in _rows(batch))


def as_json(filters: Filters) -> Iterator[str]:
    """One row a line, so that grep and diff work on it too."""
    yield f'{{"version": {JSON_VERSION}, "items": ['
    separator = "\n"
    for batch in history.batches(filters):
        # Bodies are read a row at a time, since a batch of them could take 80 MB.
        for row, blocker in zip(_rows(batch), batch, strict=True):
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


def _cells(row: Row, zone: tzinfo) -> list[object]:
    row |= {
        "options": " ".join(option["word"] for option in row["options"]),
        "urgent": "true" if row["urgent"] else "false",
        "values": json.dumps(row["values"], ensure_ascii=False) if row["values"] else "",
        "edited": "true" if row["edited"] else "false",
        "standing": "true" if row["standing"] else "false",
        "time_zone": str(zone),
    }
    return [_local(row[name], zone) if name.endswith("_at") else row[name] for name in CSV_COLUMNS]


def _local(moment: str | None, zone: tzinfo) -> str | None:
    """With a `T` or an offset, Excel would leave it as text."""
    return f"{datetime.fromisoformat(moment).astimezone(zone):%Y-%m-%d %H:%M:%S}" if moment else None
