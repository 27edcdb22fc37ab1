"""The ways by which a person can be paged now: their phone, and their linked chat accounts."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.utils.crypto import salted_hmac

from inbox.config import current
from inbox.core.tokens import sha256_hex
from inbox.models import ChatAccount, Message, Person, Phone
from inbox.oncall.sms.rules.twilio_errors import ErrorCategory

SMS = Message.Channel.SMS.value


@dataclass(frozen=True)
class Way:
    channel: str
    address: str
    recoveries: int

    @property
    def key(self) -> str:
        """Differs after anything that could make a failed page succeed, such as new credentials."""
        config = current()
        set_up = {
            SMS: config.twilio_set_up,
            "slack": (config.slack_bot_token, config.slack_api_url),
            "telegram": (config.telegram_token, config.telegram_api_url),
        }
        return salted_hmac("way", repr((self, set_up[self.channel])), algorithm="sha256").hexdigest()[:16]


def ways_to(person: Person) -> list[Way]:
    if not person.can_answer:
        return []
    ways = [
        Way(each.service, each.user_id, each.recoveries) for each in accounts_of(person) if not each.fault
    ]
    if current().sms_is_on and not why_no_texts(person):
        ways.insert(0, Way(SMS, str(person.phone.number), person.phone.recoveries))
    return ways


def hash_of(ways: Iterable[Way]) -> str:
    return sha256_hex(" ".join(sorted(way.key for way in ways)))


def phone_of(person: Person) -> Phone:
    """Unsaved, if they have never entered a number."""
    return getattr(person, "phone", None) or Phone(person_id=person.pk)


def accounts_of(person: Person) -> list[ChatAccount]:
    """On the services that are on."""
    return list(person.chat_accounts.filter(service__in=current().chat_services).order_by("service"))


def why_unreachable(person: Person) -> str:
    """The rest of a sentence that starts with their name, or nothing if they can be paged.

    While nothing is set up it speaks of their phone, so that a rota can be prepared.
    """
    config = current()
    if not person.can_answer or not config.chat_services:
        return why_no_texts(person)
    if ways_to(person):
        return ""
    chat = ", and ".join(each.fault for each in accounts_of(person)) or "has no linked chat account"
    return f"{why_no_texts(person)}, and {chat}" if config.sms_is_on else chat


def why_no_texts(person: Person) -> str:
    """The rest of a sentence that starts with their name, or nothing if their phone takes texts."""
    phone = phone_of(person)
    if not person.is_active:
        return "is deactivated"
    if not person.can_answer:
        return "is a viewer, and cannot answer"
    if not phone.number:
        return "has no confirmed phone number"
    if phone.opted_out:
        return "has opted out by texting STOP, until they text START"
    if phone.error_category is ErrorCategory.NUMBER:
        return f"takes no texts: {phone.fault[0].lower()}{phone.fault[1:].rstrip('.')}"
    return ""
