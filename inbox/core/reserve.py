"""One connection that is opened ahead of need, so that pages go out while PostgreSQL has none to give."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from django.db import Error, OperationalError, connection

from inbox.core.connection import close_if_unusable, is_outage

Result = TypeVar("Result")

_thread = ThreadPoolExecutor(1, thread_name_prefix="reserve")  # A connection belongs to a thread.
_is_open = False


def keep() -> None:
    """Opens it, or opens it again after a restart of the database. Returns at once."""
    if connection.vendor == "postgresql":
        _thread.submit(_open)


def release() -> None:
    if connection.vendor == "postgresql":
        _thread.submit(_close).result()


def run(work: Callable[[], Result]) -> Result:
    """Runs short work on this thread's connection or, if it can get none, in turn on the reserve."""
    try:
        connection.ensure_connection()
    except OperationalError:
        if not _is_open:
            raise
        return _thread.submit(_run_here, work).result()
    return work()


def _run_here(work: Callable[[], Result]) -> Result:
    try:
        return work()
    except Error as error:
        if is_outage(error):
            _close()
            _open()  # At once, before another client takes its place.
        raise


def _open() -> None:
    global _is_open
    with suppress(Error):  # The scheduler logs the outage.
        close_if_unusable()
        connection.ensure_connection()
    _is_open = connection.connection is not None


def _close() -> None:
    global _is_open
    _is_open = False
    connection.close()
