"""Values that a person types beside a word."""

import pytest

from inbox.blockers.actions.answering import undo_answer
from inbox.core.vocabulary import Route
from tests.support.callers import problem

REFUND = {
    "options": ["full", "partial", {"word": "keep", "declines": True}],
    "inputs": [{"name": "amount", "type": "number", "for": ["Partial"]}, "ticket"],
}


def verdict(person, row, word, **values):
    return person.post(f"/blockers/{row.id}/verdict", {"verdict": word, "values": values})


def test_an_input_is_by_default_text_for_the_first_word_that_is_not_a_no(agent):
    row = agent.files("Refund it?", options=["deny", "refund"], inputs=["id"])
    assert row.inputs == [{"name": "id", "label": "id", "type": "text", "for": ["refund"]}]


@pytest.mark.parametrize(
    ("inputs", "named"),
    [
        (["a b"], "inputs[0].name"),
        (["body"], "inputs[0].name"),
        (["a", "a"], "inputs"),
        (list("abcdef"), "inputs"),
        ([{"name": "a", "type": "date"}], "inputs[0].type"),
        ([{"name": "a", "for": ["maybe"]}], "inputs[0].for"),
        ([{"name": "a", "for": "keep"}], "inputs[0].for"),
    ],
)
def test_a_bad_input_is_named(agent, inputs, named):
    assert problem(agent.post("/blockers", REFUND | {"action": "Refund?", "inputs": inputs})) == (422, named)


@pytest.mark.parametrize(
    ("word", "given", "kept"),
    [
        ("partial", {"amount": "1,250.50"}, {"amount": 1250.5}),
        ("partial", {"amount": 0, "ticket": "for another word"}, {"amount": 0}),
        ("full", {"ticket": " \u200b007\n"}, {"ticket": "007"}),
        ("full", {"ticket": "a\n  b"}, {"ticket": "a\n  b"}),
        ("keep", {"amount": "half"}, {}),
    ],
)
def test_a_word_takes_its_own_values_and_a_no_takes_none(agent, person, word, given, kept):
    row = person.answers(agent.files("Refund it?", **REFUND), word, values=given)
    assert agent.reads(row)["values"] == agent.lists(status="all")[0]["values"] == kept


@pytest.mark.parametrize(
    ("word", "given", "named"),
    [
        ("partial", {}, "amount"),
        ("partial", {"amount": "1,250"}, "amount"),
        ("partial", {"amount": True}, "amount"),
        ("partial", {"amount": 1, "amonut": 2}, "amonut"),
        ("full", {"ticket": " "}, "ticket"),
        ("full", {"ticket": 7}, "ticket"),
        ("full", {"ticket": "x" * 4097}, "ticket"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_missing_or_mistyped_value_is_named_and_answers_nothing(agent, person, word, given, named):
    row = agent.files("Refund it?", **REFUND)
    assert problem(verdict(person, row, word, **given)) == (422, f"values.{named}")
    assert agent.reads(row) == row


def test_a_second_value_is_refused_until_the_first_is_undone(agent, person):
    row = agent.files("Refund it?", **REFUND)
    assert [verdict(person, row, "partial", amount=n).status_code for n in (5, "5", 6)] == [200, 200, 409]
    undo_answer(blocker_id=row.id, by=person.model, via=Route.WEB)
    assert person.reads(row)["values"] == {}
    person.answers(person.reads(row), "partial", values={"amount": 6})
    assert "Value of `amount`: 6\n" in agent.brief()


def test_an_edit_cannot_take_away_the_word_that_an_input_is_for(agent):
    row = agent.files("Refund it?", **REFUND)
    assert problem(agent.patch(f"/blockers/{row.id}", {"options": ["full"]})) == (422, "inputs[0].for")


def test_a_decline_that_is_no_no_permits_one_act(agent, person):
    filing = {"options": [{"word": "decline", "declines": False}, "pay"], "inputs": ["reason"], "exact": True}
    row = person.answers(agent.files("Decline the invoice?", **filing), "decline", values={"reason": "late"})
    agent.closes(row)
    assert agent.files("Decline the invoice?", **filing).status == "open"


def test_a_done_that_is_marked_as_a_no_claims_no_fix(agent, person):
    row = agent.files("Go on?", options=["more", {"word": "done", "declines": True}])
    agent.reads(person.answers(row, "done"))
    assert agent.checks(row, passed=False).status == "answered"
