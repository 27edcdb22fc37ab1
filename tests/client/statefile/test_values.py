import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blocker_client.statefile import values
from blocker_client.statefile.source import Source
from blocker_client.statefile.titles import read_title, write_title


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("🟠 high priority", "HIGH"),
        ("P1 (this week)", "HIGH"),
        ("CRITICAL blocks the launch", "CRITICAL"),
        ("Pre-req", "PREREQ"),
        ("High load on the server", None),
        ("High-traffic pages fail", None),
        ("Blocking the launch", None),
        ("Not critical", None),
    ],
)
def test_impact_is_a_level_word_and_never_prose(text, level):
    assert values.impact(text) == level


@pytest.mark.parametrize(
    ("text", "filed"),
    [
        ("2026/3/4", "2026-03-04"),
        ("25/03/2026", "2026-03-25"),
        ("3/25/2026", "2026-03-25"),
        ("04.04.2026", "2026-04-04"),
        ("Tue, 3rd March 2026", "2026-03-03"),
        ("Sept. 9 2026", "2026-09-09"),
        ("loop 12 (2026-03-04)", "2026-03-04"),
        ("2026-03-04T23:30:00-08:00", "2026-03-04T23:30:00-08:00"),
        ("2026-03-04 09:15", "2026-03-04"),
        ("yesterday", None),
    ],
)
def test_dates_are_read_in_their_usual_spellings(text, filed):
    assert values.filed(text) == filed


@pytest.mark.parametrize("text", ["03/04/2026", "3.4.2026", "25/03/26", "2026-02-30"])
def test_a_date_in_doubt_is_never_guessed(text):
    with pytest.raises(ValueError, match=r"ambiguous|not a date"):
        values.filed(text)


def test_done_is_a_status_word_and_not_a_mention_of_one():
    done = ["Done", "✅", "✔ fixed by Sam", "Completed 2026-01-01", "won't do", "[X]"]
    not_done = ["Not done", "Unresolved", "Done when paid", "Complete the form", "Done?", "✅ ready to sign"]
    assert [text for text in done + not_done if values.says_done(text)] == done


@pytest.mark.parametrize(
    ("text", "options", "pick"),
    [
        ("ship / hold", {"ship": "", "hold": ""}, None),
        ("yes, no, or später", {"yes": "", "no": "", "später": ""}, None),
        ("ship=Now, to all; hold: A week (pick)", {"ship": "Now, to all", "hold": "A week"}, "hold"),
        ("ship (now, to all) | hold*", {"ship": "now, to all", "hold": ""}, "hold"),
    ],
)
def test_options_are_words_with_meanings_and_a_pick(text, options, pick):
    found, picked = values.options(text)
    assert ({option.word: option.meaning for option in found}, picked) == (options, pick)


MARKS = [
    *"|-#*_~`[]()<>\\:&;!. aé1",
    "~~",
    "[x] ",
    "DONE: ",
    " — done",
    "✅ ",
    "P0: ",
    "<!--",
    "-->",
    "&amp;",
]


@settings(max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(MARKS), min_size=1, max_size=8), st.booleans())
def test_any_action_reads_back_as_it_was_written_and_is_not_done(pieces, in_table):
    action = " ".join("".join(pieces).split()) or "a"
    title = read_title(write_title(action, in_table=in_table), in_table=in_table)
    assert (title.action, title.done) == (action, False)


@settings(max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from([b"a", b"\n", b"\r\n", b"\r", b"\0", b"\x1b[0m", b"\xe9", "é".encode()])),
    st.data(),
)
def test_an_insertion_changes_no_other_byte(pieces, data):
    original = b"some text " * 8 + b"".join(pieces)
    source = Source(original)
    at = data.draw(st.integers(0, len(source.text)))
    edited = source.edited([((at, at), "@")])
    assert edited.replace(b"@", b"") == original
    assert Source(edited).text == f"{source.text[:at]}@{source.text[at:]}"
