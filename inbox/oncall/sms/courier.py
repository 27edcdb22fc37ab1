"""Sends queued texts. A page's body is written at send time, from the rows that are still being paged."""

from datetime import datetime, timedelta
from functools import partial

from inbox.blockers.queries.blockers import is_told_apart_by_evidence
from inbox.config import current
from inbox.core import links
from inbox.core.courier import Send
from inbox.core.transactions import save_fields
from inbox.models import Blocker, Chain, DeliveryStatus, Message, Page, Text
from inbox.oncall.actions import phones, texts
from inbox.oncall.queries.limits import throttled_until
from inbox.oncall.queries.ways import phone_of, why_no_texts
from inbox.oncall.sms import client
from inbox.oncall.sms.rules import wording as sms

# Short, since the next person is tried only after the last of these.
BACK_OFF = tuple(timedelta(seconds=seconds) for seconds in (2, 10, 30, 60))
# An older unsent page is dropped, since someone else may be on call by now.
_STALE_AFTER = timedelta(minutes=5)


def prepare(message: Message, now: datetime) -> Send | None:
    text = _locked_text(message)
    # Twilio may already have reported the status of an attempt that was interrupted.
    if text.fate != DeliveryStatus.WAITING or not current().sms_is_on:
        return None
    body = _page_body(text, now) if text.purpose == Text.PAGE else _code_or_test_body(text)
    if body is None:
        return None
    save_fields(text, copies=message.interruptions + 1, at=now)
    status_url = f"{links.base_url()}/twilio/status?text={text.pk}"
    return partial(client.send_text, to=text.number, body=body, status_url=status_url)


def finish(message: Message, now: datetime) -> None:
    text = _locked_text(message)
    if message.state == Message.State.SENT:
        save_fields(text, sid=message.reference[:64])
        texts.advance_status(text, DeliveryStatus.ACCEPTED)
    elif text.fate == DeliveryStatus.WAITING:
        save_fields(text, copies=message.interruptions, error=message.error)
        _did_not_go_out(text, message)
    if text.copies and message.state != Message.State.PENDING:
        first_pages = Chain.objects.filter(pages__text=text, pages__revision__isnull=False, texted_at=None)
        texts.lock_available(first_pages).update(texted_at=now)


def _did_not_go_out(text: Text, message: Message) -> None:
    if message.state == Message.State.PENDING:
        if message.tries == 1:
            texts.record_on_rows(text, f"The text to {text.person.name} will be tried again. {message.error}")
            texts.reschedule(Chain.objects.filter(pages__text=text))
    elif message.state == Message.State.FAILED and (message.error_code or not text.copies):
        texts.fail(text, message.error, message.error_code)
    else:
        texts.advance_status(text, DeliveryStatus.UNKNOWN if text.copies else DeliveryStatus.CANCELLED)


def _locked_text(message: Message) -> Text:
    texts.lock_paging()
    return Text.objects.select_related("person__phone").get(message=message)


def _page_body(text: Text, now: datetime) -> str | None:
    person = text.person
    if why_no_texts(person) or person.phone.number != text.number:
        return None
    if (not text.copies and now - text.at > _STALE_AFTER) or throttled_until(person, now, besides=text):
        return None
    needed = text.pages.filter(chain__live=True, agent__may_page=True).select_related("chain__blocker__agent")
    pages = list(needed.defer("chain__blocker__attempted").order_by("chain__blocker_id"))
    if not pages:
        return None
    if not text.copies:
        text.pages.exclude(pk__in=[page.pk for page in pages]).delete()
    questions = [_question(page.chain.blocker, alone=len(pages) == 1) for page in pages]
    wording = sms.page(questions, table_link=f"{links.base_url()}/?urgent=1")
    for page in pages:
        page.revision, page.whole = page.chain.blocker.revision, wording.whole
    Page.objects.bulk_update(pages, ["revision", "whole"], batch_size=200)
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
