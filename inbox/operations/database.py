"""Making the database ready before a command uses it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from inbox.core.errors import Conflict
from inbox.operations import copying

_MIGRATION_LOCK = 0x1B10C4E5


def describe() -> str:
    """Without its password."""
    database = connection.settings_dict
    if connection.vendor == "sqlite":
        return f"SQLite at {database['NAME']}"
    port = f":{database['PORT']}" if database["PORT"] else ""
    return f"PostgreSQL database {database['NAME']} on {database['HOST'] or 'localhost'}{port}"


def migrate() -> bool:
    """Whether there was anything to do. Of processes that start together, one does it and the rest wait."""
    with _migration_lock():
        executor = refuse_if_newer(DEFAULT_DB_ALIAS, name=describe())
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return False
        copying.migrate(DEFAULT_DB_ALIAS)
        return True


def refuse_if_newer(alias: str, *, name: str) -> MigrationExecutor:
    executor = MigrationExecutor(connections[alias])
    unknown = set(executor.loader.applied_migrations) - set(executor.loader.disk_migrations)
    if any(app == "inbox" for app, _ in unknown):
        raise Conflict(f"{name} was written by a newer Blocker Inbox. Upgrade this one.")
    return executor


@contextmanager
def _migration_lock() -> Iterator[None]:
    if connection.vendor == "sqlite":
        path = Path(connection.settings_dict["NAME"])
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"):
            if not path.exists():
                path.touch(0o600)  # It holds sessions, so it is private from the start.
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])
