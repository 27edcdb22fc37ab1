"""Sends queued texts. A page's body is written at send time, from the rows that are still being paged."""

from datetime import datetime
from functools import partial

from inbox.blockers.queries.blockers import is_told_apart_by_evidence
from inbox.config import current
from inbox.core import links
from inbox.core.courier import Send
from inbox.core.transactions import save_fields
from inbox.models import Blocker, DeliveryStatus, Message, Text
from inbox.oncall.actions import phones, sending
from inbox.oncall.queries.delivery import knows_the_sender, present_sender
from inbox.oncall.queries.ways import phone_of
from inbox.oncall.sms import client
from inbox.oncall.sms.rules import wording as sms

BACK_OFF = sending.BACK_OFF
# Twilio tries a slow or failed call again only if told to, and all tries share 15 seconds.
RETRIES = "#rc=3&rp=ct,rt,5xx&rt=5000"


def prepare(message: Message, now: datetime) -> Send | None:
    text = sending.locked_text(message)
    # Twilio may already have reported the status of an attempt that was interrupted.
    if text.fate != DeliveryStatus.WAITING or not current().sms_is_on:
        return None
    body = _page_body(text, now) if text.purpose == Text.PAGE else _code_or_test_body(text)
    if body is None:
        return None
    save_fields(text, copies=message.interruptions + 1, at=now, sender=present_sender())
    status_url = f"{links.base_url()}/twilio/status?text={text.pk}{RETRIES}"
    return partial(client.send_text, to=text.number, body=body, status_url=status_url)


def finish(message: Message, now: datetime) -> None:
    sending.record_try(message, now)


def _page_body(text: Text, now: datetime) -> str | None:
    if not (pages := sending.pages_to_send(text, now)):
        return None
    questions = [_question(page.chain.blocker, alone=len(pages) == 1) for page in pages]
    table_link = f"{links.base_url()}/?urgent=1"
    wording = sms.page(questions, table_link=table_link, is_first=not knows_the_sender(text))
    sending.record_what_is_shown(pages, whole=wording.whole)
    return wording.body


def _code_or_test_body(text: Text) -> str | None:
    phone = phone_of(text.person)
    if text.purpose == Text.TEST:
        return sms.trial_text(f"{links.base_url()}/") if phone.number == text.number else None
    is_wanted = phones.awaits_code(phone) and phone.new_number == text.number
    return sms.code_text(phones.code_of(phone)) if is_wanted else None


def _question(blocker: Blocker, *, alone: bool) -> sms.Question:
    carries_more = bool(blocker.attachments or (blocker.body and not blocker.short_body))
    return sms.Question(
        number=blocker.pk,
        agent=blocker.filer.name,
        action=blocker.action,
        options=blocker.options,
        pick=blocker.recommended,
        link=links.blocker_url(blocker.pk),
        needs_evidence=carries_more or (alone and is_told_apart_by_evidence(blocker)),
        short_body=blocker.short_body,
        inputs=blocker.inputs,
    )
