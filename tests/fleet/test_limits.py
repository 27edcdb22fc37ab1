"""Bad beats, bounds, cost, and several schedulers at once."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from inbox.fleet.queries.diagnosis import held_up_counts
from inbox.fleet.rules import heartbeats
from inbox.fleet.tick import detect_stalls
from inbox.models.heartbeats import Heartbeat


def test_a_bad_beat_is_refused_by_the_name_of_its_field(agent, person):
    for field, value in [
        ("every", "soon"),
        ("every", 30),
        ("every", "0s"),
        ("every", "999999999w"),
        ("waits_on", "alpha"),
        ("waits_on", [7]),
        ("waits_on", ["x" * 256]),
        ("waits_on", [f"agent-{n}" for n in range(51)]),
        ("progress", {"done": 1}),
        ("blocked_by", 2**63),
        ("blocked_by", "7"),
        ("finished", "yes"),
    ]:
        reply = agent.post("/heartbeat", {field: value})
        assert (reply.status_code, reply.json()["field"].partition("[")[0]) == (422, field)
    assert person.post("/heartbeat", {}).status_code == 403
    assert not Heartbeat.objects.exists()


def test_awkward_text_is_taken_and_stays_text(crew, person):
    body = (
        rb'{"every": "5200w", "waits_on": ["a\u0000\ud800", " ", "/"], "progress": "\u0000\udfff", "evry": 1}'
    )
    reply = crew["alpha"].request("POST", "/heartbeat", content=body).json()
    assert reply["unknown"] == ["a<U+0000><U+D800>", "/"]
    assert reply["advice"][-1] == "Unknown fields were ignored: `evry`."
    for n in range(12):
        crew.beat(f"{'w' * 64}/{n:%>100}".replace("%", "%01"), "beta")
    crew.repeat("beta", progress="1")
    assert len(person.lists()[0].action) <= 1000


def test_past_the_limit_of_copies_a_finished_one_makes_room(crew, monkeypatch):
    monkeypatch.setattr(heartbeats, "MAX_COPIES", 2)
    crew.beat("atlas/one")
    crew.beat("atlas/two")
    refused = crew["atlas/three"].post("/heartbeat", {"every": "1m"})
    assert (refused.status_code, refused.json()["code"]) == (429, "too_many_copies")
    crew.beat("atlas/two", finished=True)
    crew.beat("atlas/three")
    assert sorted(Heartbeat.objects.values_list("instance", flat=True)) == ["one", "three"]


def test_a_tick_with_nothing_to_change_only_reads_and_no_more_for_more_agents(crew, clock, outage):
    def statements():
        clock.tick()
        with CaptureQueriesContext(connection) as seen:
            detect_stalls(clock.now)
            held_up_counts([outage.id])
        assert all(query["sql"].startswith("SELECT") and "FOR UPDATE" not in query["sql"] for query in seen)
        return len(seen)

    few = statements()
    for n in range(20):
        crew.beat(f"atlas/{n}", "gamma")
    assert statements() <= few
    for name in ("alpha", "beta", "gamma"):
        crew.beat(name)
    assert statements() <= 6


@pytest.mark.django_db(transaction=True)
def test_schedulers_that_tick_at_once_file_one_row(crew, clock, person):
    for _ in range(3):
        crew.beat("alpha", progress="1")
    together = threading.Barrier(4)

    def tick(_):
        together.wait()
        detect_stalls(clock.now)
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(tick, range(4)))
    assert [row.repeats for row in person.lists(status="all")] == [0]
