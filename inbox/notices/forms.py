from django import forms

from inbox.web.forms import RawTextField


class DestinationForm(forms.Form):
    destination = RawTextField()
