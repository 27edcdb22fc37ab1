"""What `serve` does about Celery's failures. Redis is never called, and the clock moves only when told."""

import threading
from datetime import timedelta

import pytest
import time_machine

from inbox.engine import scheduler, tasks
from inbox.engine.delivery import LEASE
from inbox.engine.health import tick_timeout
from inbox.engine.scheduler import Scheduler
from tests.support.clock import START, Clock
from tests.support.processes import eventually


@pytest.fixture
def clock(transactional_db, configure):
    """It stands at the last tick of a worker that has since died."""
    configure(redis_url="redis://127.0.0.1:1/0")
    with time_machine.travel(START, tick=False) as traveller:
        tasks.tick()
        yield Clock(traveller)


@pytest.fixture
def running(clock):
    thread = Scheduler()
    thread.start()
    yield
    thread.stop()


def test_no_filing_waits_for_a_frozen_redis(running, agent, monkeypatch):
    callers, thawed = [], threading.Event()

    def frozen(*_):
        callers.append(threading.current_thread())
        assert threading.current_thread() is not threading.main_thread()
        return thawed.wait()

    monkeypatch.setattr(tasks, "publish", frozen)
    try:
        agent.files("Restart shard 1", urgent=True)
        eventually(lambda: callers)
        assert agent.files("Restart shard 2", urgent=True).status == "open"
    finally:
        thawed.set()
    assert threading.main_thread() not in callers


@pytest.mark.parametrize("redis_takes_the_task", [False, True])
def test_a_new_page_does_not_wait_for_the_worker_to_be_given_up(
    clock, on_call, phones, agent, monkeypatch, redis_takes_the_task, request
):
    ana = on_call("ana")
    monkeypatch.setattr(tasks, "publish", lambda *_: redis_takes_the_task)
    monkeypatch.setattr(scheduler, "_FOLLOW_UP_SECONDS", 0.05)
    request.getfixturevalue("running")
    row = agent.files("Unlock the account", urgent=True)
    phones.wait_for(f"#{row.id}")
    phones.take_one(ana)


def test_serve_takes_over_the_ticks_after_thirty_seconds(clock, agent):
    row = agent.files("Map the price id", impact="CRITICAL", filed_at="2020-01-01")

    def is_escalated_after(seconds):
        clock.skip(seconds=seconds)
        Scheduler()._work(tick_is_due=True, nudged=False, follows_up=False)
        return agent.reads(row).escalated_at is not None

    assert [is_escalated_after(29), is_escalated_after(2)] == [False, True]


def test_the_stock_limits_add_up_to_a_page_within_a_minute(settings):
    follow_up = timedelta(seconds=scheduler._FOLLOW_UP_SECONDS)
    assert max(LEASE, tick_timeout()) + settings.INBOX.tick + follow_up < timedelta(minutes=1)
