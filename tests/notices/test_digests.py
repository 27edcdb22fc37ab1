import threading
from datetime import time, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.db import connection

from inbox.models import Blocker, Message
from inbox.notices.tick import escalate, send_digests


@pytest.fixture
def new_rows(configure, notices):
    configure(notify_new=frozenset({"CRITICAL", "refusal"}))
    return notices


def test_both_are_off_by_default(agent, clock, notices):
    agent.files("Quiet", impact="CRITICAL")
    clock.run(step=timedelta(hours=6), days=2)
    assert notices.subjects == []


def test_the_digest_comes_once_at_the_local_time(agent, clock, notices, configure):
    configure(digest_at=time(15, 30), time_zone=ZoneInfo("Europe/Berlin"))  # It is 14:00 there.
    later, first = agent.files("Later"), agent.files("First", impact="HIGH")
    snoozed = agent.files("Snoozed")
    Blocker.objects.filter(pk=snoozed.id).update(snoozed_until=clock.now + timedelta(days=1))
    clock.advance(minutes=89)
    assert notices.subjects == []

    clock.run(step=timedelta(minutes=1), minutes=3)

    assert notices.subjects == ["Daily digest: 2 open blockers"]
    assert notices.bodies[0].split("\n\n") == [
        "1 HIGH, 1 MEDIUM.\nNot counted: 1 snoozed.",
        f"#{first.id} atlas (HIGH, 1 hour 30 minutes): First\n{first.url}",
        f"#{later.id} atlas (MEDIUM, 1 hour 30 minutes): Later\n{later.url}",
    ]


def test_an_empty_inbox_has_no_digest_and_missed_days_are_not_made_up(agent, clock, notices, configure):
    configure(digest_at=time(11))
    clock.tick()
    agent.files("Filed after the hour")
    clock.advance(hours=1)
    assert notices.subjects == []
    clock.advance(days=120)
    clock.advance(hours=1)
    assert notices.subjects == ["Daily digest: 1 open blocker"]


def test_new_rows_are_batched_to_one_notice_in_ten_minutes(agent, person, clock, new_rows):
    first = agent.files("First", impact="CRITICAL")
    clock.tick()
    refusal, critical = agent.files("Refused", kind="refusal"), agent.files("Third", impact="CRITICAL")
    agent.files("First", impact="CRITICAL")
    agent.files("Not asked for", impact="HIGH")
    person.answers(agent.files("Answered in time", impact="CRITICAL"), "done")
    clock.advance(minutes=9)
    assert new_rows.subjects == [f"New blocker #{first.id}"]

    clock.advance(minutes=1)
    clock.advance(hours=1)

    assert new_rows.subjects[1:] == ["2 new blockers"]
    assert [word for word in new_rows.bodies[1].split() if "://" in word] == [critical.url, refusal.url]


def test_a_row_that_shows_up_after_a_later_one_is_not_lost(agent, clock, new_rows):
    slow = agent.files("Its transaction commits late", impact="CRITICAL")
    hidden = Blocker.objects.get()
    Blocker.objects.all().delete()
    quick = agent.files("Overtakes it", impact="CRITICAL")
    clock.advance(seconds=5)
    hidden.save()
    clock.advance(minutes=10)
    assert slow.id < quick.id
    assert new_rows.subjects == [f"New blocker #{quick.id}", f"New blocker #{slow.id}"]


def test_rows_from_before_the_setting_are_not_news_but_those_from_an_outage_are(agent, clock, new_rows):
    agent.files("Long there", impact="CRITICAL")
    clock.advance(hours=1)
    row = agent.files("Filed while no scheduler ran", impact="CRITICAL")
    clock.advance(days=2)
    assert new_rows.subjects == [f"New blocker #{row.id}"]


def test_a_clock_that_was_set_back_does_not_silence_new_rows(agent, clock, new_rows):
    agent.files("In the wrong year", impact="CRITICAL")
    clock.tick()
    clock.skip(days=-365)
    row = agent.files("Today", impact="CRITICAL")
    clock.tick()
    assert new_rows.subjects[1:] == [f"New blocker #{row.id}"]


def test_schedulers_that_tick_together_queue_each_notice_once(
    transactional_db, agent, clock, new_rows, configure
):
    configure(digest_at=time(11))
    agent.files("Old", impact="CRITICAL", filed_at=clock.ago(days=4))
    together = threading.Barrier(4)

    def scheduler():
        for now in (clock.now, clock.now + timedelta(days=1, minutes=1)):
            for step in (escalate, send_digests):
                together.wait(30)
                step(now)
        connection.close()

    threads = [threading.Thread(target=scheduler) for _ in range(together.parties)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    purposes = sorted(Message.objects.values_list("purpose", flat=True))
    assert purposes == ["digest", "digest", "escalation", "new", "reminder"]
