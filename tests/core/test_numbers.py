from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inbox.core.numbers import AmbiguousNumber, read_number


@pytest.mark.parametrize(
    ("number", "spellings"),
    [
        (1250.5, ["1,250.50", "1.250,50", "1 250,5", "1\u202f250,5", "1'250.5", "１２５０．５", "١٢٥٠٫٥"]),
        (12.5, ["12,5", "12.5", " +12.50 ", "\u200e12.5"]),
        (0.125, ["0,125", ".125", "0.125"]),
        (1250000, ["1,250,000", "1.250.000", "12,50,000", "1250000.0"]),
        (-7, ["-7", "−7", "- 7", "-007", "-7."]),
    ],
)
def test_numbers_are_read_as_people_type_them(number, spellings):
    assert [repr(read_number(typed)) for typed in spellings] == [repr(number)] * len(spellings)


@pytest.mark.parametrize("typed", ["1,250", "1.250", "-12.345"])
def test_a_number_with_two_readings_is_asked_about_in_spellings_that_have_one(typed):
    with pytest.raises(AmbiguousNumber) as asked:
        read_number(typed)
    large, small = map(read_number, asked.value.spellings)
    assert large == pytest.approx(small * 1000)


@pytest.mark.parametrize(
    "typed", ["", "-", ".", "12 EUR", "$5", "1e5", "NaN", "1,2,3", "1.2.3", "1 2", "5²", "1" * 16, "1" * 200]
)
def test_what_is_no_number_or_would_lose_digits_is_refused(typed):
    with pytest.raises(ValueError, match=r"must be a number|at most 15 digits"):
        read_number(typed)


@given(st.decimals(-(10**12), 10**12, places=2), st.sampled_from([",.", ".,", " ,", " .", "'."]))
def test_an_amount_in_any_notation_is_read_as_itself(amount, marks):
    assert Decimal(repr(read_number(f"{amount:,.2f}".translate(str.maketrans(",.", marks))))) == amount
