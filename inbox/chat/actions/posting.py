"""Queueing chat messages. Call these inside a write."""

from collections.abc import Sequence

from django.utils import timezone

from inbox.chat.rules.noise import Loudness
from inbox.core.outbox import enqueue
from inbox.models import Message, Person, Post
from inbox.oncall.queries.ways import accounts_of

POST, EDIT, WORDS, TEST = "post", "edit", "words", "test"  # purposes, beside that of a page


def tell(person: Person, text: str) -> None:
    for account in accounts_of(person):
        say(account.service, account.user_id, text, loudness=Loudness.LOUD)


def say(
    service: str, place: str, text: str, *, loudness: Loudness | None = None, purpose: str = WORDS
) -> None:
    """With no loudness it answers something that the person just did, so it is silent and never held."""
    payload = {"text": text, "loudness": loudness}
    enqueue(Message.Channel(service), purpose=purpose, destination=place, payload=payload)


def new_post(service: str, place: str, kind: Post.Kind, row_ids: Sequence[int], **more: object) -> Post:
    now = timezone.now()
    post = Post.objects.create(service=service, place=place, kind=kind, created_at=now, grown_at=now, **more)
    post.rows.add(*row_ids)
    return post


def send(post: Post, purpose: str = POST) -> None:
    enqueue(Message.Channel(post.service), purpose=purpose, destination=post.place, payload={"post": post.pk})
