"""Linked accounts, and how each service is doing."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet

from inbox.chat.rules.noise import quiet_ends
from inbox.config import current
from inbox.core.errors import Forbidden
from inbox.core.links import base_url
from inbox.core.zones import zone_of
from inbox.models import ChatAccount, ChatService
from inbox.notices.queries import tests_under_way

SLACK, TELEGRAM = SERVICES = ("slack", "telegram")


def linked_accounts() -> QuerySet[ChatAccount]:
    return ChatAccount.objects.filter(service__in=current().chat_services).select_related("person")


def account_of(service: str, user_id: str) -> ChatAccount | None:
    return linked_accounts().filter(service=service, user_id=user_id).first()


def responder(service: str, user_id: str) -> ChatAccount:
    """Someone who has left gets the same words as a stranger."""
    account = account_of(service, user_id)
    if account is None or not account.person.is_active:
        raise Forbidden(
            f"This {service.title()} account is not linked, so nothing was done. "
            "Link it in the inbox, under Settings, Chat."
        )
    if not account.person.can_answer:
        raise Forbidden(f"A viewer cannot answer. Read the rows at {base_url()}/")
    return account


def quiet_until(account: ChatAccount, now: datetime) -> datetime | None:
    return quiet_ends(now, start=account.quiet_from, end=account.quiet_until, zone=zone_of(account.person))


def shared_channel(service: str) -> str:
    return current().slack_channel if service == SLACK else ""


def state_of(service: str) -> ChatService:
    return ChatService.objects.filter(name=service).first() or ChatService(name=service)


@dataclass(frozen=True)
class Health:
    name: str
    state: ChatService
    problems: list[str]
    is_listening: bool
    is_being_tested: bool


def health_of(service: str, now: datetime) -> Health:
    state = state_of(service)
    errors = (state.sending_error, state.listening_error, shared_channel(service) and state.channel_error)
    is_listening = bool(state.lease_ends_at and state.lease_ends_at > now and not state.listening_error)
    problems = list(dict.fromkeys(filter(None, errors)))
    return Health(service, state, problems, is_listening, bool(tests_under_way(service)))
