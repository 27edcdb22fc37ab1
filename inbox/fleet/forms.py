"""The forms of an agent's settings. The actions check the text, since the command line calls them too."""

from django import forms

from inbox.models import Person
from inbox.web.forms import RawTextField, one_message


class AgentOptionsForm(forms.Form):
    may_page = forms.BooleanField(required=False, initial=True)
    strict = forms.BooleanField(required=False)
    callback = RawTextField()


class AddAgentForm(AgentOptionsForm):
    name = RawTextField()
    project = RawTextField()


class OwnerForm(forms.Form):
    owner = forms.ModelChoiceField(
        Person.objects, required=False, error_messages=one_message("There is no such person.")
    )


class RotateTokenForm(forms.Form):
    replaces = RawTextField()
