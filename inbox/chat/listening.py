"""Listening to the chat services from `serve`. One process at a time does, under a lease in the database."""

import logging
import secrets
import threading
from functools import partial

from django.db import connection

from inbox.chat.actions import health
from inbox.chat.doors import CLIENTS, LISTENERS
from inbox.core import reserve
from inbox.core.connection import logging_failures
from inbox.core.send_errors import SendFailed

logger = logging.getLogger(__name__)

_RENEW_SECONDS = 2.0
_PAUSES = (1, 2, 5, 10, 20)  # seconds, after failures in a row


class Listener:
    def __init__(self, service: str) -> None:
        self._service, self._name = service, secrets.token_hex(8)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._keep_lease, name=f"{service}-lease", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """A poll that is under way is left behind. What it brings is not confirmed, and so comes again."""
        self._stopping.set()
        self._thread.join()

    def _keep_lease(self) -> None:
        term: _Term | None = None
        while not self._stopping.is_set():
            is_ours = False
            with logging_failures(f"The listener for {self._service}"):
                is_ours = reserve.run(partial(health.hold_lease, self._service, self._name))
            if is_ours and term is None:
                term = _Term(self._service)
            elif term and not is_ours:
                term.ended.set()
                term = None
            self._stopping.wait(_RENEW_SECONDS)
        if term:
            term.ended.set()
            with logging_failures(f"The listener for {self._service}"):
                health.release_lease(self._service, self._name)
        connection.close()


class _Term:
    """Listens for as long as the lease is held."""

    def __init__(self, service: str) -> None:
        self.ended = threading.Event()
        self._service, self._failures, self._is_through = service, 0, False
        threading.Thread(target=self._run, name=f"{service}-listener", daemon=True).start()

    def _run(self) -> None:
        while not self.ended.is_set():
            pause: float = _PAUSES[min(self._failures, len(_PAUSES) - 1)]
            with logging_failures(f"The listener for {self._service}"):
                try:
                    self._record(bot_name=CLIENTS[self._service].check())
                    LISTENERS[self._service](self.ended, self._got_through)
                except SendFailed as failure:
                    pause = failure.retry_after or _PAUSES[min(self._failures, len(_PAUSES) - 1)]
                    self._failed(failure)
            self._failures, self._is_through = self._failures + 1, False
            self.ended.wait(pause)
        connection.close()

    def _record(self, **facts: str) -> None:
        reserve.run(partial(health.record, self._service, **facts))

    def _got_through(self) -> None:
        if not self._is_through:
            self._record(listening_error="")
        self._failures, self._is_through = 0, True

    def _failed(self, failure: SendFailed) -> None:
        """One lost connection is routine."""
        if self._failures and not self.ended.is_set():
            logger.warning("Nothing from %s is heard: %s", self._service, failure.reason)
            self._record(listening_error=failure.reason)
