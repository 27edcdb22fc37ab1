from hypothesis import given
from hypothesis import strategies as st

from inbox.triage.rules.line_ends import with_lf, with_line_ends_of

texts = st.text("ab \r\n", max_size=14)


@given(texts)
def test_an_untouched_text_comes_back_exactly(original):
    assert with_line_ends_of(original, with_lf(original).replace("\n", "\r\n")) == original


@given(texts, texts)
def test_an_edit_keeps_every_line_that_was_typed(original, typed):
    assert with_lf(with_line_ends_of(original, typed)) == with_lf(typed)


def test_old_lines_keep_their_own_ends_and_new_ones_take_the_usual():
    assert with_line_ends_of("a\r\nb\nc\r\n", "a\nnew\nb\nc\n") == "a\r\nnew\r\nb\nc\r\n"
