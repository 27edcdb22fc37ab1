"""Joins the detector to the inbox: nudge first, file one row if the loop goes on, pass on the answer."""

from __future__ import annotations

import time

from blocker_client import state
from blocker_client.errors import BlockerError
from blocker_client.settings import REQUEST_TIMEOUT

from .detector import StuckDetector
from .report import CONTINUE, OPEN, RETHINK, SENT_BACK, STOP, WITHDRAWN, Report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from os import PathLike
    from typing import Any

    from blocker_client.client import Client

    from .detector import Direction
    from .patterns import Stuck

ASK_EVERY = 10.0
# So many steps without an alarm show that a nudge worked, or that an open row has become moot.
_NUDGE_LASTS, _ROW_LASTS = 20, 50
# A nudged agent gets room to recover: little if it does the very same again, and more while it tries things.
_EXACT_PATTERNS = ("repeat", "cycle", "no_effect")
_EXACT_ALARMS_TO_FILE, _ALARMS_TO_FILE = 2, 8
_MEANINGS = {
    CONTINUE: "This is intended: carry on",
    RETHINK: "Drop this approach and try another",
    STOP: "Give up this task",
}
_ANSWERS = {
    CONTINUE: "A person answered continue: the repetition is fine, so carry on.",
    RETHINK: "A person answered rethink: drop this approach, check your assumptions, and try another.",
    STOP: "A person answered stop: do no more on this task, and report where it stands.",
    SENT_BACK: "A person sent back the report that you are stuck. Follow their note.",
}


class Advice(str):
    """Words for the agent. `kind` is nudge, filed, waiting, continue, rethink, stop or sent_back."""

    kind: str
    blocker_id: int | None

    def __new__(cls, text: str, kind: str = "nudge", blocker_id: int | None = None) -> Advice:
        advice = super().__new__(cls, text)
        advice.kind, advice.blocker_id = kind, blocker_id or None
        return advice


class Guard:
    """Feed it every step, and show the agent whatever it returns. Trouble with the inbox never raises.

    `name` says in the row what is stuck. `quiet_for` is how many seconds `continue` silences a pattern.
    With `path`, the guard's state and its detector's are kept in that file, from one process to the next.
    """

    _DURABLE = True
    _REQUEST_TIMEOUT = REQUEST_TIMEOUT

    def __init__(
        self,
        client: Client | None = None,
        detector: StuckDetector | None = None,
        *,
        name: str = "The agent",
        quiet_for: float = 3600,
        path: str | PathLike[str] | None = None,
    ) -> None:
        self.detector = detector or StuckDetector()
        self._client, self._name, self._quiet_for, self._path = client, name, quiet_for, path
        self._patterns: list[str] = []  # those seen since the nudge
        self._alarms: list[str] = []  # the pattern of each since the nudge, until a row is filed
        self._calm = 0
        self._silenced: dict[str, float] = {}
        self._declared: list[int] = []  # waits that the agent declared in its own steps
        self._report: Report | None = None
        self._asked_at = 0.0
        self._reachable = True
        self._stop: str | None = None
        if path is not None and (saved := state.read_json(path)):
            self._restore(saved)

    @property
    def stopped(self) -> bool:
        """Whether a person answered `stop`. It holds until `reset`."""
        return self._stop is not None

    def observe(self, action: object, output: object, *, failed: bool | None = None) -> Advice | None:
        return self._react(self.detector.observe(action, output, failed=failed))

    def observe_effect(
        self, action: object, *, before: Any, after: Any, expect: Direction = "change"
    ) -> Advice | None:
        return self._react(self.detector.observe_effect(action, before=before, after=after, expect=expect))

    def declare_wait(self, match: str = "", *, seconds: float) -> None:
        self.detector.declare_wait(match, seconds=seconds)
        self._save()

    def reset(self) -> None:
        """Start a new task: forget the steps, the nudge and a `stop`. An open row stays open."""
        self.detector.reset()
        self._patterns, self._stop = [], None
        self._save()

    def _react(self, stuck: Stuck | None) -> Advice | None:
        if stuck and self._silenced.get(stuck.pattern, 0) > time.time():
            stuck = None
        self._calm = 0 if stuck else self._calm + 1
        advice = self._advise(stuck)
        if stuck and advice and advice.kind in ("nudge", "filed", "waiting"):
            self._patterns = sorted({*self._patterns, stuck.pattern})
        elif self._calm >= _NUDGE_LASTS and not self._report:
            self._patterns = []
        self._save()
        return advice

    def _advise(self, stuck: Stuck | None) -> Advice | None:
        if self._report:
            return self._follow(self._report, stuck)
        if not stuck:
            return None
        if self._stop:
            return Advice(self._stop, STOP)
        if not self._patterns:
            self._alarms = []
            return Advice(self._nudge(stuck))
        self._alarms.append(stuck.pattern)
        exact = sum(pattern in _EXACT_PATTERNS for pattern in self._alarms)
        if exact < _EXACT_ALARMS_TO_FILE and len(self._alarms) < _ALARMS_TO_FILE:
            self._patterns = sorted({*self._patterns, stuck.pattern})
            return None
        action = f"{self._name} seems stuck, and carried on after a nudge. {stuck.reason}"
        self._report = Report.about(stuck, action=action[:1000], meanings=_MEANINGS, pick=RETHINK)
        self._save()  # first, so that a process killed while filing cannot file a second row
        self._ask(self._report, only_file=True)
        return self._waiting(self._report, stuck, "filed")

    def _nudge(self, stuck: Stuck) -> str:
        return (
            f"You may be stuck. {stuck.reason} What has changed since your first try? If nothing has, trying "
            "again will not help: file a blocker yourself, with what you tried and what is missing, and take "
            "other work. Never work round a refusal. If this goes on, a person will be asked."
        )

    def _waiting(self, report: Report, stuck: Stuck, kind: str) -> Advice:
        text = (
            f"You seem stuck. {stuck.reason} This is reported as {report.label}. Leave this approach until a "
            "person answers, and take work that does not depend on it."
        )
        return Advice(text, kind, report.blocker_id)

    def _follow(self, report: Report, stuck: Stuck | None) -> Advice | None:
        outcome = self._ask(report) if self._is_time_to_ask(alarmed=bool(stuck)) else OPEN
        if outcome == OPEN:
            if self._is_row_moot() and self._close(report, "The agent got going again by itself."):
                self._report, self._patterns = None, []
            return self._waiting(report, stuck, "waiting") if stuck else None
        self._close(report, "Passed on to the agent.")
        patterns, self._report, self._patterns = self._patterns, None, []
        if outcome == CONTINUE:
            patterns += [stuck.pattern] if stuck else []
            self._silenced.update(dict.fromkeys(patterns, time.time() + self._quiet_for))
        elif outcome != STOP:
            self.detector.reset()
        if outcome == WITHDRAWN:
            return None
        text = _ANSWERS[outcome] + (f" Their note: {report.note}" if report.note else "")
        self._stop = text if outcome == STOP else None
        return Advice(text, outcome, report.blocker_id)

    def _is_time_to_ask(self, *, alarmed: bool) -> bool:
        is_due = not 0 <= time.time() - self._asked_at < ASK_EVERY
        return is_due or self._is_row_moot() or (alarmed and self._reachable)

    def _is_row_moot(self) -> bool:
        return self._calm == _ROW_LASTS

    def _ask(self, report: Report, *, only_file: bool = False) -> str:
        self._asked_at, self._reachable, outcome = time.time(), False, OPEN
        try:
            if only_file:
                report.file(self._connect())
            else:
                outcome = report.outcome(self._connect())
            self._reachable = not report.spooled
        except BlockerError as error:
            import logging

            logging.getLogger("blocker_client").warning("The guard will try the inbox again later: %s", error)
        return outcome

    def _close(self, report: Report, note: str) -> bool:
        return self._reachable and report.close(self._connect(), note)

    def _connect(self) -> Client:
        if self._client is None:
            from blocker_client.client import Client

            self._client = Client(timeout=self._REQUEST_TIMEOUT)
        return self._client

    def _snapshot(self) -> dict[str, Any]:
        return {
            "detector": self.detector.to_dict(),
            "report": self._report and vars(self._report),
            "alarms": self._alarms,
            **{name: getattr(self, f"_{name}") for name in _SAVED},
        }

    def _save(self) -> None:
        if self._path is not None:
            state.write_json(self._path, self._snapshot(), durable=self._DURABLE)

    def _restore(self, saved: dict[str, Any]) -> None:
        try:
            settings = {"threshold": self.detector.threshold, "window": self.detector.window}
            vars(self.detector).update(vars(StuckDetector.from_dict({**saved["detector"], **settings})))
            self._report = Report(**saved["report"]) if saved["report"] else None
            vars(self).update({f"_{name}": saved[name] for name in _SAVED})
            self._alarms = saved.get("alarms", [])  # Version 0.1 saved none.
        except (KeyError, TypeError, ValueError) as error:
            raise state.UnreadableState(f"Cannot read {self._path}: it is not a guard's state.") from error


_SAVED = ("patterns", "calm", "silenced", "declared", "asked_at", "reachable", "stop")
