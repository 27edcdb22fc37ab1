"""Paging's parts of other features' pages."""

from typing import Any

from django import template
from django.utils import timezone

from inbox.config import current
from inbox.models import DeliveryStatus, Person
from inbox.oncall.queries import delivery, plan

register = template.Library()


@register.simple_tag
def can_page() -> bool:
    return current().can_page


@register.simple_tag
def shift_news(person: Person) -> list[str]:
    return plan.shift_news(person, timezone.now())


@register.inclusion_tag("oncall/sms_card.html")
def sms_card() -> dict[str, Any]:
    config = current()
    last = delivery.last_outcome() if config.sms_is_on else None
    faults = delivery.set_up_faults(timezone.now())
    last_failed = last is not None and last.fate not in last.WENT_OUT
    return {
        "sms_is_on": config.sms_is_on,
        "unset": config.twilio_unset,
        "last": last,
        "last_failed": last_failed,
        "last_is_unknown": last is not None and last.fate == DeliveryStatus.UNKNOWN,
        "faults": faults,
        "is_said_by_a_fault": any(last and last.error == fault for _, fault in faults),
    }
