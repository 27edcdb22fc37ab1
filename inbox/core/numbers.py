"""Numbers, as people type them."""

import re
import unicodedata
from decimal import Decimal

from inbox.core.text import one_line, without_direction_marks

# A JSON reader keeps this many digits of any number.
MAX_DIGITS = 15
_LONGEST = 100
_MARKS = str.maketrans({"−": "-", "–": "-", "－": "-", "．": ".", "，": ",", "’": "'", "٫": ",", "٬": " "})


def _notation(point: str, separator: str) -> re.Pattern[str]:
    """Groups of two are for India's 1,25,000."""
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>[{separator}' ])(?:\d{{2,3}}(?P=gap))*\d{{3}}"
    return re.compile(rf"(?P<sign>[-+]?) ?(?=.?\d)(?P<whole>{grouped}|\d*)(?:[{point}](?P<fraction>\d*))?")


_NOTATIONS = (_notation(".", ","), _notation(",", "."))


class AmbiguousNumber(ValueError):
    def __init__(self, spellings: list[str]) -> None:
        super().__init__(f"could mean {' or '.join(spellings)}: type one of those")
        self.spellings = spellings


def read_number(typed: str) -> int | float:
    """`1,250.50`, `1.250,50`, `12,5` or `1 250`. `1,250` has two readings, so it is refused."""
    text = one_line(without_direction_marks(typed[: _LONGEST + 1])).translate(_MARKS)
    text = "".join(str(unicodedata.decimal(character, character)) for character in text)
    found = filter(None, (notation.fullmatch(text) for notation in _NOTATIONS))
    readings = sorted({_value(each) for each in found}, key=abs, reverse=True)
    if not readings or len(typed) > _LONGEST:
        raise ValueError("must be a number without a unit, such as 12, 12.5 or 1,250.50")
    if len(readings) > 1:
        raise AmbiguousNumber([_unambiguous(reading) for reading in readings])
    (number,) = readings
    if len(f"{abs(number):f}".replace(".", "").lstrip("0")) > MAX_DIGITS:
        raise ValueError(f"holds at most {MAX_DIGITS} digits")
    return int(number) if number == int(number) else float(number)


def _value(found: re.Match[str]) -> Decimal:
    whole, fraction = re.sub(r"\D", "", found["whole"]), (found["fraction"] or "").rstrip("0")
    return Decimal(f"{found['sign']}0{whole}.{fraction}")


def _unambiguous(number: Decimal) -> str:
    text = f"{number:f}"
    return f"{text}0" if len(text.partition(".")[2]) == 3 else text
