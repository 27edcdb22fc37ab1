"""Fixtures for Twilio's side."""

import itertools

import pytest

from inbox.config import SETTINGS
from inbox.core.vocabulary import Route
from inbox.oncall.actions.phones import set_number
from inbox.oncall.actions.rota import add_to_rota
from tests.support.fake_twilio import FakeTwilio


class Phones(FakeTwilio):
    """A test must `take` every text that it causes."""

    taken = 0

    def take(self):
        """The texts since the last call."""
        new = self.texts[self.taken :]
        self.taken += len(new)
        return new

    def take_one(self, to):
        """The one new text, which must be for this person."""
        new = self.take()
        assert [text.to for text in new] == [to.number], new
        return new[0]


@pytest.fixture
def phones(configure):
    """Turns SMS on, against the fake. A text that the test has not taken fails it."""
    with Phones() as fake:
        configure(**{SETTINGS[name].name: value for name, value in fake.settings.items()})
        yield fake
    assert fake.take() == [], "unexpected texts"


@pytest.fixture
def on_call(phones, new_person, http):
    """Adds a person with a phone to the rota. `ana.texts("42 ack")` returns what the inbox texts back."""
    numbers = (f"+1202555{line:04}" for line in itertools.count(101))

    def add(name, role="responder", *, rota=True):
        person = new_person(name, role)
        person.number = next(numbers)
        person.texts = lambda body, **more: phones.reply(http, person.number, body, **more)
        set_number(person=person.model, typed=person.number, via=Route.COMMAND)
        if rota:
            add_to_rota(person=person.model, via=Route.COMMAND)
        return person

    return add
