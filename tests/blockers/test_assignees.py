"""Whom a row is for, and people who are away."""

from datetime import timedelta

import pytest
from django.utils import timezone

from inbox.blockers.queries.people import anybodys
from inbox.core.errors import Forbidden, Invalid
from inbox.core.vocabulary import Route
from inbox.fleet.actions.agents import set_owner
from inbox.models import Blocker, Event
from inbox.people.actions.people import deactivate_person, set_away
from tests.support.callers import problem


@pytest.fixture
def bo(new_person):
    return new_person("Björn")


def assigns(person, row, name, **more):
    return person.post(f"/blockers/{row.id}/assign", {"assignee": name, **more})


def away(person, *, days, by=None):
    until = timezone.now() + timedelta(days=days)
    set_away(person_id=person.model.pk, until=until, by=(by or person).model, via=Route.WEB)


def test_the_filing_names_the_assignee_or_else_the_owner_does(agent, person, bo, new_person):
    new_person("vi", "viewer")
    assert agent.files("Before").assignee is None
    set_owner(agent_id=agent.model.pk, owner=person.model, by=None, via=Route.COMMAND)
    rows = [agent.files(f"Ask {name}", assignee=name) for name in (None, " BJÖRN", "zed", "vi")]
    assert [row.assignee for row in rows] == ["ana", "Björn", "ana", "ana"]
    assert ["`assignee`" in str(row.advice) for row in rows] == [False, False, True, True]
    assert "zed" in str(rows[2].advice)


def test_a_hand_over_restricts_nothing_and_outlasts_repeats(agent, person, bo):
    row = agent.files("Sign it", assignee="ana")
    for _ in range(2):
        assert assigns(person, row, "björn", note="You know the client").json()["assignee"] == "Björn"
    assert Event.objects.get(kind=Event.ASSIGNED).detail == "to Björn: You know the client"
    again = agent.files("Sign it", assignee="ana")
    assert (again.id, again.assignee, again.revision) == (row.id, "Björn", row.revision)
    assert "You know" not in str([again, agent.brief()])
    assert person.answers(row, "done").answered_by == "ana"
    assert assigns(person, row, None).status_code == 409


def test_a_row_is_handed_only_to_someone_who_can_answer_or_to_anybody(agent, person, new_person):
    row, viewer = agent.files("Sign it", assignee="ana"), new_person("vi", "viewer")
    assert [problem(assigns(person, row, name)) for name in ("vi", "zed")] == [(422, "assignee")] * 2
    assert assigns(viewer, row, None).status_code == 403
    assert assigns(person, row, None).json()["assignee"] is None


def test_a_list_is_filtered_by_a_name_or_me(agent, person, bo):
    anas, bjorns, _ = (agent.files(f"Ask {name}", assignee=name).id for name in ("ana", "Björn", None))
    assert [row.id for row in person.lists(assignee="me")] == [anas]
    assert [row.id for row in agent.lists(assignee="björn")] == [bjorns]
    assert person.lists(assignee="zed") == []
    assert problem(agent.get("/blockers", assignee="me")) == (422, "assignee")


def test_an_absent_persons_rows_are_anybodys_until_they_are_back(agent, person, bo, clock):
    row = agent.files("Sign it", assignee="ana")
    away(person, days=3)
    assert Blocker.objects.filter(anybodys(timezone.now())).get().pk == row.id
    clock.skip(days=3)
    assert not Blocker.objects.filter(anybodys(timezone.now()))
    assert (agent.reads(row).assignee, agent.reads(row).status) == ("ana", "open")


def test_the_brief_says_when_the_first_is_back_only_while_everyone_is_away(
    agent, person, bo, new_person, clock
):
    new_person("vi", "viewer")
    away(person, days=9)
    assert "is away until" not in agent.brief()
    away(bo, days=2)
    assert f"is away until {timezone.now() + timedelta(days=2):%Y-%m-%d}" in agent.brief()
    clock.skip(days=2)
    assert "is away until" not in agent.brief()


def test_only_an_admin_sends_someone_else_away_and_nobody_into_the_past(person, bo, admin):
    away(person, days=1, by=admin)
    with pytest.raises(Forbidden):
        away(person, days=1, by=bo)
    with pytest.raises(Invalid):
        away(person, days=-1)


def test_an_owner_who_has_left_gets_no_new_rows(agent, person, admin):
    set_owner(agent_id=agent.model.pk, owner=person.model, by=None, via=Route.COMMAND)
    deactivate_person(person_id=person.model.pk, by=admin.model, via=Route.WEB)
    assert agent.files("After").assignee is None
