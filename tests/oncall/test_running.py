"""Paging with real processes and threads."""

import threading
from concurrent.futures import ThreadPoolExecutor

from django.db import connection
from django.utils import timezone

from inbox.engine.tick import hurry
from inbox.models import Event
from tests.oncall.conftest import listed
from tests.support.fake_twilio import FakeTwilio
from tests.support.live import LiveInbox
from tests.support.processes import eventually

ANA, BOB = "+12025550101", "+12025550102"


def test_on_celery_the_second_person_answers_by_text_and_the_waiting_agent_gets_the_word(
    tmp_path, postgres, redis
):
    services = {"INBOX_DATABASE_URL": postgres.new_database(migrated=True), "INBOX_REDIS_URL": redis.url}
    with (
        FakeTwilio() as twilio,
        LiveInbox(tmp_path, INBOX_PAGE_NEXT_AFTER="1s", **services, **twilio.settings) as inbox,
        ThreadPoolExecutor(1) as pool,
    ):
        inbox.start_celery()
        for name, number in (("ana", ANA), ("bob", BOB)):
            inbox.command("user", "add", name, "--phone", number, "--on-call")
        agent = inbox.agent()
        eventually(inbox.is_worker_ticking)
        row = agent.files("Card processor key expired", urgent=True, options=["rotated", "pause"])
        waiting = pool.submit(agent.reads, row, wait=50)
        assert row.url in twilio.wait_for(to=BOB).body.splitlines()
        # With INBOX_URL unset, the signature is that of the address served.
        assert twilio.reply(inbox.http, BOB, f"#{row.id} Rotated.") == f'#{row.id} answered "rotated".'
        assert (waiting.result().verdict, waiting.result().answered_by) == ("rotated", "bob")
        assert [text.to for text in twilio.texts[:2]] == [ANA, BOB]
        assert "StatusCallback" not in twilio.texts[0].fields


def at_once(*jobs):
    start = threading.Barrier(len(jobs))

    def run(job):
        start.wait()
        try:
            return job()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(run, jobs))


def test_three_schedulers_page_each_row_once_while_people_answer(
    transactional_db, ana, agent, phones, clock, caplog
):
    rows = [agent.files(f"Refund order {number}", urgent=True) for number in range(8)]

    def schedule():
        for _ in range(3):
            hurry(timezone.now())

    at_once(schedule, schedule, schedule, lambda: [ana.answers(row, "done") for row in rows[:3:-1]])
    clock.skip(seconds=3)
    at_once(schedule, schedule, schedule)
    paged = listed(phones.take())
    assert paged[:4] == [row.id for row in rows[:4]]
    assert len(paged) == len(set(paged))
    assert caplog.records == []


def test_two_replies_at_once_give_one_verdict(transactional_db, ana, bob, urgent, phones, clock):
    row = urgent()
    clock.advance(minutes=10)
    assert len(phones.take()) == 2
    said = at_once(lambda: ana.texts(f"{row.id} rotated"), lambda: bob.texts(f"{row.id} pause"))
    assert sorted("already answered" in words for words in said) == [False, True]
    assert Event.objects.filter(kind=Event.ANSWERED).count() == 1


def test_a_hung_send_delays_no_other_page_and_no_request(transactional_db, ana, agent, urgent, phones, clock):
    phones.hang(times=1)
    first = agent.files("The first matter", urgent=True)
    with ThreadPoolExecutor(1) as pool:
        hung = pool.submit(at_once, clock.tick)
        phones.wait_for("first matter")
        second = urgent("The second matter")
        assert listed(phones.take()) == [first.id, second.id]
        assert "answered" in ana.texts(f"{first.id} done")
        assert not hung.done()
        phones.recover()
    hung.result()
