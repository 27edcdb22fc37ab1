"""Running database work on a thread that lives for ever."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from inbox.core.connection import close_if_unusable, first_line_of, is_outage, reset_connection

logger = logging.getLogger(__name__)


@contextmanager
def logging_failures(what: str) -> Iterator[None]:
    """Logs a failure instead of ending the thread, and replaces a connection that has died."""
    try:
        close_if_unusable()
        yield
    except Exception as error:
        if is_outage(error):
            logger.error("%s cannot use the database: %s", what, first_line_of(error))
        else:
            logger.exception("%s failed", what)
        reset_connection()
