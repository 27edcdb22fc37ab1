"""Agents that beat on and get nowhere."""

import pytest

from inbox.fleet.queries.diagnosis import held_up_counts


def test_the_third_beat_with_one_marker_is_a_stall_and_a_new_marker_ends_it(crew, person):
    crew.repeat("alpha", progress=41, times=2)
    assert (person.lists(), crew.beat("beta", "alpha").mode) == ([], "normal")
    crew.repeat("alpha", progress=41, times=1)
    (row,) = person.lists()
    assert row.action.startswith("Check on alpha, which has stalled")
    assert crew.beat("beta", "alpha").upstream == ["alpha"]
    again = crew.repeat("alpha", progress=41)
    assert (again.mode, f"#{row.id}" in again.advice[0]) == ("normal", True)
    assert person.lists() == [row]
    crew.beat("alpha", progress=42)
    assert person.reads(row).close_reason == "recovered"


def test_no_marker_no_stall(crew, person):
    crew.repeat("alpha", times=5)
    assert person.lists() == []


def test_beats_spent_waiting_do_not_count_towards_a_stall(crew, person):
    crew.beat("alpha")
    crew.repeat("beta", "alpha", progress="step 1", times=5)
    crew.repeat("beta", progress="step 1", times=2)
    assert person.lists() == []


def test_markers_that_differ_only_in_a_secret_or_far_in_are_progress(crew, person):
    for n in range(3):
        crew.beat("alpha", progress=f"password=hunter{n}hunter")
        crew.beat("beta", progress=f"{'x' * 5000}{n}")
    crew.clock.tick()
    assert person.lists() == []
    crew.repeat("alpha", progress="password=hunter2hunter")
    assert "hunter" not in person.lists()[0].missing


def test_a_stalled_agent_that_dies_keeps_its_open_row(crew, person):
    crew.repeat("alpha", progress="1")
    (row,) = person.lists()
    crew.work(3)
    (now,) = person.lists(status="all")
    assert (now.id, now.revision, now.action) == (row.id, 2, "Check on alpha, which has gone silent.")
    crew.repeat("alpha", progress="1", times=1)
    assert person.lists() == []


def test_a_stalled_agent_that_dies_after_an_answer_gets_a_new_row(crew, person):
    crew.repeat("alpha", progress="1")
    (row,) = person.lists()
    person.answers(row, "decline", note="It is only slow")
    crew.work(3)
    assert ["silent" in each.action for each in person.lists()] == [True]
    assert person.reads(row).close_reason == "superseded"
    assert "It is only slow" in crew.beat("alpha").advice[0]


def test_naming_the_row_about_its_own_stall_does_not_end_the_stall(crew, person):
    crew.repeat("alpha", progress="1")
    (row,) = person.lists()
    crew.repeat("alpha", progress="1", blocked_by=row.id, times=4)
    assert person.lists(status="all") == [row]


def test_a_root_that_names_its_open_row_gets_no_second_one(crew, person):
    row = crew["alpha"].files("Approve the schema", kind="policy")
    crew.beat("beta", "alpha")
    crew.repeat("alpha", progress="1", blocked_by=row.id, times=5)
    reply = crew.beat("gamma", "beta")
    assert (reply.mode, reply.upstream) == ("degraded", ["alpha"])
    assert "only independent work" in reply.advice[0]
    assert "standalone" not in reply.advice[0]
    assert [each.id for each in person.lists()] == [row.id]
    assert held_up_counts([row.id]) == {row.id: 2}

    person.answers(row, "done")
    assert (crew.beat("gamma", "beta").mode, held_up_counts([row.id])) == ("normal", {row.id: 0})
    assert "it has an answer" in crew.repeat("alpha", progress="1", blocked_by=row.id, times=2).advice[0]
    assert person.lists() == []
    crew.repeat("alpha", progress="1", blocked_by=row.id, times=1)
    assert [each.kind for each in person.lists()] == ["stuck"]


def test_a_copy_may_name_its_agents_own_row_but_not_another_copys(crew):
    own, siblings = crew["cron"].files("Renew the feed"), crew["cron/report"].files("Sign in")
    assert crew.beat("cron/fetch", blocked_by=own.id).advice == []
    assert crew.beat("beta", "cron/fetch").upstream == ["cron/fetch"]
    assert "not yours" in crew.beat("cron/fetch", blocked_by=siblings.id).advice[0]


def test_a_silent_agent_gets_a_row_even_if_it_named_an_open_one(crew, person):
    row = crew["alpha"].files("Approve the schema")
    crew.beat("alpha", blocked_by=row.id)
    crew.work(3)
    assert [each.kind for each in person.lists()] == ["other", "stuck"]


@pytest.mark.parametrize("whose", ["nobody's", "another's", "closed"])
def test_only_an_open_row_of_its_own_explains_a_stall(crew, person, whose):
    rows = {
        "nobody's": 2**63 - 1,
        "another's": crew["beta"].files("Pay the invoice").id,
        "closed": crew["alpha"].closes(crew["alpha"].files("Sign in")).id,
    }
    reply = crew.repeat("alpha", progress="1", blocked_by=rows[whose])
    why = "it is closed" if whose == "closed" else "there is no such blocker, or it is not yours"
    assert reply.advice == [f"`blocked_by` #{rows[whose]} was ignored: {why}."]
    assert [row.kind for row in person.lists(agent="alpha")] == ["stuck"]


@pytest.fixture
def deadlock(crew, person):
    crew.beat("delta", "gamma")
    for name, awaited in (("alpha", "beta"), ("beta", "gamma"), ("gamma", "alpha")):
        assert person.lists() == []
        crew.repeat(name, awaited, progress="waiting")
    (row,) = person.lists()
    return row


def test_a_cycle_without_progress_is_one_row_until_one_of_them_moves(crew, deadlock, person):
    assert deadlock.action == (
        "Break the deadlock of alpha, beta and gamma, which wait on each other and make no progress. "
        "It holds up delta."
    )
    assert crew.beat("delta", "gamma").upstream == ["alpha", "beta", "gamma"]
    assert crew.beat("beta", "gamma", progress="waiting").upstream == ["alpha", "gamma"]
    assert crew.repeat("beta", "gamma", progress="wrote a draft", times=1).mode == "normal"
    assert (person.lists(), person.reads(deadlock).close_reason) == ([], "recovered")


def test_a_deadlock_keeps_its_row_as_agents_join_and_leave(crew, deadlock, person):
    crew.repeat("delta", "gamma")
    crew.repeat("gamma", "alpha", "delta", progress="waiting", times=1)
    assert "alpha, beta, delta and gamma, which" in person.reads(deadlock).action
    crew.repeat("alpha", finished=True, times=1)
    (row,) = person.lists(status="all")
    assert (row.status, "deadlock of delta and gamma, which" in row.action) == ("open", True)


def test_a_deadlock_gives_way_to_the_silence_of_a_member(crew, deadlock, person):
    crew.work(3, alpha="beta", gamma="alpha", delta="gamma")
    assert [row.agent for row in person.lists()] == ["beta"]


def test_a_cycle_in_which_one_makes_progress_is_teamwork(crew, person):
    for draft in range(5):
        crew.beat("writer", "reviewer", progress=draft)
        assert crew.repeat("reviewer", "writer", progress="reading", times=1).mode == "normal"
    assert person.lists() == []


def test_an_agent_cannot_hide_a_stall_by_waiting_on_itself(crew, person):
    assert "cannot wait on itself" in crew.repeat("alpha", "ALPHA", progress="1").advice[0]
    assert "stalled" in person.lists()[0].action
