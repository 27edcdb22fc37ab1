"""The names of jobs, agents that are gone, and restarts, as the inbox sees them."""

import pytest

from inbox.core.errors import NotFound
from inbox.core.vocabulary import Route
from inbox.fleet.actions.jobs import restart_job
from inbox.fleet.actions.outages import forget_copy
from inbox.models import Heartbeat

FETCH = {"name": "fetch", "named": True}


def forget(person, name):
    agent, _, instance = name.partition("/")
    heartbeat = Heartbeat.objects.get(agent__name=agent, instance=instance)
    forget_copy(heartbeat_id=heartbeat.pk, by=person.model, via=Route.WEB)


def test_a_job_takes_over_the_beats_that_an_older_client_sent_as_the_agent(crew, person):
    crew.beat("cron", progress="successful runs: 4")
    crew.work(3)
    (row,) = person.lists()
    person.answers(row, "done", note="Upgraded")
    assert "Upgraded" in crew.beat("cron", job=FETCH | {"was_agent": True}).advice[0]
    assert [beat.filer.name for beat in Heartbeat.objects.all()] == ["cron/fetch"]


@pytest.mark.parametrize(
    ("last_beat", "was_agent"),
    [
        ({"progress": "successful runs: 4"}, False),
        ({"progress": "successful runs: 4", "every": "30s"}, True),
        ({"progress": "page 7"}, True),
        ({}, True),
    ],
)
def test_a_job_leaves_alone_a_heartbeat_that_may_be_anothers(last_beat, was_agent, crew, person):
    crew.beat("cron", **last_beat)
    crew.work(3)
    (row,) = person.lists()
    crew.repeat("cron", times=1, job=FETCH | {"was_agent": was_agent})
    assert [each.id for each in person.lists()] == [row.id]


def test_a_job_that_dies_as_it_learns_of_its_restart_goes_silent(crew, person):
    stopped = {"finished": True, "job": FETCH | {"stop": "first"}}
    crew.beat("cron", **stopped)
    restart_job(
        heartbeat_id=Heartbeat.objects.get().pk, job="fetch", stop="first", by=person.model, via=Route.WEB
    )
    crew.beat("cron", **stopped)
    crew.work(3)
    assert [row.action for row in person.lists()] == ["Check on cron/fetch, which has gone silent."]


def test_the_agents_name_still_means_its_first_job_and_no_other(crew, person):
    crew.beat("cron", job=FETCH)
    crew.repeat("cron/report", progress="1")
    assert crew.beat("site", "cron").mode == "normal"
    crew.work(3)
    assert crew.beat("site", "cron").upstream == ["cron/fetch"]
    crew.beat("cron", finished=True)
    assert crew.beat("site", "cron").mode == "normal"


def test_a_job_with_a_token_of_its_own_name_is_not_named_twice(crew):
    crew.beat("Fetch", job=FETCH)
    assert Heartbeat.objects.get().filer.name == "Fetch"


def test_what_is_forgotten_is_missed_until_it_beats_or_is_replaced(crew, person):
    for name in ("fetch", "pool/1", "pool/2"):
        crew.beat(name)
    forget(person, "pool/1")
    assert crew.beat("cron/write", "pool").mode == "normal"
    forget(person, "pool/2")
    forget(person, "fetch")
    assert crew.beat("cron/write", "pool", "fetch").upstream == ["fetch", "pool/1", "pool/2"]
    crew.beat("pool/2")
    crew.beat("cron/fetch")
    assert crew.beat("cron/write", "pool", "fetch").mode == "normal"


def test_forgetting_what_had_finished_degrades_nobody(crew, person):
    crew.beat("alpha", finished=True)
    forget(person, "alpha")
    assert crew.beat("beta", "alpha").mode == "normal"


def test_a_restart_lifts_one_stop_of_one_job(crew, person):
    def beat(job, stop):
        return crew.beat("cron", finished=True, job={"name": job, "stop": stop}).get("restarted_by")

    def restart(stop):
        restart_job(
            heartbeat_id=Heartbeat.objects.get().pk, job="a", stop=stop, by=person.model, via=Route.WEB
        )

    assert [beat("a", "first"), beat("b", "first")] == [None, None]
    restart("first")
    assert [beat("a", "first"), beat("b", "first"), beat("a", "first")] == ["ana", None, "ana"]
    assert beat("a", "second") is None
    with pytest.raises(NotFound):
        restart("first")


def test_an_outage_offers_plain_words_and_takes_the_old_one(outage, person, crew):
    assert [(each["word"], bool(each["meaning"])) for each in outage.options] == [
        ("done", True),
        ("ignore", True),
    ]
    assert [person.answers(outage, "Decline").verdict for _ in range(2)] == ["ignore"] * 2
    other = crew["alpha"].files("Charge the card again?", kind="policy", options=["retry", "ignore"])
    assert (
        person.post(f"/blockers/{other.id}/verdict", {"verdict": "rethink", "revision": 1}).status_code == 422
    )


def test_stuck_rows_are_noticed_once_in_a_few_notices_unless_that_is_off(agent, clock, notices, configure):
    configure(notify_stuck=False)
    agent.files("Before", kind="stuck")
    clock.advance(hours=1)
    assert notices.subjects == []
    configure(notify_stuck=True, notify_new=frozenset({"MEDIUM"}))
    for n in range(20):
        agent.files(f"Job {n}", kind="stuck", key=str(n))
        clock.advance(seconds=10)
    clock.advance(minutes=10)
    assert len(notices.subjects) == 5
    assert sum(body.count("/b/") for body in notices.bodies) == 21


def test_a_run_that_hangs_stalls_though_its_job_waits_on_a_healthy_one(crew, person):
    crew.beat("fetch")
    for name, awaited in (("write", "fetch"), ("publish", "write")):
        crew.repeat(name, awaited, progress="0 bytes", job={"name": name, "running": True})
    (row,) = person.lists(status="all")
    assert row.action.startswith("Check on write, which has stalled")
    assert crew.beat("site", "publish").upstream == ["write"]
