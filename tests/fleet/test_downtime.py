"""The inbox's own absence is nobody's silence."""

from datetime import timedelta

from inbox.core.state import record_run
from inbox.engine.scheduler import Scheduler
from inbox.fleet.actions.downtime import record_listening
from inbox.fleet.queries.diagnosis import heard_until
from inbox.fleet.rules.heartbeats import excused_until
from inbox.models import LastRun
from tests.support.clock import START
from tests.support.processes import eventually

NO_REDIS_IS_CALLED = "redis://127.0.0.1:1/0"


def test_after_a_stop_everyone_has_two_intervals_again(crew, clock, person):
    crew.beat("alpha")
    crew.beat("dead")
    clock.skip(hours=3)
    assert crew.beat("beta", "alpha", "dead").mode == "normal"
    clock.tick()
    crew.work(2, alpha="", beta="alpha")
    assert person.lists() == []
    crew.work(1, alpha="", beta="alpha")
    assert [row.agent for row in person.lists()] == ["dead"]


def test_a_stop_does_not_pass_for_a_recovery(crew, clock, outage, person):
    clock.advance(hours=3)
    crew.work(1, beta="alpha", gamma="beta")
    assert person.lists(status="all") == [outage]
    assert crew.beat("beta", "alpha").mode == "degraded"


def test_a_restart_between_two_ticks_is_downtime_too(crew, clock, person):
    crew.beat("alpha", every="5s")
    clock.skip(seconds=20)
    record_run(LastRun.Job.SERVER_START, at=clock.now)
    clock.tick()
    assert crew.beat("beta", "alpha").mode == "normal"
    clock.advance(seconds=1)
    assert person.lists() == []


def test_a_worker_that_ticks_on_while_the_web_server_is_down_marks_nobody(crew, clock, person, configure):
    def serve_for(*, half_minutes):
        for _ in range(half_minutes):
            record_listening(clock.now)
            clock.advance(seconds=30)

    configure(redis_url=NO_REDIS_IS_CALLED)
    crew.beat("alpha")
    serve_for(half_minutes=1)
    crew.work(4)
    serve_for(half_minutes=4)
    assert person.lists() == []
    serve_for(half_minutes=2)
    assert [row.agent for row in person.lists()] == ["alpha"]


def test_serve_tells_the_workers_that_it_is_up(transactional_db, configure):
    configure(redis_url=NO_REDIS_IS_CALLED)
    scheduler = Scheduler()
    scheduler.start()
    try:
        eventually(heard_until)
    finally:
        scheduler.stop()


def test_nightly_restarts_cannot_hide_the_death_of_a_daily_job():
    day = timedelta(days=1)
    nights = [START + day * (night + 0.7) for night in range(30)]
    excused = [
        excused_until(beat_at=START, every=day, went=at, back=at + timedelta(minutes=1)) for at in nights
    ]
    assert set(excused) == {START + 2.5 * day}
