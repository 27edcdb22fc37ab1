"""Keeping what each service last said, and the lease on listening to it."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from inbox.chat.errors import PlaceRefused
from inbox.chat.queries.accounts import shared_channel
from inbox.core.send_errors import SendFailed
from inbox.core.transactions import atomic_write
from inbox.models import ChatAccount, ChatService
from inbox.oncall.actions.texts import skip_person

LEASE = timedelta(seconds=10)


@atomic_write
def record(service: str, **values: object) -> None:
    ChatService.objects.get_or_create(name=service)
    ChatService.objects.filter(name=service).update(**values)


@atomic_write
def record_failure(service: str, place: str, failure: SendFailed) -> None:
    now = timezone.now()
    if failure.retry_after:
        record(service, paused_until=now + timedelta(seconds=failure.retry_after))
    elif not isinstance(failure, PlaceRefused):
        record(service, sending_error=failure.reason, tried_at=now)
    elif place == shared_channel(service):
        record(service, channel_error=failure.reason, tried_at=now)
    else:
        for account in ChatAccount.objects.filter(service=service, user_id=place):
            ChatAccount.objects.filter(pk=account.pk).update(fault=failure.fault)
            skip_person(account.person)


def hold_lease(service: str, listener: str) -> bool:
    """Takes or renews it. False while another process has it."""
    now = timezone.now()
    others = ChatService.objects.filter(name=service).exclude(listener=listener)
    # One that ends further off than a lease lasts was taken by a wrong clock.
    if others.filter(lease_ends_at__range=(now, now + 2 * LEASE)).exists():
        return False
    return _take_lease(service, listener)


@atomic_write
def _take_lease(service: str, listener: str) -> bool:
    now = timezone.now()
    ChatService.objects.get_or_create(name=service)
    is_free = Q(listener=listener) | Q(lease_ends_at=None) | ~Q(lease_ends_at__range=(now, now + 2 * LEASE))
    return bool(
        ChatService.objects.filter(is_free, name=service).update(listener=listener, lease_ends_at=now + LEASE)
    )


@atomic_write
def release_lease(service: str, listener: str) -> None:
    ChatService.objects.filter(name=service, listener=listener).update(lease_ends_at=None)
