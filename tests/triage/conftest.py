import pytest

from tests.triage.support import hold_time


@pytest.fixture
def bo(new_person):
    return new_person("bo")


@pytest.fixture
def two_tabs(person, bo, open_page):
    """Ana's tab, whose guards see time pass only through `let_pass`, and Bo's on the table."""

    def open_both(path="/", **options):
        anas = open_page(person, path, **options)
        hold_time(anas)
        return anas, open_page(bo)

    return open_both
