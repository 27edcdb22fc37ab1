"""Flagging aged CRITICAL rows, and reminding of them."""

from datetime import datetime

from inbox.notices.actions import escalation


def escalate(now: datetime) -> None:
    """One step of the tick. It looks before it writes, so an idle tick takes no lock."""
    if escalation.escalation_is_due(now):
        escalation.escalate_aged_rows(now=now)
    if escalation.reminder_is_due(now):
        escalation.remind(now=now)
