"""Uploading pictures, tying them to rows, and dropping those that no row uses."""

import hashlib
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db.models import Sum
from django.db.models.functions import Greatest
from django.utils import timezone

from inbox.blockers.rules.pictures import Picture, read_picture
from inbox.config import current
from inbox.core.errors import Invalid, TooMany
from inbox.core.transactions import advisory_lock, atomic_write
from inbox.models import Agent, Attachment, Blocker

_DAY = timedelta(days=1)
_MEGABYTE = 1024 * 1024
_LEAST_CHARGE = 20 * 1024  # so that the quota limits the number of tiny pictures too
_DROPPED_A_TICK = 50


def upload(*, agent: Agent, content: bytes) -> int:
    """Returns its id. The same bytes get the same id, so a retry stores nothing more."""
    sha256 = hashlib.sha256(content).hexdigest()
    if known := _renew(agent, sha256):
        return known
    _refuse_past_the_quota(agent, len(content))  # before the costly unpacking
    return _store(agent, content, sha256, read_picture(content))


def contents_of(ids: Sequence[int], *, agent: Agent) -> dict[int, str]:
    """The hash of each, in the order given. Another agent's is refused in the same words as none at all."""
    if not ids:
        return {}
    found = dict(Attachment.objects.filter(agent=agent, pk__in=ids).values_list("pk", "sha256"))
    if unknown := [pk for pk in ids if pk not in found]:
        raise _no_such_upload(unknown[0])
    return {pk: found[pk] for pk in ids}


def attach(row: Blocker) -> None:
    """Keeps the row's pictures from expiring. The caller holds the row's lock."""
    for pk in sorted(row.attachments):
        if not Attachment.objects.filter(pk=pk).update(expires_at=None):
            raise _no_such_upload(pk)
        Attachment.blockers.through.objects.get_or_create(attachment_id=pk, blocker_id=row.pk)


def detach(blocker_ids: Sequence[int], *, now: datetime) -> None:
    """A picture that no other row uses goes with the next tick."""
    uses = Attachment.blockers.through.objects.filter(blocker_id__in=blocker_ids)
    pictures = Attachment.objects.select_for_update().filter(pk__in=uses.values("attachment_id"))
    ids = list(pictures.order_by("pk").values_list("pk", flat=True))
    uses.delete()
    Attachment.objects.filter(pk__in=ids, blockers=None).update(expires_at=now)


def drop_unused_uploads(now: datetime) -> None:
    if Attachment.objects.filter(expires_at__lte=now).exists():
        _drop(now)


@atomic_write
def _drop(now: datetime) -> None:
    unused = Attachment.objects.select_for_update(skip_locked=True).filter(expires_at__lte=now)
    ids = list(unused.values_list("pk", flat=True)[:_DROPPED_A_TICK])
    Attachment.objects.filter(pk__in=ids).only("pk").delete()


@atomic_write
def _renew(agent: Agent, sha256: str) -> int | None:
    same = Attachment.objects.filter(agent=agent, sha256=sha256)
    same.exclude(expires_at=None).update(expires_at=timezone.now() + _DAY)
    return same.values_list("pk", flat=True).first()


@atomic_write
def _store(agent: Agent, content: bytes, sha256: str, picture: Picture) -> int:
    advisory_lock("uploads", agent.pk)
    if known := _renew(agent, sha256):
        return known
    _refuse_past_the_quota(agent, len(content))
    now = timezone.now()
    stored = Attachment.objects.create(
        agent=agent,
        sha256=sha256,
        **picture._asdict(),
        size=len(content),
        uploaded_at=now,
        expires_at=now + _DAY,
        content=content,
    )
    return stored.pk


def _refuse_past_the_quota(agent: Agent, size: int) -> None:
    megabytes = current().upload_mb_per_agent_per_day
    today = Attachment.objects.filter(agent=agent, uploaded_at__gt=timezone.now() - _DAY)
    used = today.aggregate(used=Sum(Greatest("size", _LEAST_CHARGE), default=0))["used"]
    if megabytes and used + max(size, _LEAST_CHARGE) > megabytes * _MEGABYTE:
        raise TooMany(
            f"This picture would take the agent past its {megabytes} MB of uploads a day "
            "(INBOX_UPLOAD_MB_PER_AGENT_PER_DAY). File without it, or try later.",
            code="upload_quota",
            retry_after=3600,
            field="attachment",
        )


def _no_such_upload(attachment_id: int) -> Invalid:
    return Invalid(
        f"`attachments` names {attachment_id}, which is not an upload of yours. An upload that no row uses "
        "goes after a day.",
        field="attachments",
    )
