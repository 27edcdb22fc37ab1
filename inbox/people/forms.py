"""The forms for signing in, for one's own account and for managing people."""

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.password_validation import validate_password

from inbox.config import readers
from inbox.core.inputs import MAX_LABEL
from inbox.models import Person, Role
from inbox.web.forms import ParsedField, PersonForm, RawTextField, id_field, one_message

_BAD_ROLE = one_message(f"The role must be one of {', '.join(Role.values)}.")
_BAD_PASSWORD = {
    "required": "Type a new password.",
    "max_length": "A password holds at most 1,000 characters.",
    "null_characters_not_allowed": "A password holds no NUL.",
}


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": "That name and password do not match an active account."
    }

    def clean_username(self) -> str:
        """Usernames ignore case, so the lockout must count every spelling as the same name."""
        typed = str(self.cleaned_data["username"])
        try:
            return Person.objects.get_by_natural_key(typed).name
        except Person.DoesNotExist:
            return typed.lower()


class PasswordForm(forms.Form):
    old_password = RawTextField()
    password = forms.CharField(
        strip=False, max_length=1000, validators=[validate_password], error_messages=_BAD_PASSWORD
    )
    password_again = RawTextField()

    def clean_password_again(self) -> None:
        if self.cleaned_data["password_again"] != self.data.get("password", ""):
            raise forms.ValidationError("The two new passwords differ.")


class TimeZoneForm(forms.Form):
    time_zone = ParsedField(readers.time_zone, label="The time zone", required=False)


class TokenForm(forms.Form):
    label = RawTextField(
        max_length=MAX_LABEL,
        error_messages={"max_length": f"A token's name holds at most {MAX_LABEL} characters."},
    )


class RevokeTokenForm(forms.Form):
    token = id_field("token")


class InviteForm(forms.Form):
    name = RawTextField()
    email = RawTextField()
    role = forms.ChoiceField(choices=Role.choices, initial=Role.RESPONDER, error_messages=_BAD_ROLE)


class RoleForm(PersonForm):
    role = forms.ChoiceField(choices=Role.choices, error_messages=_BAD_ROLE)


class EmailForm(PersonForm):
    email = RawTextField()
