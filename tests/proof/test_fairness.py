"""Trouble with one destination or one channel holds up no other."""

from datetime import timedelta

import pytest
from django.utils import timezone

from inbox.engine.delivery import due_messages
from inbox.models import Message
from tests.support.work import database_work

pytestmark = pytest.mark.django_db


def queue(channel, destinations, *, under_way=False):
    now = timezone.now()
    state, due_at = ("sending", now + timedelta(minutes=9)) if under_way else ("pending", now)
    messages = [
        Message(channel=channel, destination=name, state=state, due_at=due_at, created_at=now)
        for name in destinations
    ]
    return [message.pk for message in Message.objects.bulk_create(messages)]


def test_a_backlog_for_a_hung_destination_hides_no_message_for_another():
    queue("callback", ["hung"], under_way=True)
    queue("callback", ["hung"] * 600)
    first, _ = queue("callback", ["well", "well"])
    assert due_messages(timezone.now()) == [first]


def test_hung_callbacks_hold_up_neither_texts_nor_notices():
    queue("callback", map(str, range(8)), under_way=True)
    queue("callback", ["one more"])
    notices, texts = queue("notice", ["chat"]), queue("sms", ["+12025550101"] * 2)
    assert due_messages(timezone.now()) == texts + notices


def test_finding_due_messages_never_reads_those_that_are_finished():
    queue("notice", ["chat"], under_way=True)
    queue("callback", ["atlas"])
    before = database_work(lambda: due_messages(timezone.now()))
    for channel, destination in [("notice", "chat"), ("callback", "atlas"), ("sms", "+12025550101")]:
        Message.objects.bulk_create(
            Message(channel=channel, destination=destination, state="sent", created_at=timezone.now())
            for _ in range(200)
        )
    assert database_work(lambda: due_messages(timezone.now())) - before < 100
