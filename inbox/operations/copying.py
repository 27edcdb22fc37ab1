"""Copying every row from one database to another, of either kind."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connections, models

_APPS = ("inbox", "sessions")
_BATCH = 500
_FILE_ALIAS = "file"


@contextmanager
def as_database(path: Path) -> Iterator[str]:
    """Opens a SQLite file beside the inbox's database, and yields its alias."""
    file = {"ENGINE": "django.db.backends.sqlite3", "NAME": path}
    configured = connections.configure_settings({DEFAULT_DB_ALIAS: file})
    connections.settings[_FILE_ALIAS] = configured[DEFAULT_DB_ALIAS]
    try:
        yield _FILE_ALIAS
    finally:
        connections[_FILE_ALIAS].close()
        del connections[_FILE_ALIAS], connections.settings[_FILE_ALIAS]


def migrate(alias: str) -> None:
    call_command("migrate", database=alias, interactive=False, verbosity=0, skip_checks=True)


def replace_rows(*, source: str, target: str) -> None:
    """Call it in a transaction on each side. Foreign keys are checked at commit, so order does not matter."""
    tables = [m for app in _APPS for m in apps.get_app_config(app).get_models(include_auto_created=True)]
    connection = connections[target]
    with connection.cursor() as cursor:
        for statement in connection.ops.sql_flush(no_style(), [model._meta.db_table for model in tables]):
            cursor.execute(statement)
    for model in tables:
        rows = model._base_manager.using(source).order_by("pk").iterator(_BATCH)
        while batch := list(islice(rows, _BATCH)):
            model._base_manager.using(target).bulk_create(batch)
        if connection.vendor == "postgresql" and isinstance(model._meta.pk, models.AutoField):
            _move_sequence_past_the_rows(target, model._meta.db_table)


def skip_numbers(model: type[models.Model], count: int) -> None:
    """The inbox's next row of this table is numbered this much further on."""
    connection, table = connections[DEFAULT_DB_ALIAS], model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                "SELECT setval(sequence, coalesce(pg_sequence_last_value(sequence), 0) + %s) "
                "FROM pg_get_serial_sequence(%s, 'id') AS sequence",
                [count, table],
            )
            return
        cursor.execute("UPDATE sqlite_sequence SET seq = seq + %s WHERE name = %s", [count, table])
        if not cursor.rowcount:
            cursor.execute("INSERT INTO sqlite_sequence (seq, name) VALUES (%s, %s)", [count, table])


def _move_sequence_past_the_rows(alias: str, table: str) -> None:
    """Never backwards: a number that an agent or a text has seen must not come to mean another row."""
    connection = connections[alias]
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT setval(sequence, greatest(newest, pg_sequence_last_value(sequence))) "
            f"FROM pg_get_serial_sequence(%s, 'id') AS sequence, "
            f"(SELECT max(id) AS newest FROM {connection.ops.quote_name(table)}) AS copied",
            [table],
        )
