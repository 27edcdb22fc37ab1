"""Sends queued chat messages. Each is worded at send time, from its rows as they are then."""

from datetime import datetime, timedelta
from functools import partial

from inbox.blockers.queries.blockers import get_blocker
from inbox.chat.actions import health, posting
from inbox.chat.actions.linking import recover
from inbox.chat.doors import CLIENTS
from inbox.chat.errors import told_to_wait
from inbox.chat.queries.accounts import account_of, quiet_until, shared_channel, state_of
from inbox.chat.queries.cards import card_of, stamp_of
from inbox.chat.queries.forms import form_for, prompt_for
from inbox.chat.rules.buttons import read_button
from inbox.chat.rules.cards import Card
from inbox.chat.rules.noise import Loudness
from inbox.config import current
from inbox.core import reserve
from inbox.core.courier import Send
from inbox.core.events import record_setting
from inbox.core.send_errors import Retryability, SendFailed
from inbox.core.transactions import save_fields
from inbox.core.vocabulary import Route, Status
from inbox.models import DeliveryStatus, Message, Post, Text
from inbox.notices.actions.notices import without_retries_if_test
from inbox.notices.queries import TEST
from inbox.oncall.actions import sending

BACK_OFF = (*sending.BACK_OFF, *(timedelta(minutes=minutes) for minutes in (5, 15, 30, *[60] * 23)))
# A page gives up sooner, since the next person is tried only then.
_PAGE_GIVES_UP = sum(sending.BACK_OFF, timedelta())


def prepare(message: Message, now: datetime) -> Send | None:
    service = message.channel
    if service not in current().chat_services:
        return None
    if message.purpose == Text.PAGE:
        send = _page(message, now)
    elif message.purpose == TEST:
        send = partial(_test, message)
    elif message.purpose == posting.WORDS:
        send = partial(_words, message)
    else:
        send = _post(message, now)
    if send is None:
        return None
    paused_until = state_of(service).paused_until
    return without_retries_if_test(message, partial(_try, message, send, now, max(paused_until or now, now)))


def finish(message: Message, now: datetime) -> None:
    if message.purpose == Text.PAGE:
        sending.record_try(message, now)
    if message.state == Message.State.PENDING:
        return
    posting.lock_posts()
    was_sent = message.state == Message.State.SENT
    if was_sent:
        _record_success(message, now)
    for post in Post.objects.filter(pk=message.payload.get("post")):
        if was_sent:
            _record_what_is_shown(post, message, now)
            posting.refresh([post])
        elif not post.reference:
            post.delete()  # Its rows count as untold again.


def _try(message: Message, send: Send, now: datetime, paused_until: datetime) -> str:
    try:
        if paused_until > now:
            raise told_to_wait(message.channel, (paused_until - now).total_seconds())
        try:
            return send()
        except SendFailed as failure:
            reserve.run(partial(health.record_failure, message.channel, message.destination, failure))
            raise
    except SendFailed as failure:
        raise _as_it_counts(message, failure, now) from None


def _as_it_counts(message: Message, failure: SendFailed, now: datetime) -> SendFailed:
    if message.purpose == Text.PAGE:
        waited = now - message.created_at + timedelta(seconds=failure.retry_after or 0)
        if waited >= _PAGE_GIVES_UP and failure.retryability is Retryability.TEMPORARY:
            return SendFailed(failure.reason, Retryability.PERMANENT)
    elif failure.retryability is Retryability.UNKNOWN and message.interruptions:
        return SendFailed(failure.reason, Retryability.TEMPORARY)  # Or a second timeout would end it.
    return failure


def _words(message: Message) -> str:
    card, client = Card(message.payload["text"]), CLIENTS[message.channel]
    return client.send(message.destination, card, silent=message.payload["silent"])


def _test(message: Message) -> str:
    reserve.run(partial(health.record, message.channel, bot_name=CLIENTS[message.channel].check()))
    return _words(message) if message.destination else ""


def _page(message: Message, now: datetime) -> Send | None:
    text = sending.locked_text(message)
    if text.fate != DeliveryStatus.WAITING or not (pages := sending.pages_to_send(text, now)):
        return None
    sending.record_what_is_shown(pages, whole=False)
    save_fields(text, copies=message.interruptions + 1, at=now)
    posting.lock_posts()
    Post.objects.filter(pk=message.payload.get("post")).delete()  # An earlier try may have had other rows.
    kind, ids = (
        Post.Kind.CARD if len(pages) == 1 else Post.Kind.FOLD,
        [page.chain.blocker_id for page in pages],
    )
    post = posting.new_post(message.channel, message.destination, kind, ids, loudness=Loudness.PAGE)
    return _show(message, post, card_of(post), silent=False)


def _post(message: Message, now: datetime) -> Send | None:
    """Someone who has unlinked or left is told nothing more, not even by an edit."""
    posting.lock_posts()
    post, account = (
        Post.objects.filter(pk=message.payload["post"]).first(),
        account_of(message.channel, message.destination),
    )
    is_welcome = (
        account.person.can_answer if account else message.destination == shared_channel(message.channel)
    )
    if post is None or not is_welcome:
        return None
    if not post.reference and not post.rows.filter(status=Status.OPEN).exists():
        return None
    card = _prompt(post) if post.kind == Post.Kind.PROMPT else card_of(post)
    if card is None or card.hash == post.shown:
        return None
    is_quiet_time = account is not None and quiet_until(account, now) is not None
    silent = post.loudness < (Loudness.URGENT if is_quiet_time else Loudness.LOUD)
    if post.question and card.question != post.question:
        save_fields(post, question_changed_at=now)
    return _show(message, post, card, silent=silent)


def _prompt(post: Post) -> Card | None:
    button = read_button(post.button)
    row = get_blocker(button.row)
    form = form_for(row, button) if button.question == stamp_of(row) else None
    return prompt_for(form) if form else None


def _show(message: Message, post: Post, card: Card, *, silent: bool) -> Send:
    save_fields(message, payload={"post": post.pk, "shown": card.hash, "question": card.question})
    client = CLIENTS[message.channel]

    def send() -> str:
        if not post.reference:
            return client.send(post.place, card, silent=silent)
        client.edit(post.reference, card)
        return post.reference

    return send


def _record_what_is_shown(post: Post, message: Message, now: datetime) -> None:
    question = message.payload["question"] or post.question
    changed_at = now if post.question not in ("", question) else post.question_changed_at
    shown = message.payload["shown"]
    save_fields(
        post, reference=message.reference, shown=shown, question=question, question_changed_at=changed_at
    )


def _record_success(message: Message, now: datetime) -> None:
    service, place = message.channel, message.destination
    health.record(service, sending_error="", tried_at=now)
    if place and place == shared_channel(service) and state_of(service).channel_error:
        health.record(service, channel_error="")
        record_setting("the shared channel takes messages again", by=None, via=Route(service))
    if message.purpose == TEST and (account := account_of(service, place)):
        recover(account)
