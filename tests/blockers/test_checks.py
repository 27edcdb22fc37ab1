import pytest

from inbox.core.vocabulary import DECISION_KINDS, Kind


@pytest.mark.parametrize("kind", list(Kind))
def test_a_passing_check_closes_an_obstacle_but_never_a_decision(agent, kind):
    row = agent.checks(agent.files("Help", kind=kind), passed=True, output="200 OK")
    assert row.status == ("open" if kind in DECISION_KINDS else "closed")
    assert (row.verdict, row.last_check["output"]) == (None, "200 OK")


@pytest.mark.parametrize("word", ["done", "rotated"])
def test_a_fix_is_confirmed_by_a_passing_check(agent, person, word):
    row = agent.files("Rotate", kind="policy", options=["done", {"word": "rotated", "fixes": True}])
    person.answers(row, word)
    assert agent.checks(row, passed=True).close_reason == "check"


def test_a_fix_that_did_not_work_reopens_the_row_with_its_first_date(agent, person):
    row = agent.files("Rotate", filed_at="2026-05-01")
    person.answers(row, "done")
    assert agent.checks(row, passed=False, output="ran before the fix").status == "answered"
    reopened = agent.checks(row, passed=False, output="still 401")
    assert (reopened.status, reopened.revision, reopened.verdict) == ("open", 2, None)
    assert (reopened.filed_at, reopened.last_check["output"]) == (row.filed_at, "still 401")
    assert person.answers(reopened, "done").status == "answered"


@pytest.mark.parametrize("passed", [True, False])
def test_after_any_other_answer_a_check_is_only_recorded(agent, person, passed):
    row = agent.files("Rotate", kind="infra")
    person.answers(row, "decline")
    agent.reads(row)
    checked = agent.checks(row, passed=passed)
    assert (checked.status, checked.last_check["passed"]) == ("answered", passed)


def test_a_failed_fix_that_was_already_asked_again_leaves_one_row(agent, person):
    row = agent.files("Rotate", filed_at="2026-05-01")
    person.answers(row, "done")
    agent.reads(row)
    again = agent.files("Rotate")
    assert agent.checks(row, passed=False).close_reason == "superseded"
    assert [(open_row.id, open_row.filed_at) for open_row in agent.lists()] == [(again.id, row.filed_at)]
