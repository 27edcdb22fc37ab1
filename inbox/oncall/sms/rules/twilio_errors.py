"""What Twilio's error codes mean, and who can do something about each."""

from enum import StrEnum


class ErrorCategory(StrEnum):
    OPTED_OUT = "opted_out"  # only the person can undo it
    NUMBER = "number"  # this number takes no texts
    SET_UP = "set_up"  # an admin must change a setting, or something at Twilio
    PASSING = "passing"  # a later text may get through


BAD_CALLBACK = 21609
# These depend on the recipient, so a text delivered to someone else does not clear them.
SET_UP_FOR_ONE_NUMBER = (21266, 21408, 21608, 21612, 21703)

_CHECK_CREDENTIALS = "Check TWILIO_ACCOUNT_SID and TWILIO_AUTH_TOKEN"
_MEANINGS = {
    ErrorCategory.OPTED_OUT: {21610: "The number has opted out by texting STOP"},
    ErrorCategory.NUMBER: {
        21211: "The number is not valid",
        21614: "The number is not a mobile number",
        30006: "The number is a landline, or its carrier takes no texts",
    },
    ErrorCategory.SET_UP: {
        20003: f"Twilio refused the credentials. {_CHECK_CREDENTIALS}, and the account's balance",
        20005: "The Twilio account is not active. Look at its status in Twilio's console",
        20404: f"Twilio does not know the account. {_CHECK_CREDENTIALS}",
        21212: "TWILIO_FROM is not a valid sender",
        21266: "TWILIO_FROM is the very number that was to be texted. Set it to your Twilio number",
        21408: "The Twilio account may not text this country. Allow it in Twilio's geo permissions",
        21606: "TWILIO_FROM is not a number of this Twilio account that can send texts",
        21608: "A Twilio trial account texts only verified numbers. Upgrade the account",
        21612: "Twilio cannot text this number from TWILIO_FROM. Use a sender for its country",
        21617: "Twilio found the text too long. Shorten INBOX_URL",
        21659: "TWILIO_FROM is not a number of this Twilio account",
        21701: "The messaging service in TWILIO_FROM does not exist. Check its id",
        21703: "The messaging service in TWILIO_FROM has no sender for this number. Add one",
        21704: "The messaging service in TWILIO_FROM holds no numbers. Add one",
        30002: "The Twilio account is suspended. Look at its status in Twilio's console",
        30007: "The carrier filtered the text as spam. Register the sender with Twilio",
        30023: "The sender has reached its daily cap of US texts. Have its A2P 10DLC limit raised",
        30024: "The carrier has not provisioned the sender. Look at its registration in Twilio's console",
        30027: "The sender has reached T-Mobile's daily limit. Have its A2P 10DLC limit raised",
        30032: "The toll-free number in TWILIO_FROM is not verified. Verify it in Twilio's console",
        30033: "The sender's A2P 10DLC campaign is suspended. Ask Twilio's support",
        30034: "The number in TWILIO_FROM is not registered for US texts. Register it for A2P 10DLC",
        30035: "The number in TWILIO_FROM is still being registered. Look at it in Twilio's console",
        30037: "The Twilio account may not send texts. Look at its status in Twilio's console",
        572006: "A Twilio trial account cannot send a text of its own wording. Upgrade the account",
    },
    ErrorCategory.PASSING: {
        20429: "Twilio is getting too many requests",
        21611: "Too many texts are queued for TWILIO_FROM",
        30001: "Twilio's queue is full",
        30003: "The phone is off or has no signal",
        # Carriers also give these two for a phone that is off, so the next text may well arrive.
        30004: "The text was blocked, or the phone is off or has no signal",
        30005: "The carrier does not know the number, or the phone is off or has no signal",
        30008: "The carrier did not deliver it, and gave no reason",
        30036: "It waited too long in Twilio's queue",
        30450: "Twilio's fraud check has blocked the number for up to half an hour",
    },
}
_KNOWN = {code: (category, said) for category, codes in _MEANINGS.items() for code, said in codes.items()}
_DELIVERY_CODES = range(30000, 40000)


def error_category_of(code: int | None) -> ErrorCategory:
    """With no code, Twilio itself could not be reached or gave no reason."""
    if code in _KNOWN:
        return _KNOWN[code][0]
    return ErrorCategory.PASSING if code is None or code in _DELIVERY_CODES else ErrorCategory.SET_UP


def explain(code: int | None, *, otherwise: str) -> str:
    said = _KNOWN[code][1] if code in _KNOWN else otherwise.rstrip(".")
    return f"{said} (Twilio error {code})." if code else f"{said}."
