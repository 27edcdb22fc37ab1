"""A row's number, as it comes in a form or an address."""

import re
from collections.abc import Sequence


def read_id(text: str) -> int | None:
    """None for anything that a database could not hold as an id."""
    return int(text) if re.fullmatch(r"[0-9]{1,18}", text) else None


def listed(ids: Sequence[int], at_most: int = 3) -> str:
    """`#1, #2, #3 and 4 more`."""
    named = ", ".join(f"#{pk}" for pk in ids[:at_most])
    return f"{named} and {len(ids) - at_most} more" if len(ids) > at_most else named
