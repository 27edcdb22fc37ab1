"""Django looks for `DatabaseWrapper` in a module of this name."""

from typing import Any

from django.db.backends.postgresql import base

from inbox.core.postgresql import silence

# A process that freezes would otherwise keep its locks, and so hold up every page, for hours.
_IDLE_LIMIT = "idle_in_transaction_session_timeout = '20s'"


class DatabaseWrapper(base.DatabaseWrapper):
    """Behind a pooler each transaction may get another session, so nothing may be left in one."""

    is_pooled = False

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        self.is_pooled = False
        with silence.failing_fast():
            opened = super().get_new_connection(conn_params)
        silence.watch(opened, conn_params, lambda: self.is_pooled)
        opened.autocommit = True
        # A pooler greets its clients with a process id of its own making.
        self.is_pooled = opened.execute("SELECT pg_backend_pid()").fetchone()[0] != opened.info.backend_pid
        if self.is_pooled:
            opened.prepare_threshold = None
        else:
            opened.execute(f"SET {_IDLE_LIMIT}")
        return opened

    def _set_autocommit(self, autocommit: bool) -> None:
        """Turning it off is how Django begins a transaction."""
        with self.wrap_database_errors:
            self.connection.autocommit = autocommit
            if self.is_pooled and not autocommit:
                self.connection.execute(f"SET LOCAL {_IDLE_LIMIT}")
