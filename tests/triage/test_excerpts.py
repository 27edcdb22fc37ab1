"""The part of a long text that a line shows."""

from hypothesis import given
from hypothesis import strategies as st

from inbox.triage.rules.excerpts import MAX_EXCERPT, excerpts

FILLER = [f"word{number}" for number in range(80)]
EDITS = st.dictionaries(st.integers(0, 79), st.sampled_from(["", "not", "20", "2,000", "word3"]), max_size=3)


def shown(excerpt):
    return "".join(piece.text for piece in excerpt.pieces).strip()


@given(st.lists(EDITS, min_size=2, max_size=4))
def test_different_texts_never_get_the_same_complete_excerpt(edits):
    texts = {" ".join(filter(None, (edit.get(at, word) for at, word in enumerate(FILLER)))) for edit in edits}
    found = excerpts(tuple(sorted(texts))).values()
    complete = [shown(excerpt) for excerpt in found if excerpt.is_complete]
    assert len(set(complete)) == len(complete)
    assert all(len(shown(excerpt)) <= MAX_EXCERPT + 1 for excerpt in found)


def test_a_short_text_is_shown_whole():
    text = "Please look at the order and then refund 20 USD"
    assert shown(excerpts((text, text.replace("20", "90")))[text]) == text
