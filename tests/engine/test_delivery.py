from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.db import InternalError
from psycopg.errors import ReadOnlySqlTransaction

from inbox.core.outbox import enqueue
from inbox.core.send_errors import Retryability, SendFailed
from inbox.engine import delivery
from inbox.models import Message


class ScriptedCourier:
    """Each send takes the next outcome of its script."""

    BACK_OFF = (timedelta(minutes=1), timedelta(minutes=5))

    def __init__(self):
        self.script, self.sends = [], 0

    def prepare(self, message, now):
        return None if message.payload["stale"] else self.send

    def send(self):
        self.sends += 1
        if self.script:
            raise self.script.pop(0)
        return "reference"

    def finish(self, message, now):
        pass


@pytest.fixture
def courier(db, monkeypatch):
    scripted = ScriptedCourier()
    monkeypatch.setitem(delivery.COURIERS, Message.Channel.NOTICE, scripted)
    return scripted


def queue(destination="somewhere", channel=Message.Channel.NOTICE, **payload):
    return enqueue(channel, purpose="test", destination=destination, payload={"stale": False, **payload})


def state(message):
    return Message.objects.get(pk=message.pk).state


def test_a_message_is_sent_once_however_often_it_is_dispatched(courier, clock):
    message = queue()
    delivery.deliver(message.pk)
    delivery.deliver(message.pk)
    clock.advance(days=1)
    assert (courier.sends, state(message)) == (1, "sent")


def test_a_message_that_is_no_longer_needed_is_cancelled(courier, clock):
    message = queue(stale=True)
    clock.tick()
    assert (courier.sends, state(message)) == (0, "cancelled")


def test_temporary_failures_back_off_and_then_give_up(courier, clock):
    courier.script = [SendFailed("Busy.", Retryability.TEMPORARY)] * 5
    message, sends = queue(), []
    for seconds in (0, 50, 11, 280, 21, 9999):
        clock.advance(seconds=seconds)
        sends.append(courier.sends)
    assert (sends, state(message)) == ([1, 1, 2, 2, 3, 3], "failed")


def test_a_send_whose_process_died_is_tried_once_more(courier, clock):
    courier.script = [SystemExit(), SystemExit()]
    message = queue()
    for sends in (1, 2):
        with pytest.raises(SystemExit):
            delivery.deliver(message.pk)
        clock.tick()
        assert courier.sends == sends
        clock.skip(seconds=delivery.LEASE.total_seconds() + 1)
    clock.tick()
    assert (courier.sends, state(message)) == (2, "failed")


def test_a_message_that_cannot_be_worded_holds_up_no_other(courier, clock):
    broken, sound = queue(), queue()
    Message.objects.filter(pk=broken.pk).update(payload={})
    clock.tick()
    assert (state(broken), state(sound)) == ("failed", "sent")


def test_a_backlog_for_one_destination_holds_up_no_other(courier, clock):
    backlog = [queue("slow") for _ in range(600)]
    other, text = queue("quick"), queue("phone", Message.Channel.SMS)
    assert delivery.due_messages(clock.now) == [text.pk, backlog[0].pk, other.pk]


def read_only():
    """As Django raises it when PostgreSQL has turned into a replica."""
    error = InternalError("cannot execute UPDATE in a read-only transaction")
    error.__cause__ = ReadOnlySqlTransaction()
    return error


def test_a_send_is_recorded_once_the_database_takes_writes_again(courier, transactional_db, clock):
    courier.finish = Mock(side_effect=[read_only(), None])
    message = queue()
    delivery.deliver(message.pk)
    assert (courier.sends, state(message)) == (1, "sent")


def test_a_read_only_database_is_no_fault_of_the_message(courier, clock):
    courier.prepare = Mock(side_effect=[read_only(), courier.send])
    message = queue()
    with pytest.raises(InternalError):
        delivery.deliver(message.pk)
    clock.tick()
    assert (courier.sends, state(message)) == (1, "sent")
