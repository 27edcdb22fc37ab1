"""A row's pictures, and what its earlier revisions carried."""

from collections.abc import Sequence
from typing import Any

from inbox.models import Attachment, Event


def pictures_of(blocker_id: int, ids: Sequence[int]) -> list[Attachment | None]:
    """In order and without their bytes. None stands for one that was pruned."""
    found = Attachment.objects.filter(blockers=blocker_id).defer("content").in_bulk(ids)
    return [found.get(number) for number in ids]


def earlier_question(blocker_id: int, revision: int) -> dict[str, Any] | None:
    events = Event.objects.filter(blocker_id=blocker_id, question__revision=revision)
    return events.order_by("-pk").values_list("question", flat=True).first()
