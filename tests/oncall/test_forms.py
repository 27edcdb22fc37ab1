"""Dates and times, as people type them on the rota page."""

import pytest
from django.utils import timezone

from inbox.oncall.forms import ClockTimeField, IsoDateField, UtcDateTimeField


@pytest.mark.parametrize(
    ("field", "meaning", "spellings"),
    [
        (IsoDateField, "2027-03-01", ["2027-03-01", " 20270301 ", "2027-W09-1"]),
        (ClockTimeField, "17:00:00", ["17:00", "17.00", "17:00:00", "5pm", " 5:00 PM "]),
        (UtcDateTimeField, "2027-03-01 17:00:00+00:00", ["2027-03-01T18:00", " 2027-03-01 17:00Z "]),
        (UtcDateTimeField, "2027-02-28 23:00:00+00:00", ["2027-03-01", "20270301T0000"]),
        (UtcDateTimeField, "2026-10-25 00:30:00+00:00", ["2026-10-25T02:30"]),  # occurs twice
        (UtcDateTimeField, "2027-03-28 01:30:00+00:00", ["2027-03-28T02:30"]),  # is skipped
    ],
)
def test_each_spelling_is_read(field, meaning, spellings):
    with timezone.override("Europe/Berlin"):
        assert {str(field().clean(typed)) for typed in spellings} == {meaning}
