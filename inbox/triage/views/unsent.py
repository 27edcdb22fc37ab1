"""Why an answer is held back once, so that nothing typed beside it goes, or is lost, unawares."""

from collections.abc import Collection

from inbox.blockers.rules.bodies import MAX_NOTE
from inbox.blockers.rules.inputs import InputType
from inbox.core.errors import Invalid
from inbox.core.masking import looks_secret
from inbox.models import Blocker
from inbox.triage.typed import VALUE_PREFIX, Typed

_INSTEAD = "Say where the secret is kept, or ask the agent for a secret field."
NOTE_WARNING = (
    "This note looks like it holds a secret. Notes are stored as typed, and everyone here can read them. "
    + _INSTEAD
)
VALUE_WARNING = (
    "This value looks like a secret. It is stored as typed, and everyone here can read it. " + _INSTEAD
)
# In `reviewed`, from a page whose script shows the changes as they are typed.
SHOWN_LIVE = "live"


def holds_secret(text: str) -> bool:
    return looks_secret(text[: 2 * MAX_NOTE])


def require_warned_of_note(note: str, warned: Collection[str]) -> None:
    if holds_secret(note) and "1" not in warned:
        raise _warning(NOTE_WARNING, field="note")


def require_warned_of_values(row: Blocker, word: str, typed: Typed, warned: Collection[str]) -> None:
    for each in row.inputs_for(word):
        field, value = VALUE_PREFIX + each["name"], typed.values.get(each["name"], "")
        if each["type"] == InputType.TEXT and field not in warned and holds_secret(value):
            raise _warning(VALUE_WARNING, field=field)


def require_edit_reviewed(row: Blocker, typed: Typed, reviewed: str, *, is_no: bool) -> None:
    if typed.edit is None:
        return
    if not is_no and typed.is_stale_on(row):
        raise Invalid(
            "Nothing was sent: the agent has revised the draft since you began your edit. "
            "Discard the edit, or tick that it replaces the new draft.",
            field="body",
        )
    if reviewed not in (SHOWN_LIVE, typed.edit_hash):
        then = "Your edit does not go with a no." if is_no else "Check what your edit changes."
        raise Invalid(f"Nothing was sent yet. {then} Answer again to go on.", code="not_reviewed")


def require_standing_was_chosen_for(row: Blocker, typed: Typed) -> None:
    """An open panel can lag behind its line, whose form already names the new question."""
    if typed.standing and typed.standing_on != f"{row.revision}:{row.digest}":
        raise Invalid(
            "Nothing was sent: the question has changed since you chose a standing answer. Choose again.",
            field="standing",
        )


def _warning(text: str, *, field: str) -> Invalid:
    return Invalid(
        f"Nothing was sent. {text} To send it all the same, answer again.", field=field, code="looks_secret"
    )
