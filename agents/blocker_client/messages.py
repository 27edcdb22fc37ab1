"""Telling a waiting caller what a person asked back."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping
from typing import Any

from blocker_client.row import Row

log = logging.getLogger("blocker_client")
OnMessage = Callable[[Row, Mapping[str, Any]], object]


class Listener:
    """For one wait. It passes on what was unanswered when the wait began, and all that comes after."""

    def __init__(self, on_message: OnMessage | None, until_message: bool) -> None:
        self._on_message = on_message or _log
        self._until_message = until_message
        self._heard: int | None = None

    def hear(self, row: Row) -> bool:
        """Whether the wait should end here, for the caller to reply."""
        if row.other_question:
            return False
        if self._heard is None:
            replies = (place for place, each in enumerate(row.messages, 1) if each["by"] == "agent")
            self._heard = max(replies, default=0)
        news, self._heard = row.messages[self._heard :], len(row.messages)
        for message in news:
            if message["by"] == "person":
                self._on_message(row, message)
        return self._until_message and row.guidance == "reply"


def _log(row: Row, message: Mapping[str, Any]) -> None:
    if row.status == "open":
        log.warning("%s asks on #%d, and waits for a reply: %s", message["from"], row.id, message["text"])
