"""Flagging aged CRITICAL rows, and telling the notify channels. Nothing here sends a text."""

import json
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet

from inbox.blockers.actions.locking import blockers_for_update
from inbox.config import current
from inbox.core.durations import counted, in_words
from inbox.core.events import record_events
from inbox.core.marks import marked_at, marked_text
from inbox.core.set_marks import set_mark
from inbox.core.transactions import advisory_lock, atomic_write
from inbox.core.vocabulary import Impact, Status
from inbox.models import Blocker, Event
from inbox.notices import rules
from inbox.notices.actions.notices import post_notice
from inbox.notices.queries import critical_rows

_BACKLOG_MARK = "escalation-backlog"
_REMINDER_MARK = "reminder"
_ROWS_A_TICK = 2000


@dataclass
class _Backlog:
    """The flagged rows that wait for their notice, and when the last few notices went."""

    waiting: list[int]
    noticed_at: list[datetime]

    @classmethod
    def load(cls) -> "_Backlog":
        kept = json.loads(marked_text(_BACKLOG_MARK) or "{}")
        return cls(kept.get("waiting", []), [datetime.fromisoformat(at) for at in kept.get("noticed_at", [])])

    def save(self, now: datetime) -> None:
        recent = [at.isoformat() for at in rules.within_window(self.noticed_at, now)]
        text = json.dumps({"version": 1, "waiting": self.waiting, "noticed_at": recent})
        set_mark(_BACKLOG_MARK, at=now, text=text)

    def is_due(self, now: datetime) -> bool:
        return bool(self.waiting) and rules.may_notice_escalations(self.noticed_at, now)


def escalation_is_due(now: datetime) -> bool:
    return _aged(now).exists() or _Backlog.load().is_due(now)


@atomic_write
def escalate_aged_rows(*, now: datetime) -> None:
    """The flag never waits. The notice may, to take in the rows that follow."""
    advisory_lock(_BACKLOG_MARK)
    backlog = _Backlog.load()
    backlog.waiting += _flag(now)
    if backlog.is_due(now):
        waiting = set(backlog.waiting)
        rows = [row for row in _escalated(now).values_list("pk", "filed_at") if row[0] in waiting]
        backlog.waiting = []
        if rows:
            _post("escalation", rows, now)
            backlog.noticed_at.append(now)
    backlog.save(now)


def reminder_is_due(now: datetime) -> bool:
    every = current().remind_every
    return (
        bool(current().notify_urls)
        and rules.has_passed(every, since=marked_at(_REMINDER_MARK), now=now)
        and _escalated(now).filter(escalated_at__lte=now - every).exists()
    )


@atomic_write
def remind(*, now: datetime) -> None:
    advisory_lock(_REMINDER_MARK)
    if reminder_is_due(now) and (rows := list(_escalated(now).values_list("pk", "filed_at"))):
        set_mark(_REMINDER_MARK, at=now)
        _post("reminder", rows, now, prefix="Reminder: ")


def _aged(now: datetime) -> QuerySet[Blocker]:
    return critical_rows(filed_by=now - current().escalate_after).filter(escalated_at=None)


def _escalated(now: datetime) -> QuerySet[Blocker]:
    return critical_rows(filed_by=now).exclude(escalated_at=None)


def _flag(now: datetime) -> list[int]:
    found = list(_aged(now).values_list("pk", flat=True)[:_ROWS_A_TICK])
    # Any of them may have been answered or lowered before its lock was had.
    locked = blockers_for_update().filter(pk__in=found).order_by("pk").values_list("pk", "status", "impact")
    ids = [pk for pk, status, impact in locked if (status, impact) == (Status.OPEN, Impact.CRITICAL)]
    Blocker.objects.filter(pk__in=ids).update(escalated_at=now)
    detail = f"CRITICAL, and open for more than {in_words(current().escalate_after)}"
    record_events(ids, Event.ESCALATED, at=now, detail=detail)
    return ids


def _post(purpose: str, rows: list[tuple[int, datetime]], now: datetime, prefix: str = "") -> None:
    waited = in_words(now - max(filed_at for _, filed_at in rows))
    subject = f"#{rows[0][0]} has waited {waited}"
    if len(rows) > 1:
        subject = f"{counted(len(rows), 'CRITICAL blocker')} have waited {waited} or more"
    post_notice(purpose=purpose, subject=prefix + subject, about=[pk for pk, _ in rows])
