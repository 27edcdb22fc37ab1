"""The tick's steps. Each reads before it writes, so an idle tick takes no lock."""

from datetime import datetime

from inbox.config import current
from inbox.notices.actions import escalation, notices, stuck


def escalate(now: datetime) -> None:
    if escalation.escalation_is_due(now):
        escalation.escalate_aged_rows(now=now)
    if escalation.reminder_is_due(now):
        escalation.remind(now=now)


def send_digests(now: datetime) -> None:
    if not current().notify_urls:
        return
    if notices.digest_due(now):
        notices.post_digest(now=now)
    if stuck.notice_is_due(now):
        stuck.post_stuck_rows(now=now)
    if notices.new_rows_are_due(now):
        notices.post_new_rows(now=now)
