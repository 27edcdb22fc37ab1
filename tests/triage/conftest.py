import pytest

from tests.triage.support import hold_time


@pytest.fixture
def bo(new_person):
    return new_person("bo")


@pytest.fixture
def one_tab(person, open_page):
    """Ana's tab, whose guards see time pass only through `let_pass`."""

    def open_(path="/", **options):
        anas = open_page(person, path, **options)
        hold_time(anas)
        return anas

    return open_


@pytest.fixture
def two_tabs(one_tab, bo, open_page):
    """Ana's tab, and Bo's on the table."""
    return lambda path="/", **options: (one_tab(path, **options), open_page(bo))
