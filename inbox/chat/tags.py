"""What other features' pages show of chat."""

from typing import Any

from django import template
from django.utils import timezone

from inbox.chat.queries.accounts import SERVICES, health_of, linked_accounts, shared_channel
from inbox.config import current

register = template.Library()


@register.simple_tag
def chat_services() -> list[dict[str, Any]]:
    on, now = current().chat_services, timezone.now()
    accounts = list(linked_accounts().filter(person__is_active=True).order_by("person__username"))
    return [
        {
            "name": name,
            "health": health_of(name, now) if name in on else None,
            "accounts": [account for account in accounts if account.service == name],
            "channel": shared_channel(name),
        }
        for name in SERVICES
    ]


@register.simple_tag
def chat_problems() -> list[str]:
    return [
        problem for name in current().chat_services for problem in health_of(name, timezone.now()).problems
    ]
