"""Multiplying a row inside the database: a million filings through the API would take an hour."""

from django.db import connection, models, transaction

from inbox.models import Blocker, Event

_SECONDS_APART = 30


def copy_row(blocker_id: int, copies: int) -> None:
    """Each copy is another question on another item, 30 seconds older than the last, with the same events."""
    newest = Blocker.objects.latest("pk").pk
    differing = {
        "action": "action || ' (' || n || ')'",
        "item": f"'ITEM-{blocker_id}-' || n",
        "key": "key || '-' || n",
        **dict.fromkeys(
            ("digest", "fingerprint", "wording_hash"), f"(n * 2654435761 % 4294967296) || '-{blocker_id}'"
        ),
        "place": "substr(place, 1, 18) || (90000000000000000 - n) || '999999'",
    }
    fields = [field for field in Blocker._meta.concrete_fields if not field.primary_key]
    differing |= {
        field.name: _earlier(field.name) for field in fields if isinstance(field, models.DateTimeField)
    }
    columns = {str(field.column): connection.ops.quote_name(str(field.column)) for field in fields}
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(
            f"WITH RECURSIVE numbers(n) AS (SELECT CAST({copies} AS BIGINT) UNION ALL "
            "SELECT n - 1 FROM numbers WHERE n > 1) "
            f"INSERT INTO {Blocker._meta.db_table} ({', '.join(columns.values())}) "
            f"SELECT {', '.join(differing.get(column, quoted) for column, quoted in columns.items())} "
            f"FROM numbers, {Blocker._meta.db_table} WHERE id = {blocker_id}"
        )
        cursor.execute(
            f"INSERT INTO {Event._meta.db_table} (blocker_id, kind, at, actor, via, detail) "
            "SELECT copy.id, event.kind, copy.created_at, actor, via, detail "
            f"FROM {Blocker._meta.db_table} AS copy, {Event._meta.db_table} AS event "
            f"WHERE copy.id > {newest} AND event.blocker_id = {blocker_id}"
        )
    # What the database does by itself in the time that so many rows take to arrive.
    upkeep = (
        ["VACUUM ANALYZE", "CHECKPOINT"]
        if connection.vendor == "postgresql"
        else ["PRAGMA wal_checkpoint(TRUNCATE)"]
    )
    with connection.cursor() as cursor:
        for statement in upkeep:
            cursor.execute(statement)


def _earlier(column: str) -> str:
    if connection.vendor == "postgresql":
        return f"{column} - n * interval '{_SECONDS_APART} seconds'"
    return f"datetime({column}, '-' || (n * {_SECONDS_APART}) || ' seconds')"
