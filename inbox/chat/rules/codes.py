"""The codes that link an account."""

import re
import secrets
from datetime import timedelta

CODE_LASTS = timedelta(minutes=10)
_LETTERS, _LENGTH = "BCDFGHJKMNPQRSTVWXZ23456789", 12  # no look-alikes, and no vowels to make a word with
_CODE = re.compile(rf"\b[{_LETTERS}]{{{_LENGTH}}}\b", re.IGNORECASE)


def new_code() -> str:
    return "".join(secrets.choice(_LETTERS) for _ in range(_LENGTH))


def code_in(text: str) -> str:
    """Pasted with whatever came along, such as `/start` or back quotes."""
    return found[0].upper() if (found := _CODE.search(text[:200])) else ""
