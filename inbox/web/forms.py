"""Form fields that several features use."""

from collections.abc import Callable
from typing import Any

from django import forms

from inbox.core.inputs import MAX_ID
from inbox.models import Person


class RawTextField(forms.CharField):
    """Passes on whatever was typed, even nothing or a NUL, for an action that checks or escapes it."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, strip=False, **options)
        self.validators.pop()  # CharField adds its check for NUL last.


class ParsedField(forms.Field):
    """`parse` raises ValueError with the rest of a sentence that starts with the label."""

    def __init__(self, parse: Callable[[str], object], **options: Any) -> None:
        super().__init__(**options)
        self.parse = parse

    def to_python(self, value: str | None) -> object:
        text = (value or "").strip()
        try:
            return self.parse(text) if text or self.required else None
        except ValueError as error:
            raise forms.ValidationError(f"{self.label} {error}.") from None


def one_message(message: str) -> dict[str, Any]:
    """`error_messages` that say the same for a missing value and a bad one."""
    return dict.fromkeys(("required", "invalid", "invalid_choice"), message)


class PersonForm(forms.Form):
    person = forms.ModelChoiceField(Person.objects, error_messages=one_message("There is no such person."))


def id_field(what: str) -> forms.IntegerField:
    messages = one_message(f"The form names no {what}. Try again from here.")
    return forms.IntegerField(min_value=0, max_value=MAX_ID, error_messages=messages)
