import contextlib
import re

import pytest
import time_machine

from inbox.models import Blocker, ChatAccount, Event
from inbox.oncall.queries.warnings import paging_warnings
from inbox.oncall.sms import client as twilio
from tests.support.clock import START, Clock
from tests.support.processes import free_port


@pytest.fixture
def clock():
    """It stands still between steps, since a fraction of a second decides whether rows fold."""
    with time_machine.travel(START, tick=False) as traveller:
        yield Clock(traveller)


@pytest.fixture
def die_while_sending(clock, monkeypatch):
    """Runs the engine until it has handed Twilio a text, and ends it before it can record that."""
    send = twilio.send_text

    def send_and_die(**fields):
        send(**fields)
        raise SystemExit

    def run():
        with monkeypatch.context() as patch, contextlib.suppress(SystemExit):
            patch.setattr(twilio, "send_text", send_and_die)
            clock.tick()

    return run


@pytest.fixture
def ana(clock, on_call):
    return on_call("ana")


@pytest.fixture
def bob(ana, on_call):
    return on_call("bob")


@pytest.fixture
def urgent(agent, clock):
    """Files an urgent row, well after the last one, and lets the engine run."""

    def file(action="Card processor key expired", *, by=agent, **fields):
        clock.skip(seconds=3)
        row = by.files(action, **{"urgent": True, "options": ["rotated", "pause"], **fields})
        clock.tick()
        return row

    return file


def chat_settings():
    """Telegram is on, at an address where nothing listens."""
    return {"telegram_token": "1:token", "telegram_api_url": f"http://127.0.0.1:{free_port()}"}


def link_chat(person):
    model = person.model
    ChatAccount.objects.create(person=model, service="telegram", user_id=str(model.pk), linked_at=START)


def listed(texts):
    return sorted(int(number) for text in texts for number in re.findall(r"#(\d+)", text.body))


def stored(row):
    return Blocker.objects.get(pk=row.id)


def standing(row):
    blocker = stored(row)
    return blocker.page_state, blocker.page_note


def history(row):
    events = Event.objects.filter(blocker_id=row.id, kind=Event.PAGING)
    return list(events.order_by("pk").values_list("detail", flat=True))


def banner(clock, *, for_admin=False):
    return " ".join(each.text for each in paging_warnings(clock.now, for_admin=for_admin))
