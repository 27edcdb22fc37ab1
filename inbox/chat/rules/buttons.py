"""What a button carries: its row, the question that was shown, and what it does. It fits in 64 bytes."""

import re
from dataclasses import dataclass

from inbox.core.errors import Invalid

ACK, NOTE, SEND_BACK, ASK = "ack", "note", "back", "ask"
_DATA = re.compile(r"([0-9]{1,18}):([0-9]{1,9}\.[0-9a-f]{0,10}):([0-8]|ack|note|back|ask)(?::([0-9]{1,18}))?")


@dataclass(frozen=True)
class Button:
    row: int
    question: str  # a stamp
    does: str  # an option's place, or one of the four above
    draft: int = 0  # the post that holds a note to send with it

    @property
    def data(self) -> str:
        return f"{self.row}:{self.question}:{self.does}" + (f":{self.draft}" if self.draft else "")

    @property
    def is_word(self) -> bool:
        return self.does.isdigit()


def stamp(revision: int, digest: str) -> str:
    """A restore can take a revision back, so the digest goes with it."""
    return f"{revision}.{digest[:10]}"


def read_button(data: str) -> Button:
    if (found := _DATA.fullmatch(data)) is None:
        raise Invalid("That is no button of this inbox.")
    return Button(int(found[1]), found[2], found[3], int(found[4] or 0))
