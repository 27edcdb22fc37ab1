"""Warnings that no channel took: noted on their rows, and made up for when a channel works again."""

from datetime import datetime

from inbox.core.durations import counted
from inbox.core.events import record_events
from inbox.core.transactions import advisory_lock
from inbox.models import Event, Message
from inbox.notices import queries
from inbox.notices.actions.notices import post_notice

_NAMES = {"escalation": "the escalation", "reminder": "the reminder", "missed": "the repeated warning"}


def follow_up(message: Message, now: datetime) -> None:
    """Called after each try of a notice."""
    if message.state == Message.State.CANCELLED:
        return
    advisory_lock("missed-warnings")  # Of two copies that fail together, the second must see the first.
    if _was_taken(message):
        _make_up(message, now)
    elif message.tries == 1 and queries.is_warning(message) and _failed_everywhere(message):
        detail = f"no notify channel took {_name(message)}"
        rows = queries.warned_rows().filter(pk__in=message.payload["about"])
        # The daily reminder must not fill the history with the same line.
        ids = [pk for pk, said in rows.values_list("pk", "last_said") if said != detail]
        record_events(ids, Event.NOTICE_MISSED, at=now, detail=detail)


def _was_taken(message: Message) -> bool:
    return message.state == Message.State.SENT or bool(message.payload.get("reached"))


def _failed_everywhere(message: Message) -> bool:
    """True from each copy's first failure on: the retries last half a day, too long to keep silent."""
    copies = Message.objects.filter(pk__in=message.payload.get("copies", [message.pk]))
    return all(copy.error and not _was_taken(copy) for copy in copies)


def _make_up(taken: Message, now: datetime) -> None:
    unfinished = Message.objects.filter(due_at__isnull=False).exclude(pk=taken.pk)
    # Sifted here, or SQLite would choose the index of every message ever sent.
    queued = [
        pk
        for pk, *where in unfinished.values_list("pk", "channel", "destination")
        if where == [taken.channel, taken.destination]
    ]
    if taken.purpose == queries.TEST:  # Whoever has mended the channel should not wait hours for a retry.
        waiting = Message.objects.filter(pk__in=queued, state=Message.State.PENDING)
        free = waiting.select_for_update(skip_locked=True).values_list("pk", flat=True)
        Message.objects.filter(pk__in=list(free)).update(due_at=now)
    if not (missed := queries.missed_rows()):
        return
    told = _warns_of(taken)
    detail = f"a notify channel took {_name(taken)}"
    record_events([pk for pk in missed if pk in told], Event.NOTICE_MADE_UP, at=now, detail=detail)
    covered = told.union(*map(_warns_of, Message.objects.filter(pk__in=queued)))
    if owed := [pk for pk in missed if pk not in covered]:
        which = f"#{owed[0]}" if len(owed) == 1 else counted(len(owed), "blocker")
        post_notice(
            purpose="missed", subject=f"Still open, and an earlier warning was lost: {which}", about=owed
        )


def _warns_of(message: Message) -> set[int]:
    return set(message.payload["about"]) if queries.is_warning(message) else set()


def _name(message: Message) -> str:
    return _NAMES.get(message.purpose) or f"“{message.payload['subject']}”"
