"""Queueing chat messages. Call these inside a write."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from django.utils import timezone

from inbox.chat.queries.accounts import SLACK, linked_accounts, quiet_until
from inbox.chat.queries.cards import card_of
from inbox.core.outbox import enqueue
from inbox.core.transactions import advisory_lock
from inbox.models import Message, Person, Post

POST, EDIT, WORDS = "post", "edit", "words"  # purposes, beside those of a page and a test
# Both services take about a message a second in one chat. Spaced out, edits also let a page go first.
_EDITS_AT_ONCE, _EDIT_EVERY = 3, timedelta(seconds=1)


def lock_posts() -> None:
    """Taken last: after a row, a message and `lock_paging`."""
    advisory_lock("chat")


def tell(person: Person, text: str) -> None:
    now = timezone.now()
    for account in linked_accounts().filter(person=person, fault=""):
        quiet_ends = quiet_until(account, now)
        held = quiet_ends if account.service == SLACK else None
        say(account.service, account.user_id, text, silent=bool(quiet_ends), due_at=held)


def say(service: str, place: str, text: str, *, silent: bool = True, due_at: datetime | None = None) -> None:
    payload = {"text": text, "silent": silent}
    enqueue(Message.Channel(service), purpose=WORDS, destination=place, payload=payload, due_at=due_at)


def new_post(service: str, place: str, kind: Post.Kind, row_ids: Sequence[int], **more: object) -> Post:
    now = timezone.now()
    post = Post.objects.create(service=service, place=place, kind=kind, created_at=now, grown_at=now, **more)
    post.rows.add(*row_ids)
    return post


def send(post: Post, purpose: str = POST, *, due_at: datetime | None = None) -> None:
    channel, payload = Message.Channel(post.service), {"post": post.pk}
    enqueue(channel, purpose=purpose, destination=post.place, payload=payload, due_at=due_at)


def refresh(posts: Iterable[Post]) -> None:
    """Edits those that are out of date. One with a send under way is looked at when that ends."""
    unfinished = Message.objects.filter(due_at__isnull=False).values_list("destination", "payload__post")
    under_way = [(place, post_id) for place, post_id in unfinished if post_id]
    for post in posts:
        is_idle = post.reference and (post.place, post.pk) not in under_way
        if is_idle and post.kind != Post.Kind.PROMPT and card_of(post).hash != post.shown:
            ahead = sum(place == post.place for place, _ in under_way)
            send(post, EDIT, due_at=timezone.now() + max(0, ahead - _EDITS_AT_ONCE) * _EDIT_EVERY)
            under_way.append((post.place, post.pk))
