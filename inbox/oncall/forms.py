"""The forms of the rota page and the phone page."""

from datetime import UTC, date, datetime
from typing import Any

from django import forms
from django.utils import timezone

from inbox.config import readers
from inbox.oncall.rules.rota import read_shift_length
from inbox.web.forms import ParsedField, PersonForm, RawTextField, id_field, one_message


class IsoDateField(forms.DateField):
    """Takes every ISO 8601 date, and refuses 03/04/2027, which countries read differently."""

    default_error_messages = one_message("The hand-over date must be a date such as 2027-03-01.")

    def strptime(self, value: str, format: str) -> date:
        return date.fromisoformat(value)


class ClockTimeField(forms.TimeField):
    """Takes what INBOX_DIGEST_AT takes, such as 9.30 and 5pm."""

    default_error_messages = one_message("The hand-over time must be a time of day such as 09:00 or 5pm.")

    def strptime(self, value: str, format: str) -> Any:
        return readers.time_of_day(value)


class UtcDateTimeField(forms.DateTimeField):
    """Also takes a time that a clock change skips or repeats, and reads it as `Schedule.end` does."""

    input_formats = ["%Y-%m-%d %H:%M"]
    default_error_messages = one_message("That must be a date and a time, such as 2027-03-01 18:00.")

    def to_python(self, value: Any) -> datetime | None:
        try:
            moment = super().to_python((value or "").strip())
        except forms.ValidationError as error:
            if not error.params:  # Only the error for a clock change carries the parsed time.
                raise
            moment = timezone.make_aware(error.params["datetime"])
        try:
            return moment.astimezone(UTC) if moment else None
        except OverflowError:
            raise forms.ValidationError(self.error_messages["invalid"]) from None


class ScheduleForm(forms.Form):
    length = ParsedField(read_shift_length, label="The shift length")
    handover_date = IsoDateField()
    handover_time = ClockTimeField()
    time_zone = ParsedField(readers.time_zone, label="The time zone")


class OverrideForm(PersonForm):
    starts_at = UtcDateTimeField(required=False)
    ends_at = UtcDateTimeField()


class RemoveOverrideForm(forms.Form):
    override = id_field("override")


class SeenForm(forms.Form):
    back = forms.CharField(required=False)


class PhoneForm(forms.Form):
    phone = RawTextField()


class CodeForm(forms.Form):
    code = RawTextField()
