"""Linked chat accounts, and the messages that were sent to them."""

from datetime import time

from django.db import models
from django.db.models import Q

from inbox.core.vocabulary import Impact
from inbox.models.blockers import Blocker
from inbox.models.people import Person


class ChatAccount(models.Model):
    person = models.ForeignKey(Person, models.CASCADE, related_name="chat_accounts", db_index=False)
    service = models.CharField(max_length=16)  # a Message.Channel
    user_id = models.CharField(max_length=32)
    linked_at = models.DateTimeField()
    fault = models.TextField(default="")  # why the service refuses messages to it, while it does
    recoveries = models.IntegerField(default=0)  # as on Phone

    only_mine = models.BooleanField(default=False)
    lowest_impact = models.CharField(max_length=16, default=Impact.PREREQ.value)
    # In the person's time zone. Equal times mean no quiet hours.
    quiet_from = models.TimeField(default=time(22))
    quiet_until = models.TimeField(default=time(8))
    held_until = models.DateTimeField(null=True)  # rows wait for the end of quiet hours

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["person", "service"], name="one_account_per_service"),
            models.UniqueConstraint(fields=["service", "user_id"], name="one_person_per_account"),
        ]


class ChatCode(models.Model):
    """Links whichever account sends it. Deleted when it is used."""

    person = models.ForeignKey(Person, models.CASCADE, related_name="+")
    service = models.CharField(max_length=16)
    code_hash = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class Post(models.Model):
    """One chat message that is about rows. Sending it, and each edit, is a Message."""

    class Kind(models.TextChoices):
        CARD = "card"  # one row, with its buttons
        FOLD = "fold"  # several rows, with a link
        PROMPT = "prompt"  # asks for what a button needs, as a reply
        DRAFT = "draft"  # a person's note, waiting for the button that says what it is for

    service = models.CharField(max_length=16)
    place = models.CharField(max_length=80)  # an account's `user_id`, or a channel
    kind = models.CharField(max_length=8, choices=Kind.choices)
    rows = models.ManyToManyField(Blocker, related_name="posts")
    loudness = models.IntegerField(default=0)  # a chat.rules.noise.Loudness
    button = models.CharField(max_length=64, default="")  # that a prompt is for
    note = models.TextField(default="")  # of a draft
    created_at = models.DateTimeField()
    grown_at = models.DateTimeField()  # when a row was last added

    reference = models.CharField(max_length=128, default="")  # the service's; empty until it is sent
    shown = models.CharField(max_length=64, default="")  # a hash of what it says
    question = models.CharField(max_length=32, default="")  # the stamp of the question that it shows
    question_changed_at = models.DateTimeField(null=True)  # when an edit put another in its place

    class Meta:
        indexes = [
            models.Index(fields=["service", "place", "grown_at"], name="post_in_place"),
            models.Index(fields=["reference"], name="post_by_reference"),
            models.Index(fields=["created_at"], condition=Q(kind="draft"), name="post_drafts"),
        ]


class ChatService(models.Model):
    """How Slack or Telegram is doing, and which process listens to it."""

    name = models.CharField(max_length=16, primary_key=True)
    listener = models.CharField(max_length=32, default="")
    lease_ends_at = models.DateTimeField(null=True)
    listening_error = models.TextField(default="")
    sending_error = models.TextField(default="")
    channel_error = models.TextField(default="")  # of the shared channel alone
    tried_at = models.DateTimeField(null=True)
    bot_name = models.TextField(default="")
    paused_until = models.DateTimeField(null=True)  # as a 429 asked
