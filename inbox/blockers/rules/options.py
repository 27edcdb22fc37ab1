"""The words that a person can answer with."""

import unicodedata
from collections.abc import Sequence
from typing import NotRequired, TypedDict

from inbox.core.errors import Invalid
from inbox.core.vocabulary import Kind

MAX_OPTIONS = 9
MAX_WORD = 24
ACK = "ack"
DONE = "done"
DECLINE = "decline"
_NOES = (DECLINE, "deny", "reject", "no")
_RENAMED_ON_STUCK_ROWS = {"rethink": "retry", DECLINE: "ignore"}


class Option(TypedDict):
    word: str
    meaning: str
    fixes: bool
    declines: NotRequired[bool]  # only where it is not the default, so that older digests hold
    approvals: NotRequired[int]  # only above 1, for the same reason


DEFAULT_OPTIONS: list[Option] = [
    {"word": DONE, "meaning": "", "fixes": True},
    {"word": DECLINE, "meaning": "", "fixes": False},
]


def folded(word: str) -> str:
    """The form in which two words are compared."""
    return unicodedata.normalize("NFKC", word.strip()).casefold()


def is_no(option: Option) -> bool:
    """Whether this verdict permits nothing."""
    return option.get("declines", is_no_by_default(option["word"]))


def is_no_by_default(word: str) -> bool:
    return folded(word) in _NOES


def read_word(text: str) -> str:
    word = unicodedata.normalize("NFC", text.strip())
    if not 0 < len(word) <= MAX_WORD or not all(map(_belongs_in_a_word, word)):
        raise ValueError(
            f"must be one word of at most {MAX_WORD} letters, digits, - or _; put the rest in `meaning`"
        )
    if folded(word) == ACK:
        raise ValueError(f"cannot be `{ACK}`, which is reserved for acknowledging a page")
    return word


def find(options: Sequence[Option], word: str) -> Option | None:
    wanted = folded(word)
    return next((option for option in options if folded(option["word"]) == wanted), None)


def current_word(options: Sequence[Option], word: str, *, kind: str) -> str:
    """Scripts and habits still answer the rows of jobs and outages with the words that those once had."""
    renamed = _RENAMED_ON_STUCK_ROWS.get(folded(word)) if kind == Kind.STUCK else None
    return renamed if renamed and find(options, renamed) and not find(options, word) else word


def match(options: Sequence[Option], word: str, *, field: str = "verdict") -> Option:
    option = find(options, word)
    if option is None:
        words = ", ".join(option["word"] for option in options)
        raise Invalid(f"`{field}` must be one of the options: {words}.", field=field)
    return option


def _belongs_in_a_word(character: str) -> bool:
    # Marks count, since many scripts cannot spell a word without them. Blank letters and marks do not.
    name = unicodedata.name(character, "")
    blank = "FILLER" in name or "SELECTOR" in name or "JOINER" in name
    return character in "-_" or (unicodedata.category(character)[0] in "LMN" and not blank)
