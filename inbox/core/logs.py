"""Log lines that hold no tokens and no evidence."""

import logging
import re
import traceback
from types import TracebackType

from inbox.core.connection import first_line_of, is_outage
from inbox.core.masking import mask

_LINK_TOKEN = re.compile(r"(?<![\w-])[\w-]{43}(?![\w-])", re.ASCII)
_Raised = tuple[type[BaseException], BaseException, TracebackType | None] | tuple[None, None, None]


class SafeFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def formatMessage(self, record: logging.LogRecord) -> str:
        return _LINK_TOKEN.sub("[masked]", mask(super().formatMessage(record)))

    def formatException(self, ei: _Raised) -> str:
        kind, error, stack = ei
        if kind is None:
            return ""
        # An outage fails every poll and scrape, and its stack says nothing.
        frames = [] if is_outage(error) else traceback.format_tb(stack)
        return f"{''.join(frames)}{kind.__name__}: {mask(first_line_of(error))[:200]}"
