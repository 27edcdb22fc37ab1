import pytest
import time_machine

from inbox.models import Blocker
from tests.support.clock import START, Clock

WORDS = [{"word": "approve", "meaning": "Pay it today"}, "hold", "reject"]


@pytest.fixture
def clock():
    with time_machine.travel(START, tick=False) as traveller:
        yield Clock(traveller)


@pytest.fixture
def ana(chat, clock, person):
    return chat.link(person)


@pytest.fixture
def bo(chat, ana, new_person):
    return chat.link(new_person("bo"))


@pytest.fixture
def files(agent, clock):
    """Files a row well after the last, and lets its message go out."""

    def file(action="Pay the invoice", **fields):
        clock.skip(minutes=2)
        row = agent.files(action, **{"options": WORDS, "impact": "HIGH", **fields})
        clock.tick()
        clock.advance(seconds=2)
        return row

    return file


@pytest.fixture
def fills_in(chat, clock):
    """Presses a button that asks for more, and gives that. Returns any complaint."""

    def fill(person, message, label, *typed, word=""):
        assert chat.press(person.chat_id, message, label) == ""
        clock.tick()
        if chat.name == "slack":
            return chat.submit(person.chat_id, *typed, word=word)
        prompt = chat.to(person.chat_id)[-1]
        assert prompt.fields["reply_markup"] == {"force_reply": True}
        chat.write(person.chat_id, "\n".join(typed), reply_to=prompt)
        clock.tick()
        last = chat.to(person.chat_id)[-1]
        said = " ".join(each.text for each in chat.messages[chat.messages.index(prompt) + 1 :])
        return chat.press(person.chat_id, last, word) if word and last.buttons else said

    return fill


def stored(row):
    return Blocker.objects.get(pk=row.id)
