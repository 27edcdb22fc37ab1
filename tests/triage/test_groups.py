"""Rows that read the same: how they stand, what tells them apart, and what one verdict may do to them."""

import re

import pytest

from inbox.models import Blocker
from inbox.triage.queries import contrasts, siblings
from tests.triage.support import listed, signed_in, stored, words_of

ASKED = {"options": ["send", "deny"]}
LETTER = " ".join(f"Sentence {number} of the letter." for number in range(150))


@pytest.fixture
def ana(person):
    return signed_in(person)


def asks(agent, missing, **fields):
    return agent.files("Send this reply?", missing=missing, **ASKED, **fields)


def marked(page):
    return re.findall(r"<mark>(.*?)</mark>", page.text)


def together(client, rows, word, **form):
    return client.post("/rows/answer", {"rows": [f"{row.id}:1" for row in rows], "verdict": word, **form})


def test_more_siblings_than_a_page_holds_take_one_line(agent, ana, monkeypatch):
    rows = [asks(agent, f"Draft {number}", urgent=number == 7) for number in range(60)]
    other = agent.files("Sign the form")
    page = ana.get("/")
    assert listed(ana) == [rows[0].id, other.id]
    assert "59 more like this, 1 urgent" in words_of(page)
    assert "Page 1" not in page.text
    name = re.search(r'data-siblings="(\w+)"', page.text)[1]
    assert listed(ana, open=name) == [*(row.id for row in rows), other.id]
    assert listed(ana, urgent=1) == listed(ana, q=f"#{rows[7].id}") == [rows[7].id]
    monkeypatch.setattr(siblings, "MAX_UNFOLDED", 9)
    assert "50 of them do not fit here" in words_of(ana.get("/", {"open": name}))


def test_a_row_whose_key_nobody_shares_groups_by_wording(agent, ana):
    first = asks(agent.as_instance("a"), "", key="mine")
    between = agent.files("Sign the form")
    last = asks(agent.as_instance("b"), "")
    assert listed(ana) == [first.id, last.id, between.id]


def test_a_group_lifts_no_row_above_a_weightier_one(agent, ana):
    first = agent.as_instance("a").files("Allow the push", key="guard", impact="CRITICAL")
    slight = agent.as_instance("b").files("Allow the push", key="guard", impact="PREREQ")
    critical = agent.files("Map the price", impact="CRITICAL")
    assert listed(ana) == [first.id, critical.id, slight.id]


def test_the_line_finds_differences_deep_in_a_long_text(agent, ana):
    for day, amount in (("Monday", "20"), ("Friday", "2,000")):
        asks(agent, f"On {day}. {LETTER} We refund {amount} USD. {LETTER}")
    page = ana.get("/", {"q": "Friday"})
    assert marked(page) == ["Friday", "2,000"]
    assert "We refund 2,000 USD" in words_of(page)
    assert 'name="unread"' not in page.text


def test_siblings_too_many_to_compare_are_read_before_they_are_approved(agent, ana, monkeypatch):
    monkeypatch.setattr(contrasts, "MAX_COMPARED", 1)
    row, _ = (asks(agent, f"{LETTER} {amount}") for amount in (20, 2000))
    assert f'name="unread" value="{row.id}"' in ana.get("/").text
    form = {"revision": 1}
    assert "too long for its line" in ana.post(f"/b/{row.id}/answer", form | {"verdict": "send"}).text
    assert "too long for its line" in together(ana, [row], "send").text
    ana.post(f"/b/{row.id}/answer", form | {"verdict": "deny"})
    assert stored(row).verdict == "deny"


def test_a_group_names_the_parts_in_which_it_differs(agent, ana):
    asks(agent.as_instance("a"), "", item="SHOP-1", kind="policy", recommended="send")
    asks(agent.as_instance("b"), "", item="SHOP-2")
    assert "They differ in: item, kind, pick" in words_of(ana.get("/"))


def test_a_masked_secret_is_named_on_the_line_the_page_and_the_group(agent, ana):
    for name in "ab":
        row = agent.as_instance(name).files(f"Use ghp_{name * 6}{'Xy7' * 10}", **ASKED)
    assert "They differ in: masked or cut text" in words_of(ana.get("/"))
    for path in ("/", f"/b/{row.id}"):
        assert "masked: action" in words_of(ana.get(path))


def test_the_line_shows_what_a_revision_changed_even_behind_a_new_pick(agent, ana):
    row = asks(agent, f"{LETTER} Refund 50 USD", item="SHOP-1")
    agent.edits(row, missing=f"{LETTER} Refund 5,000 USD", item="SHOP-2")
    agent.edits(row, recommended="send")
    assert marked(ana.get("/")) == ["5,000", "50"]
    assert "The item was SHOP-1" in words_of(ana.get("/"))


def test_a_bulk_verdict_approves_at_most_one_sibling(agent, ana):
    first, second, third = (asks(agent, f"Draft {number}") for number in range(3))
    other = asks(agent.as_instance("other"), "Draft 0")
    assert "approves at most one of them" in together(ana, [other, first, second], "send").text
    assert stored(other).is_open
    together(ana, [other, first], "send")
    together(ana, [second, third], "deny")
    assert [stored(row).verdict for row in (other, first, second, third)] == ["send", "send", "deny", "deny"]


def test_an_approval_of_another_amount_is_not_shown_as_an_earlier_answer(agent, person, ana):
    person.answers(asks(agent.as_instance("a"), "refund 20 USD"), "send", note="Small enough")
    large = asks(agent, "refund 2,000 USD")
    assert "send before" not in words_of(ana.get("/"))
    assert "Small enough" not in ana.get(f"/b/{large.id}").text
    same = asks(agent.as_instance("b"), "refund 20 USD")
    assert "answered send before" in words_of(ana.get(f"/b/{same.id}"))


def test_an_answer_names_its_digest_since_a_restore_can_reuse_a_revision(agent, ana):
    row = asks(agent, "refund 20 USD")
    digest = stored(row).digest
    assert f'value="{row.id}:1:{digest}"' in ana.get("/").text
    for path in ("/", f"/b/{row.id}"):
        assert f'name="digest" value="{digest}"' in ana.get(path).text
    Blocker.objects.filter(pk=row.id).update(digest="another")
    alone = ana.post(f"/b/{row.id}/answer", {"revision": 1, "digest": digest, "verdict": "send"})
    in_bulk = ana.post("/rows/answer", {"rows": f"{row.id}:1:{digest}", "verdict": "send"})
    assert alone.status_code == in_bulk.status_code == 409


@pytest.mark.parametrize("ending", ["approved", "withdrawn"])
def test_a_line_does_not_pass_for_the_last_row_in_the_same_words(agent, person, ending):
    first = agent.files("Send this reply?", missing="refund 20 USD", exact=True)
    assert "20 USD" not in words_of(signed_in(person).get("/"))
    agent.closes(person.answers(first, "done") if ending == "approved" else first)
    agent.files("Send this reply?", missing="refund 2,000 USD", exact=True)
    assert "refund 2,000 USD" in words_of(signed_in(person).get("/", {"agent": "atlas"}))


def test_another_wording_in_between_does_not_hide_a_changed_amount(agent, person):
    for action, amount in [("Refund", "50"), ("Refund.", "50"), ("Refund", "5,000")]:
        agent.files(action, missing=f"{amount} USD", key="refund", exact=True)
    assert "5,000 USD" in words_of(signed_in(person).get("/"))
