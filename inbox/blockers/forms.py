"""The forms for the team's rules and for reversing a decision."""

from django import forms

from inbox.blockers.rules.bodies import MAX_NOTE
from inbox.core.masking import looks_secret
from inbox.web.forms import RawTextField

_LOOKS_SECRET = (
    "This note seems to hold a secret. It would be stored, and shown to everyone here and to the agent."
)


class InstructionsForm(forms.Form):
    rules = RawTextField()
    replaces = RawTextField()


class ReversalForm(forms.Form):
    note = RawTextField()
    despite_secret = forms.BooleanField(required=False)

    def clean(self) -> None:
        if looks_secret(self.cleaned_data["note"][:MAX_NOTE]) and not self.cleaned_data["despite_secret"]:
            self.add_error("note", forms.ValidationError(_LOOKS_SECRET, code="secret"))
