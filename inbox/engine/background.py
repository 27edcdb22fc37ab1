"""Running database work on a thread that lives for ever."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from inbox.core.connection import cause_of, drop_if_dead, is_outage, start_afresh

logger = logging.getLogger(__name__)


@contextmanager
def surviving(what: str) -> Iterator[None]:
    """Logs a failure instead of ending the thread, and replaces a connection that has died."""
    try:
        drop_if_dead()
        yield
    except Exception as error:
        if is_outage(error):
            logger.error("%s cannot use the database: %s", what, cause_of(error))
        else:
            logger.exception("%s failed", what)
        start_afresh()
