"""How much of an SMS a text takes."""

import unicodedata
from bisect import bisect_right
from collections.abc import Callable

MAX_SEGMENTS = 3

_GSM = frozenset(
    "@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞÆæßÉ !\"#¤%&'()*+,-./0123456789:;<=>?"
    "¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§¿abcdefghijklmnopqrstuvwxyzäöñüà"
)
_GSM_DOUBLE = frozenset("\f^{}\\[~]|€")
# Room in a single segment, and in each of several. The second is for toll-free senders, who get one less.
_GSM_ROOM, _UCS2_ROOM = (160, 152), (70, 66)

# Any one of these would force the whole text into UCS-2, which holds less than half as much.
_LOOK_ALIKES = {"'": "‘’‚‛′`´‹›", '"': "“”„‟″«»", "-": "‐‑‒–—―−•", "...": "…", "->": "→", "x": "×"}
_PLAIN = str.maketrans({fancy: plain for plain, kinds in _LOOK_ALIKES.items() for fancy in kinds})


def plain(text: str) -> str:
    """On one line, with typographic marks in GSM-7. Letters stay as they are, in every script."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_PLAIN).split())


def is_gsm(text: str) -> bool:
    return set(text) <= _GSM | _GSM_DOUBLE


def segments(text: str) -> int:
    """A character of two units is never split between segments, so a segment may end one unit short."""
    if is_gsm(text):
        sizes, (alone, each) = [1 + (character in _GSM_DOUBLE) for character in text], _GSM_ROOM
    else:
        sizes, (alone, each) = [1 + (character > "\uffff") for character in text], _UCS2_ROOM
    if sum(sizes) <= alone:
        return 1
    count, used = 1, 0
    for size in sizes:
        count, used = (count + 1, size) if used + size > each else (count, used + size)
    return count


def fits(text: str) -> bool:
    return segments(text) <= MAX_SEGMENTS


def most_that_fits(limit: int, wording: Callable[[int], str]) -> int:
    """The largest amount up to `limit` whose wording fits, or 0. More must make the wording longer."""
    return bisect_right(range(1, limit + 1), False, key=lambda amount: not fits(wording(amount)))


def start_of(text: str, length: int) -> str:
    """So many characters at most, then dots. A letter keeps its accents, and an emoji its parts."""
    if len(text) <= length:
        return text
    while length and (
        unicodedata.category(text[length])[0] == "M" or "\u200d" in text[length - 1 : length + 1]
    ):
        length -= 1
    return f"{text[:length].rstrip()}..."
