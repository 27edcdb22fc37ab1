"""Queueing texts, and keeping what became of them.

Locks are taken in one order: a blocker or a message, then `lock_paging`. Nothing here locks a blocker, so
what happens to a text only wakes its rows' chains, and the engine draws the consequences one row at a time.
"""

from datetime import datetime

from django.db.models import F, QuerySet
from django.utils import timezone

from inbox.core.events import record_events
from inbox.core.outbox import enqueue
from inbox.core.signals import nudge
from inbox.core.state import claim_once_per_day
from inbox.core.transactions import advisory_lock, atomic_write, save_fields
from inbox.models import Agent, Event, Message, PageState, Person
from inbox.models.oncall import Chain, DeliveryStatus, Phone, Text
from inbox.notices.actions.notices import post_notice
from inbox.oncall.queries.ways import Way
from inbox.oncall.sms.rules import twilio_errors
from inbox.oncall.sms.rules.twilio_errors import ErrorCategory

_FATE_OF_STATUS = {
    **dict.fromkeys(("accepted", "queued", "sending"), DeliveryStatus.ACCEPTED),
    "sent": DeliveryStatus.SENT,
    **dict.fromkeys(("delivered", "read"), DeliveryStatus.DELIVERED),
    **dict.fromkeys(("undelivered", "failed", "canceled"), DeliveryStatus.FAILED),
}
_STILL_MOVING = [DeliveryStatus.WAITING, DeliveryStatus.UNKNOWN, DeliveryStatus.ACCEPTED, DeliveryStatus.SENT]


def lock_paging() -> None:
    advisory_lock("paging")


def queue_text(person: Person, *, number: str, purpose: str) -> Text:
    return _queue(person, Message.Channel.SMS, number, purpose=purpose)


def queue_page(person: Person, way: Way, *, due_at: datetime | None) -> Text:
    return _queue(
        person, Message.Channel(way.channel), way.address, purpose=Text.PAGE, way=way.key, due_at=due_at
    )


def _queue(
    person: Person,
    channel: Message.Channel,
    to: str,
    *,
    purpose: str,
    way: str = "",
    due_at: datetime | None = None,
) -> Text:
    message = enqueue(channel, purpose=purpose, destination=to, payload={}, due_at=due_at)
    return Text.objects.create(
        message=message,
        person=person,
        channel=channel,
        number=to,
        way=way,
        purpose=purpose,
        at=message.created_at,
    )


@atomic_write
def report_status(*, text_id: int | None, sid: str, status: str, error_code: int | None) -> None:
    """Twilio's word on a text. With `text_id` it is understood even before the send has been recorded."""
    lock_paging()
    texts = Text.objects.select_related("person").filter(copies__gt=0)
    text = (texts.filter(pk=text_id) if text_id else texts.filter(sid=sid)).first()
    fate = _FATE_OF_STATUS.get(status)
    if text is None or fate is None:
        return
    if text.sid not in (None, sid) and fate != DeliveryStatus.DELIVERED:
        return  # It is about a copy that was cut off, and another has gone out since.
    save_fields(text, sid=text.sid or sid)
    if fate == DeliveryStatus.FAILED:
        fail(text, twilio_errors.explain(error_code, otherwise="Twilio could not deliver it"), error_code)
    else:
        advance_status(text, fate)


def advance_status(text: Text, fate: DeliveryStatus) -> None:
    """Only ever forward, since Twilio's reports come late, twice and out of order."""
    if (
        text.fate not in _STILL_MOVING
        or fate in _STILL_MOVING[: _STILL_MOVING.index(DeliveryStatus(text.fate)) + 1]
    ):
        return
    name, had_gone_out = text.person.name, text.fate in Text.WENT_OUT
    save_fields(text, fate=fate)
    if fate in Text.WENT_OUT and not had_gone_out:
        save_fields(text, at=timezone.now(), error="", error_code=None)
        record_on_rows(text, f"Texted {name}." if text.is_sms else f"Paged {name} in {text.channel.title()}.")
    if text.is_sms and (fate == DeliveryStatus.DELIVERED or (fate in Text.WENT_OUT and not had_gone_out)):
        _clear_faults(text)
    if fate == DeliveryStatus.DELIVERED:
        record_on_rows(text, f"The text to {name} was delivered.")
    elif fate == DeliveryStatus.UNKNOWN:
        save_fields(text, failed_at=timezone.now())
        record_on_rows(text, f"{text.in_words} may or may not have gone out. {text.error}")
    if not had_gone_out:
        reschedule(Chain.objects.filter(pages__text=text))


def fail(text: Text, reason: str, code: int | None) -> None:
    if text.fate not in _STILL_MOVING:
        return
    save_fields(text, fate=DeliveryStatus.FAILED, failed_at=timezone.now(), error=reason, error_code=code)
    record_on_rows(text, f"{text.in_words} failed. {reason}")
    phone = Phone.objects.filter(person_id=text.person_id, number=text.number)
    if text.error_category is ErrorCategory.OPTED_OUT:
        phone.update(opted_out=True)
    elif text.error_category is not ErrorCategory.PASSING:
        phone.update(fault=reason, fault_code=code)
    if text.error_category is ErrorCategory.SET_UP and claim_once_per_day(f"twilio-error-{code}"):
        post_notice(purpose="twilio", subject="Texts are failing: Twilio needs an admin", lines=[reason])
    reschedule(Chain.objects.filter(pages__text=text))


def record_on_rows(text: Text, detail: str) -> None:
    rows = text.pages.filter(revision__isnull=False).values_list("chain__blocker_id", flat=True)
    record_events(list(rows), Event.PAGING, at=timezone.now(), detail=detail)


def reschedule(chains: QuerySet[Chain]) -> None:
    if lock_available(chains.filter(live=True)).update(due_at=timezone.now(), waits_for_people=False):
        nudge()


def skip_person(person: Person) -> None:
    """For someone who can no longer answer: no row waits out their turn."""
    lock_paging()
    reschedule(Chain.objects.filter(due_at__isnull=False, pages__text__person=person))


def page_held_rows(agent: Agent) -> None:
    """For an agent that may now page: its rows that have reached nobody are looked at again."""
    lock_paging()
    reschedule(Chain.objects.filter(agent=agent, blocker__page_state=PageState.NOT_PAGED))


@atomic_write
def reschedule_waiting_for_people(blocker_ids: list[int]) -> None:
    lock_paging()
    reschedule(Chain.objects.filter(waits_for_people=True, blocker__in=blocker_ids))


def lock_available(chains: QuerySet[Chain]) -> QuerySet[Chain]:
    """A chain that is locked is being ended by an answer, and waiting for that could deadlock."""
    free = Chain.objects.filter(pk__in=chains).select_for_update(no_key=True, skip_locked=True)
    return Chain.objects.filter(pk__in=list(free.values_list("pk", flat=True)))


def _clear_faults(text: Text) -> None:
    """Twilio took a text, so this number and the account are worth trying again, also for older rows."""
    for phone in Phone.objects.exclude(fault=""):
        of_the_account = (
            phone.error_category is ErrorCategory.SET_UP
            and phone.fault_code not in twilio_errors.SET_UP_FOR_ONE_NUMBER
        )
        if of_the_account or phone.number == text.number:
            # A fault that Twilio reports only after taking a text is disproved only by a delivery.
            failed = Text.objects.filter(person=phone.person_id, error_code=phone.fault_code).order_by("at")
            was_refused = failed.values_list("message__state", flat=True).last() == Message.State.FAILED
            is_proof = was_refused or text.fate == DeliveryStatus.DELIVERED
            save_fields(phone, fault="", fault_code=None, recoveries=phone.recoveries + is_proof)
            reschedule(
                Chain.objects.filter(
                    pages__text__person=phone.person_id, blocker__page_state=PageState.NOT_PAGED
                )
            )
    if text.fate == DeliveryStatus.DELIVERED:
        Phone.objects.filter(number=text.number).update(recoveries=F("recoveries") + 1)
