from datetime import timedelta

import pytest

from inbox.core.durations import in_brief, in_two_units, in_words


@pytest.mark.parametrize(
    ("seconds", "said"),
    [(0, "0s"), (-5, "0s"), (61, "1m 1s"), (7140, "1h 59m"), (86460, "1d"), (90000, "1d 1h")],
)
def test_a_wait_is_given_in_its_two_largest_units(seconds, said):
    assert in_two_units(timedelta(seconds=seconds)) == said


@pytest.mark.parametrize(
    ("duration", "brief", "words"),
    [
        (timedelta(seconds=-5), "0s", "0 seconds"),
        (timedelta(seconds=110), "2m", "1 minute 50 seconds"),
        (timedelta(minutes=5, seconds=12), "5m", "5 minutes"),
        (timedelta(minutes=90), "90m", "1 hour 30 minutes"),
        (timedelta(minutes=119), "2h", "1 hour 59 minutes"),
        (timedelta(hours=47), "47h", "1 day 23 hours"),
        (timedelta(days=3, hours=1), "3d", "3 days"),
        (timedelta(hours=95), "4d", "3 days 23 hours"),
        (timedelta(days=40, hours=3), "40d", "40 days"),
    ],
)
def test_no_duration_is_shown_as_much_less_than_it_is(duration, brief, words):
    assert (in_brief(duration), in_words(duration)) == (brief, words)
