"""An agent stops beating."""

from datetime import timedelta

import pytest

from inbox.fleet.queries.diagnosis import held_up_counts
from inbox.models import Agent, Message


def test_silencing_the_first_of_a_chain_makes_one_row_and_degrades_the_others(crew, outage):
    assert outage.action == "Check on alpha, which has gone silent. It holds up beta and gamma."
    assert (outage.agent, outage.kind, outage.impact) == ("alpha", "stuck", "HIGH")
    assert (outage.urgent, outage.thin) == (False, False)
    assert "page 7" in outage.missing
    for reply in (crew.beat("beta", "alpha"), crew.beat("gamma", "beta")):
        assert (reply.mode, reply.upstream) == ("degraded", ["alpha"])
        assert "standalone" in reply.advice[0]
    assert crew.beat("bystander").mode == "normal"
    assert held_up_counts([outage.id, 999]) == {outage.id: 2, 999: 0}
    assert not Message.objects.exists()


def test_one_missed_interval_is_not_silence(crew, person):
    crew.beat("alpha", every="70s")
    crew.work(2, beta="alpha")
    assert person.lists() == []
    assert crew.beat("beta", "alpha").mode == "normal"


def test_the_next_beat_closes_the_row_at_once(crew, outage, person):
    crew.beat("alpha")
    assert (person.reads(outage).status, person.reads(outage).close_reason) == ("closed", "recovered")
    assert crew.beat("gamma", "beta") == {"mode": "normal", "upstream": [], "unknown": [], "advice": []}


def test_the_row_is_revised_as_more_agents_are_held_up(crew, person):
    crew.beat("alpha")
    crew.work(3)
    (row,) = person.lists()
    assert (row.action, row.impact) == ("Check on alpha, which has gone silent.", "MEDIUM")
    crew.work(1, beta="alpha")
    (now,) = person.lists()
    assert (now.id, now.impact, now.repeats) == (row.id, "HIGH", 0)
    assert now.action.endswith("It holds up beta.")
    assert (now.revision, now.digest != row.digest) == (2, True)
    assert person.answers(now, "done").status == "answered"


@pytest.mark.parametrize("settle", ["done", "decline", "send back", "withdraw"])
def test_one_row_for_each_outage_whatever_becomes_of_it(crew, outage, person, settle):
    if settle == "send back":
        person.sends_back(outage, "Not mine")
    elif settle == "withdraw":
        crew["alpha"].closes(outage)
    else:
        person.answers(outage, settle)
    crew.work(1, beta="alpha", gamma="beta", delta="alpha")
    assert [row.action for row in person.lists(status="all")] == [outage.action]
    assert crew.beat("delta", "alpha").mode == "degraded"

    crew.beat("delta", finished=True)
    crew.beat("alpha", progress="page 7")
    assert person.reads(outage).status == "closed"
    crew.work(3, beta="alpha", gamma="beta")
    (second,) = person.lists()
    assert (second.id > outage.id, second.action) == (True, outage.action)


def test_an_answer_given_while_the_agent_was_dead_reaches_it_when_it_returns(crew, outage, person):
    person.answers(outage, "done", note="I restarted you. Skip page 7.")
    assert "Skip page 7." in crew.beat("alpha").advice[0]
    assert person.reads(outage).collected_at
    assert crew.beat("alpha").advice == []


def test_a_silent_agent_gets_a_row_even_if_it_waited_on_a_silent_one(crew, outage, person):
    crew.work(2, gamma="beta")
    assert {row.agent: row.action.partition("silent. ")[2] for row in person.lists()} == {
        "alpha": "It holds up beta and gamma.",
        "beta": "It holds up gamma.",
    }
    assert crew.beat("gamma", "beta").upstream == ["alpha", "beta"]
    crew.beat("alpha")
    assert crew.beat("gamma", "beta").upstream == ["beta"]


def test_a_finished_agent_raises_nothing_until_it_starts_again(crew, person):
    crew.repeat("alpha", progress="all done", finished=True)
    crew.work(3, beta="alpha")
    reply = crew.beat("beta", "alpha")
    assert (person.lists(), reply.mode, reply.unknown) == ([], "normal", [])
    assert reply.advice == ["alpha has finished, so expect nothing more from there."]
    crew.beat("alpha", every=None)
    crew.work(3, beta="alpha")
    assert [row.agent for row in person.lists()] == ["alpha"]


def test_an_agent_that_never_named_an_interval_is_told_so_and_is_never_silent(crew, person):
    assert "Send `every`" in crew["alpha"].post("/heartbeat").json()["advice"][0]
    crew.work(3)
    assert person.lists() == []


def test_each_copy_is_an_agent_of_its_own(crew, person):
    crew.beat("atlas/one")
    crew.work(3, **{"atlas/two": ""})
    assert [row.agent for row in person.lists()] == ["atlas/one"]
    assert crew.beat("beta", "atlas/two").mode == "normal"
    assert crew.beat("beta", "Atlas").upstream == ["atlas/one"]
    assert crew.beat("atlas/two", "one").upstream == ["atlas/one"]


def test_another_project_s_agent_is_as_unknown_as_one_that_does_not_exist(crew, outage, person):
    crew.add("outsider", project="other")
    foreign, made_up = crew.beat("outsider", "alpha"), crew.beat("outsider", "omega")
    assert (foreign.mode, foreign.upstream, foreign.unknown) == ("normal", [], ["alpha"])
    assert foreign.advice == [sentence.replace("omega", "alpha") for sentence in made_up.advice]
    crew.repeat("outsider", "alpha")
    assert person.reads(outage).action == outage.action


def test_revoking_an_agent_ends_its_outage_and_the_others_stay_degraded(crew, outage, person):
    Agent.objects.filter(name="alpha").update(token_hash=None)
    assert crew.beat("beta", "alpha").upstream == ["alpha"]
    crew.work(3, beta="alpha", gamma="beta")
    assert (person.lists(), person.reads(outage).close_reason) == ([], "retired")
    reply = crew.beat("gamma", "beta")
    assert (reply.mode, reply.gone, "gone for good" in reply.advice[0]) == ("degraded", ["alpha"], True)


def test_neither_strictness_nor_a_full_queue_keeps_the_row_out(crew, person, configure):
    configure(max_open_per_agent=1)
    crew.add("alpha", strict=True)
    crew["alpha"].files("Sign the lease", kind="physical", missing="A signature")
    crew.beat("alpha")
    crew.work(3)
    assert [row.kind for row in person.lists()] == ["physical", "stuck"]


def test_a_long_chain_is_followed_to_its_root(crew, person):
    crew.beat("link0")
    crew.work(3)
    replies = [crew.beat(f"link{n + 1}", f"link{n}") for n in range(12)]
    assert [reply.upstream for reply in replies] == [["link0"]] * 12
    crew.clock.tick()
    assert person.lists()[0].action.endswith("link7 and 2 more.")


def test_an_interval_shorter_than_a_tick(crew, clock, person):
    for _ in range(3):
        clock.skip(seconds=29.5)
        crew.beat("alpha", every="1s")
        clock.advance(seconds=0.5)
    assert person.lists() == []
    clock.run(minutes=1, step=timedelta(seconds=30))
    assert "due every 1 second" in person.lists()[0].missing
