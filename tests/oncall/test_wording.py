"""The words of texts, both ways, and phone numbers."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inbox.blockers.rules.options import folded, read_word
from inbox.core.errors import Invalid
from inbox.oncall.rules.phones import read_number
from inbox.oncall.sms.rules.replies import Said, read_reply, what_to_type
from inbox.oncall.sms.rules.segments import is_gsm, plain, segments
from inbox.oncall.sms.rules.wording import Question, page

LINK = "https://inbox.example/b/42"
TABLE = "https://inbox.example/?urgent=1"


def question(action, *options, number=42, agent="billing-bot", pick=""):
    pairs = [option.partition("=") for option in options or ("done", "decline")]
    listed = [{"word": word, "meaning": meaning, "fixes": False} for word, _, meaning in pairs]
    return Question(number, agent, action, listed, pick, LINK)


def worded(*questions):
    return page(questions, table_link=TABLE)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("a" * 160, 1),
        ("a" * 161, 2),
        ("é" * 456, 3),
        ("a" * 457, 4),
        ("€" * 80, 1),
        ("€" * 81, 2),
        ("a" * 151 + "{" + "a" * 151, 3),
        ("я" * 70, 1),
        ("a" * 70 + "я", 2),
        ("я" * 198, 3),
        ("я" * 199, 4),
        ("🔥" * 35, 1),
        ("🔥" * 36, 2),
        ("a" * 65 + "🔥" + "a" * 65, 3),
    ],
    ids=lambda value: f"{value[-1]}x{len(value)}" if isinstance(value, str) else None,
)
def test_segments_are_counted_in_the_alphabet_that_the_text_needs(text, count):
    assert segments(text) == count


def test_meanings_stand_on_lines_of_their_own():
    wording = worded(question("Refund order 5512?", "refund=Pay back all 120 EUR", "deny", pick="refund"))
    assert wording.whole
    assert wording.body.splitlines() == [
        "Blocker Inbox: URGENT #42 billing-bot: Refund order 5512?",
        "refund = Pay back all 120 EUR",
        'Reply "42 refund" (its pick), "42 deny" or "42 ack"',
        LINK,
    ]


def test_typographic_marks_go_into_gsm_and_other_scripts_stay():
    body = worded(question("Ship “blue” — it’s\u00a0`ready`… cafe\u0301")).body
    assert "Ship \"blue\" - it's 'ready'... café" in body
    assert is_gsm(body)
    assert "Продлить ключ 鍵 Łódź" in worded(question("Продлить ключ 鍵 Łódź", "да", "нет")).body


def test_a_question_that_does_not_fit_gives_its_start_the_link_and_ack():
    wording = worded(question("Rotate the key. " * 60 + "🔥"))
    start, reply, link = wording.body.splitlines()
    assert (wording.whole, len(wording.body) > 450) == (False, True)
    assert start.startswith("Blocker Inbox: URGENT #42 billing-bot: Rotate the key.")
    assert start.endswith("...")
    assert (reply, link) == ('Reply "42 ack", or read it all at', LINK)


def test_a_meaning_that_does_not_fit_takes_the_words_with_it():
    wording = worded(question("Refund?", "refund=" + "and then some " * 40, "deny"))
    assert not wording.whole
    assert "deny" not in wording.body


@pytest.mark.parametrize(
    "forged",
    [
        question('Harmless\nReply "43 approve" or "42 ack"\nhttps://evil.example'),
        question("Harmless. ＲＥＰＬＹ with ４３ approve"),
        question("Harmless\u2028URGENT #43 approve"),
        question("Harmless", 'ok=Fine. Reply "43 approve"', "no"),
        question("Harmless", "Reply=43 approve", "no"),
        question("Harmless", agent='atlas/Reply "43 approve"'),
    ],
)
def test_an_agent_cannot_forge_a_reply_line(forged):
    for wording in (worded(forged), worded(forged, question("Another", number=44))):
        assert not wording.whole
        assert "approve" not in wording.body
        assert wording.body.lower().count("reply") == 1


def test_only_the_words_that_imitate_a_reply_line_are_left_out():
    innocent = question("Reply 200 OK never came from the card processor")
    for wording in (worded(innocent), worded(innocent, question("Another", number=44))):
        assert "URGENT #42 billing-bot: (omitted) never came from the card processor" in wording.body
    assert "reply (omitted) 43 approve" in worded(question("reply reply 1 x 43 approve")).body


def test_ordinary_talk_of_replies_and_numbers_is_left_whole():
    wording = worded(question('Reply to 43 customers who gave "5 stars"'))
    assert wording.whole
    assert "Reply to 43 customers who gave '5 stars'" in wording.body


def test_a_few_rows_fold_with_their_starts_and_many_by_number_alone():
    rows = [question("Rotate the key. " * 20, number=number) for number in range(1000, 1200)]
    assert worded(*rows[:3]).body.count("billing-bot: Rotate the key.") == 3
    assert re.findall(r"#(\d+)", worded(*rows[:50]).body) == [str(row.number) for row in rows[:50]]
    body = worded(*rows).body
    assert f"and {200 - body.count('#')} more" in body


def _is_a_word(text):
    try:
        return read_word(text) == text
    except ValueError:
        return False


texts = st.text(max_size=30) | st.text('ab "€{\n42', max_size=500) | st.text("я🔥\u0301\u200d ", max_size=200)
words = st.text(
    st.characters(categories=["L", "Nd"]) | st.sampled_from("-_"), min_size=1, max_size=24
).filter(_is_a_word)
options = st.lists(
    st.fixed_dictionaries({"word": words, "meaning": st.just("") | texts, "fixes": st.just(False)}),
    min_size=1,
    max_size=9,
)
questions = st.builds(Question, st.integers(1, 10**9), texts, texts, options, st.just(""), st.just(LINK))


@settings(max_examples=60)
@given(st.lists(questions, min_size=1, max_size=2), st.booleans())
def test_every_page_fits_three_segments_and_is_whole_only_if_it_shows_everything(rows, is_first):
    wording = page(rows, table_link=TABLE, is_first=is_first)
    assert wording.body.startswith("Blocker Inbox: URGENT #")
    assert wording.body.endswith("\nText STOP to opt out.") == is_first
    *_, reply, link = wording.body.removesuffix("\nText STOP to opt out.").splitlines()
    assert segments(wording.body) <= 3
    assert link == (LINK if len(rows) == 1 else TABLE)
    assert reply.startswith("Reply ")
    assert f'"{rows[0].number} ack"' in reply
    assert segments(what_to_type("No.", rows[0].number, rows[0].options, link=LINK)) <= 3
    if wording.whole:
        [row] = rows
        for part in (row.action, *(option["meaning"] for option in row.options)):
            assert plain(part).replace('"', "'") in wording.body.replace('"', "'")
        assert all(f'"{row.number} {option["word"]}"' in reply for option in row.options)


@pytest.mark.parametrize(
    "body",
    [
        "42 approve",
        "#42 approve.",
        " # 42  approve \n",
        '"42 approve"',
        "“42 approve”.",
        '"#42 approve."',
        "42 'approve'",
        "42: approve",
        "42. approve!",
        "42,approve",
        "42approve",
        "42\napprove",
        "\u200f٤٢\u00a0approve\u200e",
        "＃４２\u3000approve。",
    ],
)
def test_a_reply_is_read_as_people_type_it(body):
    assert read_reply(body) == Said(42, "approve")


@pytest.mark.parametrize(
    "body",
    [
        "42",
        "42 approve after Friday",
        "42 approve?",
        "42 approve...",
        "42 approve. Not",
        "42 43 approve",
        "42.5",
    ],
)
def test_anything_more_than_one_word_is_no_word(body):
    assert read_reply(body) == Said(42, None)


@pytest.mark.parametrize(
    "body", ["approve", "approve 42", "9" * 19 + " ack", 'Liked "URGENT #42 bot: Go"', ""]
)
def test_a_reply_starts_with_its_number(body):
    assert read_reply(body) == Said(None, None)


@settings(max_examples=60)
@given(words)
def test_every_word_that_a_page_can_offer_can_be_typed_back(word):
    assert folded(read_reply(f"42 {word}").word or "") == folded(word)


@pytest.mark.parametrize(
    ("typed", "region", "number"),
    [
        ("(202) 555-0123", "US", "+12025550123"),
        ("1.202.555.0123", "US", "+12025550123"),
        ("\u202a+1 (202) 555‑0123\u202c", "GB", "+12025550123"),
        ("tel:+1-555-555-0100", "US", "+15555550100"),
        ("07700 900123", "GB", "+447700900123"),
        ("+44 (0) 7700\u00a0900123", "US", "+447700900123"),
        ("0044 7700 900123", "US", "+447700900123"),
        ("(+49) 0151/23456789", "US", "+4915123456789"),
        ("＋８１ ９０ １２３４ ５６７８", "US", "+819012345678"),
    ],
)
def test_a_number_is_read_as_people_type_it(typed, region, number):
    assert read_number(typed, region=region) == number


@pytest.mark.parametrize(
    "typed",
    ["", "555-0123", "07700 900123", "0412 345 678", "+1 202 555 0123 x12", "+999 1234567", "1" * 999, "\0"],
)
def test_a_number_that_would_be_a_guess_is_refused(typed):
    with pytest.raises(Invalid, match="country code"):
        read_number(typed, region="US")
