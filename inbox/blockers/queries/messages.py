from collections import defaultdict
from collections.abc import Iterable

from inbox.models import Blocker, Event


def messages_of(rows: Iterable[Blocker]) -> defaultdict[int, list[Event]]:
    """By row, oldest first. One query, or none if no row has any."""
    found = defaultdict(list)
    if ids := [row.pk for row in rows if row.conversation]:
        for event in Event.objects.filter(blocker_id__in=ids, kind__in=Event.MESSAGES).order_by("pk"):
            found[event.blocker_id or 0].append(event)
    return found
