from django import forms

from inbox.chat.queries.accounts import SERVICES
from inbox.core.vocabulary import Impact


class ServiceForm(forms.Form):
    service = forms.ChoiceField(choices=[(each, each) for each in SERVICES])


class WishesForm(ServiceForm):
    only_mine = forms.BooleanField(required=False)
    lowest_impact = forms.ChoiceField(choices=[(each.value, each.value) for each in Impact])
    quiet_from = forms.TimeField(required=False)
    quiet_until = forms.TimeField(required=False)
