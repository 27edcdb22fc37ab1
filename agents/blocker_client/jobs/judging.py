"""Decide from one finished run, and those before it, whether a job is stuck."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from blocker_client import state
from blocker_client.checks import Check, Outcome
from blocker_client.stuck import Stuck
from blocker_client.stuck.detector import had_effect
from blocker_client.stuck.masking import MASK, ends, mask_output
from blocker_client.stuck.outcomes import error_in
from blocker_client.stuck.steps import SHOWN_AT_EACH_END

from .record import Job

if TYPE_CHECKING:
    from blocker_client.stuck.detector import Direction

FAILING, NO_EFFECT = "error_streak", "no_effect"
_FAILURES_TO_ALARM = 3
_SHORT_WORDS, _SHORT_BYTES, _FINISHED_WORDS, _IDLE_WORDS = 4, 60, 7, 20
_FINISHED = re.compile(r"\b(?:succe\w+|completed?|finished|done|passed|all good|alive|running)\b")
_IDLE = re.compile(
    r"\b(?:ok|nothing|no (?:new|changes?|updates?|work)|0 new|up.to.date|unchanged|healthy|idle)\b"
)


@dataclass(frozen=True)
class Run:
    label: str  # how the run is named in evidence
    status: int
    output: str  # what it printed
    written: str | None = None  # what it wrote to the watched files, if any are watched
    degraded: bool = False
    must_write: Sequence[str] = ()  # the globs, one of whose files it has to write to


class Probe:
    """Made before the run, when it takes its first reading."""

    def __init__(self, command: str, expect: Direction) -> None:
        # Standard error holds progress meters, which differ every time.
        self._check = Check(f"exec 2>/dev/null\n{command}")
        self.expect = expect
        self.before = self._check.run()

    @cached_property
    def result(self) -> tuple[bool, str]:
        """Whether the run had its effect, and the second reading."""
        after = self._check.run()
        try:
            return self._confirms(after), after.output
        except ValueError as error:
            return False, str(error)

    def _confirms(self, after: Outcome) -> bool:
        if not after.passed or error_in(mask_output(after.output)).startswith("http "):
            return False
        if not self.before.passed or not (after.output or self.before.output):
            return True  # a probe that prints nothing answers with its exit status alone
        return had_effect(self.before.output, after.output, self.expect)


def judge(job: Job, run: Run, probe: Probe | None) -> Stuck | None:
    """While something upstream is down, that has the row: failing or idling here is only its symptom."""
    if run.status != 0:
        return None if run.degraded else _failed(job, run)
    job.failures = []
    if run.written:
        job.unwritten = 0
    elif run.must_write and not run.degraded and (stuck := _wrote_nothing(job, run)):
        return stuck
    if probe and not run.degraded and (stuck := _probed(job, run, probe)):
        return stuck
    if run.written is None and (probe or run.degraded):
        return None
    text = run.output if run.written is None else run.written
    if is_status_line(text):
        return None
    if stuck := job.detector.observe("", text, failed=False):
        stuck.steps = [(run.label, output) for _, output in stuck.steps]
    return stuck


def got_further(job: Job, run: Run, probe: Probe | None) -> bool:
    """For a job that waits on others, where exit 0 may only mean "nothing for me yet"."""
    if run.status != 0:
        return False
    text = run.output if run.written is None else run.written
    # A file that differs only by its time may be a new record. A line that is printed is not.
    before, job.last_result = job.last_result, state.digest(run.written or mask_output(text))
    is_new = bool(text) and job.last_result != before
    return (probe.result[0] or (is_new and run.written is not None)) if probe else is_new


def is_status_line(text: str) -> bool:
    """Whether this is the "OK" or "no new mail" that a healthy job may print for ever."""
    words = [word for word in mask_output(text).split() if MASK not in word and re.search(r"\w", word)]
    line = " ".join(words)
    return bool(
        (len(words) <= _SHORT_WORDS and len(line.encode()) <= _SHORT_BYTES)
        or (len(words) <= _FINISHED_WORDS and _FINISHED.search(line))
        or (len(words) <= _IDLE_WORDS and _IDLE.search(line))
    )


def _failed(job: Job, run: Run) -> Stuck | None:
    ending = f"[exit {run.status}]" if run.status > 0 else f"[ended by signal {-run.status}]"
    evidence = [run.label, f"{ends(run.output, SHOWN_AT_EACH_END)}\n{ending}".lstrip()]
    job.failures = [*job.failures, evidence][-_FAILURES_TO_ALARM:]
    if len(job.failures) < _FAILURES_TO_ALARM:
        return None
    reason = f"Its last {_FAILURES_TO_ALARM} runs all failed."
    return Stuck(FAILING, reason, [(label, output) for label, output in job.failures])


def _wrote_nothing(job: Job, run: Run) -> Stuck | None:
    job.unwritten += 1
    if job.unwritten < _FAILURES_TO_ALARM:
        return None
    globs = " or ".join(f"`{glob}`" for glob in run.must_write)[:300]
    reason = f"Its last {_FAILURES_TO_ALARM} runs that exited 0 wrote nothing to {globs}."
    return Stuck(
        NO_EFFECT, reason, [(run.label, f"{ends(run.output, SHOWN_AT_EACH_END)}\n[exit 0]".lstrip())]
    )


def _probed(job: Job, run: Run, probe: Probe) -> Stuck | None:
    confirmed, shown = probe.result
    return job.detector._note_effect(run.label, probe.before.output, shown, probe.expect, confirmed=confirmed)
