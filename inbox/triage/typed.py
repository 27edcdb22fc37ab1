"""What a person has typed beside a word: a note, values and an edit."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal

from inbox.blockers.rules.inputs import InputType, Value
from inbox.core.tokens import sha256_hex
from inbox.models import Blocker, BodyText
from inbox.triage.rules.line_ends import with_lf, with_line_ends_of

VALUE_PREFIX = "values."


@dataclass(frozen=True)
class Typed:
    note: str = ""
    values: Mapping[str, str] = field(default_factory=dict, repr=False)  # by name; may hold secrets
    secret_names: tuple[str, ...] = ()  # the fields that were secret on the page that sent them
    edit: str | None = None  # with LF, as a text area holds it; None if that was left as it came
    edit_of: str = ""  # the key of the body that it began as
    standing: str = ""  # for how long the answer is to stand
    standing_on: str = ""  # the revision and digest that were shown beside that choice

    @classmethod
    def from_form(cls, form: Mapping[str, str], row: Blocker) -> "Typed":
        values = {
            name.removeprefix(VALUE_PREFIX): with_lf(form[name])
            for name in form
            if name.startswith(VALUE_PREFIX)
        }
        if reading := form.get("reading"):
            _, name, number = f"{reading}::".split(":")[:3]
            values[name] = number
        typed = cls(with_lf(form.get("note", "")), values, tuple(form.get("secret_names", "").split()))
        if span := form.get("standing"):
            typed = replace(typed, standing=span, standing_on=form.get("standing_on", ""))
        if "body" not in form:
            return typed
        edit, edit_of = with_lf(form["body"]), form.get("edit_of", "")
        began_as = BodyText.objects.filter(key=edit_of if edit_of.isalnum() else "").first()
        if began_as is not None and edit == with_lf(began_as.text):
            return typed
        if row.body and form.get("replaces") == row.body["key"]:
            edit_of = row.body["key"]
        return replace(typed, edit=edit, edit_of=edit_of)

    @classmethod
    def from_answer(cls, row: Blocker) -> "Typed":
        return replace(cls.from_parts(row, row.values, row.edited_text), note=row.note)

    @classmethod
    def from_parts(cls, row: Blocker, given: Mapping[str, Value | None], edit: str | None) -> "Typed":
        values = {name: _as_typed(value) for name, value in given.items() if value is not None}
        if edit is None or row.body is None:
            return cls(values=values)
        return cls(values=values, edit=with_lf(edit), edit_of=row.body["key"])

    @property
    def is_empty(self) -> bool:
        return not self.note.strip() and not any(self.values.values()) and self.edit is None

    @property
    def edit_hash(self) -> str:
        """A form names it once its page has shown what this edit changes."""
        return sha256_hex(self.edit or "")

    def is_stale_on(self, row: Blocker) -> bool:
        """The agent has revised the body since the edit began."""
        return self.edit is not None and (row.body is None or row.body["key"] != self.edit_of)

    def exact_edit(self, row: Blocker) -> str | None:
        return None if self.edit is None else with_line_ends_of(row.body_text or "", self.edit)

    def without_secrets(self, row: Blocker) -> "Typed":
        """What may be shown again or kept. A revision may have changed a field's type either way."""
        plain = {each["name"] for each in row.inputs if each["type"] != InputType.SECRET}
        names = plain - set(self.secret_names)
        values = {name: value for name, value in self.values.items() if name in names}
        return replace(self, values=values, secret_names=())


def _as_typed(value: Value) -> str:
    if isinstance(value, str):
        return value
    text = f"{Decimal(str(value)):f}"
    # 1.125 could also be read as 1125.
    return f"{text}0" if len(text.partition(".")[2]) == 3 else text
