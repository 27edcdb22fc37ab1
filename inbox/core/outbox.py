"""Queueing a message inside the transaction of the change that causes it."""

from datetime import datetime
from typing import Any

from django.utils import timezone

from inbox.core.signals import nudge
from inbox.models import Message


def enqueue(
    channel: Message.Channel,
    *,
    purpose: str,
    destination: str,
    payload: dict[str, Any],
    due_at: datetime | None = None,
) -> Message:
    now = timezone.now()
    nudge()
    return Message.objects.create(
        channel=channel,
        purpose=purpose,
        destination=destination,
        payload=payload,
        due_at=due_at or now,
        created_at=now,
    )
