"""Under which name a job beats.

The inbox keeps one heartbeat for each agent, so jobs that shared one would overwrite each other's interval
and hide each other's silence. The first named job with a schedule sends its beats as the agent, and the other
named jobs on this machine as copies of it. The inbox keeps the first under the job's name too, unless it is
too old to read `job`.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import partial

from blocker_client import state
from blocker_client.client import BEAT_TIMEOUT, Client
from blocker_client.errors import BlockerError
from blocker_client.row import Pulse

from . import record


class Beater:
    def __init__(
        self, client: Client, *, name: str, is_named: bool, every: float | None, waits_on: Sequence[str]
    ) -> None:
        """A job with no --name gets no heartbeat of its own: its made-up name changes with its command."""
        self._client, self._every, self._waits_on = client, every, waits_on
        self._job = {"name": name, "named": is_named}
        self._first_job = None
        if is_named and not client.settings.instance:
            was_chosen = os.path.exists(record.first_job_path(client))
            first = _first_job(client, candidate=name if every or waits_on else None)
            self._job["was_agent"] = was_chosen and first == name
            if first not in (None, name):
                self._client, self._first_job = _copy_of(client, name), first

    def beat(
        self, *, progress: str | None, blocked_by: int | None, stopped: str, stop_row: int, running: bool
    ) -> Pulse:
        """Without `progress`, it is the beat that starts a turn. `stopped` says why the job is off."""
        stop = {"stop": state.digest(stopped), "stop_row": stop_row or None} if stopped else {}
        send = partial(
            self._client.heartbeat,
            every=self._every,
            progress=progress,
            blocked_by=blocked_by,
            finished=bool(stopped),
            job={**self._job, "starting": progress is None, "running": running, **stop},
        )
        pulse = send(waits_on=self._waits_on)
        if self._first_job in pulse.unknown:  # so far, this inbox knows it only as the agent
            agent = str(self._client.me()["agent"]).partition("/")[0]
            self._waits_on = [agent if name == self._first_job else name for name in self._waits_on]
            self._first_job, pulse = None, send(waits_on=self._waits_on)
        return pulse


def _copy_of(client: Client, name: str) -> Client:
    mine = client.settings
    return Client(mine.url, mine.token, instance=name, state_dir=mine.state_dir, timeout=BEAT_TIMEOUT)


def _first_job(client: Client, *, candidate: str | None) -> str | None:
    """The job that beats under the agent's own name. The candidate becomes it if there is none yet."""
    path = record.first_job_path(client)
    try:
        with state.locked(f"{path}.lock"):
            if saved := state.read_json(path):
                return str(saved["job"])
            if candidate:
                state.write_json(path, {"job": candidate})
    except (OSError, KeyError, BlockerError):
        return None  # a shared heartbeat is better than a job that does not run
    return candidate
