import pytest

from tests.support.visitors import Visitor


@pytest.fixture
def ana(person):
    return Visitor(person)


@pytest.fixture
def root(admin):
    return Visitor(admin)
