"""How texts are faring: for one person, and for the inbox."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from inbox.blockers.queries.approvals import Team
from inbox.config import current
from inbox.core.names import listing
from inbox.models import DeliveryStatus, Override, Person, Phone, RotaMember, Text
from inbox.oncall.queries.ways import SMS, accounts_of, phone_of, ways_to, why_no_texts, why_unreachable
from inbox.oncall.sms.rules.twilio_errors import SET_UP_FOR_ONE_NUMBER, ErrorCategory

_TEXTS_SHOWN = 5


@dataclass(frozen=True)
class Reach:
    """How someone is paged."""

    number: str
    chats: list[str]
    problems: list[str]
    is_unreachable: bool = False


def present_sender() -> str:
    """Differs after any change to Twilio's settings. What failed before it may work now."""
    return salted_hmac("sender", repr(current().twilio_set_up), algorithm="sha256").hexdigest()[:16]


def knows_the_sender(text: Text) -> bool:
    """Whether the number has had a text, and so the way to opt out, since the settings last changed."""
    earlier = _texts_to(text.person).filter(number=text.number, sender=present_sender())
    return earlier.filter(fate__in=Text.WENT_OUT).exists()


def last_texts(person: Person) -> list[Text]:
    return list(_texts_to(person)[:_TEXTS_SHOWN])


def last_code(person: Person) -> Text | None:
    return _texts_to(person).filter(purpose=Text.CODE).first()


def last_outcome() -> Text | None:
    """The inbox's last text that went out or failed to, unless the settings have changed since."""
    return _last_tried(Text.objects.filter(channel=SMS).select_related("person").order_by("-pk"))


def phone_problem(person: Person) -> str:
    """A sentence on why texts to their confirmed number do not arrive, or nothing."""
    if not (number := phone_of(person).number):
        return ""
    if why := why_no_texts(person):
        return f"{person.name} {why}."
    last = _last_tried(_texts_to(person).filter(number=number)) if current().sms_is_on else None
    if last is None or last.fate != DeliveryStatus.FAILED or last.error_category is ErrorCategory.OPTED_OUT:
        return ""
    is_mended = last.error_category is not ErrorCategory.PASSING and not person.phone.fault
    return "" if is_mended else f"The last text failed. {last.error}"


def reach_of(person: Person) -> Reach:
    if why := why_unreachable(person):
        return Reach("", [], [f"{person.name} {why}."], is_unreachable=True)
    # With nothing set up, numbers show all the same, so that a rota can be prepared.
    by_text = current().sms_is_on or not current().can_page
    problems = [phone_problem(person) if by_text else ""]
    problems += [f"{person.name} {each.fault}." for each in accounts_of(person) if each.fault]
    return Reach(
        str(person.phone.number) if by_text and not why_no_texts(person) else "",
        [way.channel.title() for way in ways_to(person) if way.channel != SMS],
        list(filter(None, problems)),
    )


def set_up_faults(now: datetime) -> list[tuple[str, str]]:
    """Whose texts fail for a cause that an admin must mend, and that cause, for as long as it may last."""
    names: dict[str, list[str]] = {}
    faulty = Phone.objects.exclude(fault="").select_related("person").order_by("person__username")
    for phone in faulty if current().sms_is_on else ():
        if phone.error_category is ErrorCategory.SET_UP and _still_matters(phone, now):
            names.setdefault(phone.fault, []).append(phone.person.name)
    return [(listing(people), fault) for fault, people in sorted(names.items())]


def _still_matters(phone: Phone, now: datetime) -> bool:
    person = phone.person
    if why_no_texts(person) or not _last_tried(_texts_to(person).filter(fate=DeliveryStatus.FAILED)):
        return False
    return (
        phone.fault_code not in SET_UP_FOR_ONE_NUMBER
        or RotaMember.objects.filter(person=person).exists()
        or Override.objects.filter(person=person, ends_at__gt=now).exists()
        or any(person.name in rule.approvers for rule in Team().rules)
    )


def _texts_to(person: Person) -> QuerySet[Text]:
    return Text.objects.filter(person=person, channel=SMS).order_by("-at", "-pk")


def _last_tried(newest_first: QuerySet[Text]) -> Text | None:
    last = newest_first.exclude(fate__in=(DeliveryStatus.WAITING, DeliveryStatus.CANCELLED)).first()
    # Texts from before senders were recorded have none.
    return last if last and last.sender in ("", present_sender()) else None
