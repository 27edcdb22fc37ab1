"""A message as any service shows it. The inbox's own words and other people's are kept apart."""

from collections.abc import Sequence
from dataclasses import dataclass

from inbox.chat.rules.buttons import Button
from inbox.core.tokens import sha256_hex

# A Slack section holds 3,000 characters. A Telegram message holds 4,096, and needs the rest for remarks.
ROOM_FOR_THE_QUESTION = 2800
ROOM_IN_ALL = 4000
NOTE_FIELD = ":note"  # no input has this name
NO_SECRETS = "Never send a secret in chat."


@dataclass(frozen=True)
class Part:
    label: str  # the inbox's words
    text: str = ""  # an agent's or a person's
    is_exact: bool = False  # its white space counts


@dataclass(frozen=True)
class Key:
    label: str
    button: Button
    is_pick: bool = False


@dataclass(frozen=True)
class Card:
    heading: str
    parts: Sequence[Part] = ()
    link: str = ""
    words: Sequence[Key] = ()
    others: Sequence[Key] = ()
    question: str = ""  # the stamp of the one that it shows
    wants_reply: bool = False

    @property
    def hash(self) -> str:
        return sha256_hex(repr(self))


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    is_optional: bool = False


@dataclass(frozen=True)
class Form:
    """What a button needs before it can act."""

    button: Button
    title: str
    about: str  # the row's action
    advice: str
    fields: Sequence[Field]
    words: Sequence[Key] = ()  # one is chosen, in place of `button`


def length(text: str) -> int:
    """In UTF-16, as Telegram counts."""
    return len(text.encode("utf-16-le")) // 2


def size(parts: Sequence[Part]) -> int:
    return sum(length(part.label) + length(part.text) + 3 for part in parts)
