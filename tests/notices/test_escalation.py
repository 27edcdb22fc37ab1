from datetime import timedelta

from django.db import connection
from django.test.utils import CaptureQueriesContext

from inbox.models import Blocker, Event, Message
from inbox.notices.tick import escalate, send_digests

HOUR = timedelta(hours=1)


def old(agent, clock, action, **fields):
    return agent.files(action, **{"impact": "CRITICAL", "filed_at": clock.ago(days=4), **fields})


def test_an_old_critical_row_escalates_once_without_waking_anyone(agent, clock, notices):
    row = agent.files("Map the price id", impact="CRITICAL")
    clock.advance(days=2, hours=23)
    assert (notices.subjects, agent.reads(row).guidance) == ([], "wait")

    clock.advance(hours=1)
    clock.advance(minutes=1)

    assert notices.subjects == [f"#{row.id} has waited 3 days"]
    assert notices.bodies == [f"#{row.id} atlas (CRITICAL, 3 days): Map the price id\n{row.url}"]
    after = agent.reads(row)
    assert (after.guidance, after.status, after.urgent) == ("reroute", "open", False)
    assert Event.objects.filter(blocker=row.id, kind=Event.ESCALATED).count() == 1
    assert not Message.objects.filter(channel="sms").exists()


def test_only_open_critical_rows_escalate(agent, person, clock, notices):
    prerequisite = old(agent, clock, "Stands above a critical row", impact="PREREQ")
    agent.files("Young", impact="CRITICAL", depends_on=[prerequisite.id])
    old(agent, clock, "Only high", impact="HIGH")
    person.answers(old(agent, clock, "Answered"), "done")
    clock.tick()
    assert notices.subjects == []
    assert not Blocker.objects.exclude(escalated_at=None).exists()


def test_a_row_that_another_depends_on_escalates_by_its_own_age(agent, clock):
    lifted = agent.files("Lifted", impact="CRITICAL", filed_at=clock.ago(days=1))
    old(agent, clock, "Needs it", depends_on=[lifted.id])
    clock.tick()
    assert agent.reads(lifted).escalated_at is None
    clock.advance(days=2)
    assert agent.reads(lifted).escalated_at


def test_one_reminder_a_day_from_the_next_day_covers_all_rows(agent, person, clock, notices):
    first = old(agent, clock, "First")
    clock.tick()
    clock.skip(hours=6)
    second = old(agent, clock, "Second")
    clock.run(step=HOUR, hours=17)
    assert notices.subjects == [f"#{first.id} has waited 4 days", f"#{second.id} has waited 4 days"]
    notices.clear()

    clock.advance(hours=1)
    assert notices.subjects == ["Reminder: 2 CRITICAL blockers have waited 4 days 18 hours or more"]
    assert first.url in notices.bodies[0]
    assert second.url in notices.bodies[0]

    person.answers(first, "done")
    clock.run(step=6 * HOUR, days=1)
    assert notices.subjects[1:] == [f"Reminder: #{second.id} has waited 5 days 18 hours"]

    person.answers(second, "done")
    clock.advance(days=2)
    assert len(notices.subjects) == 2


def test_snoozing_stops_neither_the_escalation_nor_the_reminder(agent, clock, notices):
    row = old(agent, clock, "Snoozed")
    Blocker.objects.update(snoozed_until=clock.now + timedelta(days=30))
    clock.tick()
    clock.advance(days=1)
    assert notices.subjects == [f"#{row.id} has waited 4 days", f"Reminder: #{row.id} has waited 5 days"]


def test_neither_a_repeat_nor_a_reopening_escalates_again(agent, person, clock, notices):
    row = old(agent, clock, "Rotate the key")
    clock.tick()
    old(agent, clock, "Rotate the key")
    person.answers(row, "done")
    agent.reads(row)
    assert agent.checks(row, passed=False).status == "open"
    clock.advance(hours=1)
    assert len(notices.subjects) == 1


def test_a_jump_of_120_days_gives_one_notice_and_then_one_reminder(agent, clock, notices):
    for number in range(25):
        agent.files(f"Task {number}", impact="CRITICAL")
    clock.advance(days=120)
    clock.advance(minutes=30)
    assert notices.subjects == ["25 CRITICAL blockers have waited 120 days or more"]
    assert notices.bodies[0].endswith("And 5 more: http://inbox.test/")

    clock.advance(days=120)
    clock.advance(minutes=30)
    assert notices.subjects[1:] == ["Reminder: 25 CRITICAL blockers have waited 240 days or more"]


def test_a_slow_import_flags_each_row_at_once_and_names_it_in_one_of_a_few_notices(agent, clock, notices):
    rows = []
    for number in range(24):
        rows.append(old(agent, clock, f"Imported {number}"))
        clock.advance(seconds=5)
        assert not Blocker.objects.filter(escalated_at=None).exists()
    assert len(notices.subjects) == 4

    clock.advance(minutes=10)
    assert len(notices.subjects) == 5
    links = " ".join(notices.bodies).split()
    assert [links.count(row.url) for row in rows] == [1] * 24


def test_a_row_that_is_answered_while_its_notice_waits_is_left_out(agent, person, clock, notices):
    old(agent, clock, "First")
    clock.tick()
    second = old(agent, clock, "Second")
    Message.objects.all().delete()
    escalate(clock.now)
    person.answers(second, "done")
    clock.advance(minutes=1)
    assert len(notices.subjects) == 1


def test_without_a_channel_the_row_is_still_flagged(agent, clock):
    row = old(agent, clock, "Nobody to tell")
    clock.tick()
    assert agent.reads(row).escalated_at
    assert not Message.objects.exists()


def test_an_idle_tick_only_reads(agent, clock, notices, configure):
    configure(notify_new=frozenset({"CRITICAL"}), digest_at=clock.now.time())
    old(agent, clock, "Already told")
    clock.tick()
    clock.skip(hours=1)
    with CaptureQueriesContext(connection) as queries:
        escalate(clock.now)
        send_digests(clock.now)
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
