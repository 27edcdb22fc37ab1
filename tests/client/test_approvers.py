"""Assignees, approvers and approvals, from the command and from Python."""

import pytest

from blocker_client import Option, Refused
from tests.client.test_older_inbox import NO_ROUTE


@pytest.fixture(scope="module")
def second(live):
    return live.person()


def test_ask_exits_only_after_the_last_approval(blocker, agent, person, second, meanwhile):
    first = person.get("/me").json()["person"]

    def approve():
        (number,) = person.sees(1)
        assert (person.answers(number, "ship").status, person.reads(number).assignee) == ("open", second.name)
        second.answers(number, "ship")

    meanwhile(approve)
    words = ["--option", "ship", "--option", "hold", "--approve", "ship", "--approvals", "2"]
    people = ["--assignee", second.name.upper(), "--approver", first, "--approver", second.name]
    assert blocker("ask", "Release?", *words, *people).ok() == "ship"
    (row,) = agent.list(status="closed")
    assert [each.approvals for each in row.options] == [2, 1]
    assert (row.answerers, set(row.approvers)) == (f"{first} and {second.name}", {first, second.name})


def test_approvals_are_for_done_by_default_and_need_a_word_to_be_for(blocker, agent, person, second):
    row = agent.get(blocker("file", "Rotate the key", "--approvals", "2").ok())
    assert row.options == (Option("done", fixes=True, approvals=2), Option("decline"))
    assert "--approve" in blocker("file", "Ship?", "--option", "ship", "--approvals", "2").failed(1)


@pytest.mark.parametrize("fields", [{"approvers": "ana"}, {"options": [Option("go", approvals=2)]}])
def test_an_inbox_that_would_ignore_them_is_sent_nothing(agent, front, fields):
    row = agent.file("Release?")
    front.fault = lambda request: NO_ROUTE if request.path.endswith("/assign") else None
    with pytest.raises(Refused, match="too old for approvers"):
        agent.file("Migrate?", **fields)
    with pytest.raises(Refused, match="too old for approvers"):
        agent.revise(row.id, **fields)
    assert [each.digest for each in agent.list()] == [row.digest]


def test_a_count_that_the_inbox_would_refuse_is_not_spooled(agent, front):
    front.go_away()
    with pytest.raises(Refused, match="from 1 to 5"):
        agent.file("Migrate?", options=[Option("go", approvals=9)])
