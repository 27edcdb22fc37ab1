"""What is remembered about a job from one run to the next."""

from __future__ import annotations

import logging
import os
import time
from dataclasses import dataclass, field
from typing import Any

from blocker_client import state
from blocker_client.client import Client
from blocker_client.errors import BlockerError
from blocker_client.stuck import StuckDetector
from blocker_client.stuck.report import Report

log = logging.getLogger("blocker_client")

# Under an hour, so that an hourly job is never skipped for being a moment early.
_LONGEST_PAUSE = 55 * 60


@dataclass
class BackOff:
    """A failing job sits out one turn, then two, then four. Turns are counted, since --every is optional."""

    pause: int = 1
    skipped: int = 0
    tried_at: float = field(default_factory=lambda: time.time())

    @property
    def is_due(self) -> bool:
        return self.skipped >= self.pause or not 0 <= time.time() - self.tried_at < _LONGEST_PAUSE

    def note_try(self) -> None:
        self.pause, self.skipped, self.tried_at = 2 * max(self.skipped, 1), 0, time.time()


@dataclass
class Job:
    name: str
    instance: str = ""
    successes: int = 0  # of a job that waits on others, only the runs that got further
    last_result: str = ""  # a digest of what the last successful run printed or wrote
    detector: StuckDetector = field(default_factory=StuckDetector)
    failures: list[list[str]] = field(default_factory=list)  # the last runs, while they all failed
    unwritten: int = 0  # runs in a row that broke --must-write
    silenced: dict[str, float] = field(default_factory=dict)  # pattern: until when
    pattern: str = ""  # what `report` is about
    report: Report | None = None  # the row that holds the job
    back_off: BackOff | None = None  # with it, `report` is about failures, and the job is tried again
    recovered: bool = False  # a try succeeded, and `report` is yet to be withdrawn
    to_close: list[Report] = field(default_factory=list)
    stopped: str = ""  # why only a person restarts it
    stop_row: int = 0  # the row whose answer stopped it
    answer: dict[str, str] = field(default_factory=dict)  # variables for the next run

    def start_afresh(self) -> None:
        """Lift any hold, and forget the runs that led to it."""
        if self.report:
            self.to_close.append(self.report)
        self.drop_report()
        self.stopped, self.stop_row, self.failures, self.unwritten = "", 0, [], 0
        self.detector.reset()

    def drop_report(self) -> None:
        self.report, self.back_off, self.recovered = None, None, False

    def close_rows(self, client: Client, note: str) -> None:
        self.to_close = [report for report in self.to_close if not report.close(client, note)]


def save(job: Job, path: str) -> None:
    nested = {
        "detector": job.detector.to_dict(),
        "report": job.report and vars(job.report),
        "back_off": job.back_off and vars(job.back_off),
        "to_close": [vars(report) for report in job.to_close],
    }
    state.write_json(path, {**vars(job), **nested})


def load(path: str) -> Job | None:
    saved = state.read_json(path)
    if saved is None:
        return None
    try:
        nested: dict[str, Any] = {
            "detector": StuckDetector.from_dict(saved["detector"]),
            "report": Report(**saved["report"]) if saved["report"] else None,
            "back_off": BackOff(**saved["back_off"]) if saved.get("back_off") else None,
            "to_close": [Report(**report) for report in saved["to_close"]],
        }
        # An older client's record lacks the newer fields.
        return Job(**{name: saved[name] for name in Job.__dataclass_fields__ if name in saved} | nested)
    except (KeyError, TypeError, ValueError) as error:
        raise state.UnreadableState(f"Cannot read {path}: it is not a job's record.") from error


def load_or_start(path: str, *, name: str, instance: str) -> Job:
    """A damaged record must not stop a job for ever, so it is set aside."""
    try:
        return load(path) or Job(name, instance)
    except state.NewerState:
        raise
    except state.UnreadableState as error:
        os.replace(path, f"{path}.damaged")
        log.warning("%s It is now %s.damaged, and the job starts with no history.", error, path)
        return Job(name, instance)


def path_for(client: Client, name: str) -> str:
    return os.path.join(folder(client.settings.state_dir), f"{_owner(client)}-{_key(client, name)}.json")


def is_shown_as(name: str, job: Job, path: str) -> bool:
    """Whether this is the job's name on the Agents page, such as `cron/export`."""
    agent, _, copy = name.partition("/")
    owners = tuple(f"{state.digest(owner)}-" for owner in (agent, name))
    return copy == (job.instance or job.name) and os.path.basename(path).startswith(owners)


def first_job_path(client: Client) -> str:
    return os.path.join(folder(client.settings.state_dir), "first", f"{_owner(client)}.json")


def folder(state_dir: str) -> str:
    return os.path.join(state_dir, "jobs")


def _key(client: Client, name: str) -> str:
    return state.digest(client.settings.instance, name)


def _owner(client: Client) -> str:
    """Jobs belong to the agent's name, so that a new token or address does not lift a `stop`.

    The name is asked for once for each token. If the inbox is away just then, the token stands in for it.
    """
    token = state.digest(client.settings.token)
    path = os.path.join(folder(client.settings.state_dir), "owners", f"{token}.json")
    with state.locked(f"{path}.lock"):
        try:
            if saved := state.read_json(path):
                return str(saved["owner"])
        except (state.UnreadableState, KeyError):
            pass
        try:
            owner = state.digest(str(client.me().get("agent")))
        except BlockerError:
            owner = token
        state.write_json(path, {"owner": owner})
        return owner
