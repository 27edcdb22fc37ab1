"""The services. Another is one folder with these two modules, and a line here."""

import threading
from collections.abc import Callable
from typing import Protocol

from inbox.chat.queries.accounts import SLACK, TELEGRAM
from inbox.chat.rules.cards import Card
from inbox.chat.slack import client as slack
from inbox.chat.slack import listener as slack_listener
from inbox.chat.telegram import client as telegram
from inbox.chat.telegram import listener as telegram_listener


class Client(Protocol):
    """Each call raises `SendFailed`."""

    def check(self) -> str:
        """Tries the tokens, and returns the bot's name."""

    def send(self, place: str, card: Card, *, silent: bool) -> str:
        """Returns the message's reference."""

    def edit(self, reference: str, card: Card) -> None:
        """A message that the person has deleted is no failure."""


# Runs until the event is set, or raises `SendFailed`. It calls the function whenever it has got through.
Listen = Callable[[threading.Event, Callable[[], None]], None]

CLIENTS: dict[str, Client] = {SLACK: slack, TELEGRAM: telegram}
LISTENERS: dict[str, Listen] = {SLACK: slack_listener.listen, TELEGRAM: telegram_listener.listen}
