from datetime import timedelta

import pytest

from inbox.core.durations import in_two_units


@pytest.mark.parametrize(
    ("seconds", "said"),
    [(0, "0s"), (-5, "0s"), (61, "1m 1s"), (7140, "1h 59m"), (86460, "1d"), (90000, "1d 1h")],
)
def test_a_wait_is_given_in_its_two_largest_units(seconds, said):
    assert in_two_units(timedelta(seconds=seconds)) == said
