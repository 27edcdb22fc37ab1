"""Phone numbers, as people type them."""

import re
import unicodedata

from inbox.core.errors import Invalid
from inbox.core.text import without_direction_marks

_LONGEST = 60
_DIALLING = re.compile(r"\+?[\d\s()./\-‐-―−]+")


def read_number(text: str, *, region: str) -> str:
    """In E.164. A number without a country code is read as one of `region`."""
    import phonenumbers

    shown = without_direction_marks(text[: 2 * _LONGEST])
    typed = unicodedata.normalize("NFKC", shown).strip().strip("\"'").removeprefix("tel:")
    typed = re.sub(r"^\(\+", "+(", typed)
    if len(typed) > _LONGEST or not _DIALLING.fullmatch(typed):
        raise _unreadable("A phone number holds only digits, with no extension.")
    # Most of the world dials 00 for the plus, but some countries give 00 another use.
    for spelling in (typed, re.sub(r"^00", "+", typed)):
        try:
            number = phonenumbers.parse(spelling, region)
        except phonenumbers.NumberParseException:
            continue
        # Only the length is judged, since new ranges open faster than any list of them is updated.
        length = phonenumbers.is_possible_number_with_reason(number)
        is_foreign = number.italian_leading_zero and not phonenumbers.is_valid_number(number)
        if length == phonenumbers.ValidationResult.IS_POSSIBLE and not is_foreign:
            return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    if typed.startswith(("+", "00")):
        raise _unreadable("That phone number has too few or too many digits, or an unknown country code.")
    raise _unreadable(f"That is not a whole phone number of {region} (INBOX_PHONE_REGION).")


def _unreadable(why: str) -> Invalid:
    return Invalid(f"{why} Type it with its country code, such as +1 202 555 0123.", field="phone")
