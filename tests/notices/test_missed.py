"""A warning that no channel takes shows on the table and the row."""

from datetime import timedelta

import pytest

from inbox.core.vocabulary import Route
from inbox.notices.actions.notices import send_test_notice
from inbox.notices.apprise.client import channel_id

BANNER = "No notify channel took the warning about"
LINE = "no notify channel took the escalation"


@pytest.fixture
def sees(client, admin):
    def page(path="/", who=admin):
        client.force_login(who.model)
        return client.get(path).text

    return page


@pytest.fixture
def escalates(agent, clock):
    def row():
        filed = agent.files("Map the price id", impact="CRITICAL", filed_at=clock.ago(days=4))
        clock.tick()
        return filed

    return row


@pytest.fixture
def press_test(admin, clock):
    def on(channel):
        channel.reply = 200
        channel.clear()
        send_test_notice(destination=channel_id(channel.notify_url), by=admin.model, via=Route.WEB)
        clock.tick()
        clock.tick()

    return on


def test_a_refused_escalation_shows_until_the_row_is_settled(notices, escalates, sees, person):
    notices.reply = 403
    row = escalates()
    assert f"{BANNER} #{row.id}." in sees()
    assert "Channel 1. JSON: The service answered 403 Forbidden." in sees()
    assert BANNER in sees(who=person)
    assert "403 Forbidden" not in sees(who=person)
    history = sees(f"/b/{row.id}", who=person)
    assert "could not send a notice" in history
    assert LINE in history

    person.answers(row, "done")
    assert BANNER not in sees()


def test_it_shows_from_the_first_failure_until_a_retry_gets_through(notices, escalates, sees, clock):
    notices.script = [503, 503]
    row = escalates()
    assert BANNER in sees()
    clock.run(step=timedelta(minutes=1), minutes=5)
    assert BANNER not in sees()
    history = sees(f"/b/{row.id}")
    assert (history.count(LINE), history.count("a notify channel took the escalation")) == (1, 1)
    assert len(notices.requests) == 3


@pytest.mark.parametrize("replies", [(403, 200), (200, 403), (403, 503)])
def test_one_channel_of_two_is_enough(notices, receiver, configure, escalates, sees, replies):
    configure(notify_urls=(notices.notify_url, receiver.notify_url))
    notices.reply, receiver.reply = replies
    row = escalates()
    missed = 200 not in replies
    assert (BANNER in sees(), sees(f"/b/{row.id}").count(LINE)) == (missed, missed)


@pytest.mark.parametrize(("reply", "subject"), [(403, "an earlier warning was lost"), (503, "has waited")])
def test_a_test_that_passes_sends_it_again_once(notices, escalates, sees, press_test, clock, reply, subject):
    notices.reply = reply
    row = escalates()
    press_test(notices)
    assert BANNER not in sees()
    clock.advance(hours=12)
    _, again = notices.subjects
    assert subject in again
    assert row.url in notices.bodies[1]


def test_a_new_url_gets_what_the_old_one_refused(notices, receiver, configure, escalates, sees, press_test):
    notices.reply = 403
    row = escalates()
    configure(notify_urls=(receiver.notify_url,))
    assert BANNER in sees()
    assert "403 Forbidden" not in sees()
    press_test(receiver)
    assert row.url in receiver.bodies[1]
    assert BANNER not in sees()


def test_reminders_add_one_line_and_one_that_arrives_ends_it(notices, escalates, sees, clock):
    notices.reply = 403
    row = escalates()
    clock.run(step=timedelta(days=1), days=3)
    assert sees(f"/b/{row.id}").count("no notify channel took the reminder") == 1
    notices.reply = 200
    notices.clear()
    clock.advance(days=1)
    clock.tick()
    assert len(notices.requests) == 1
    assert BANNER not in sees()


def test_it_ends_when_no_channel_is_wanted(notices, escalates, sees, configure):
    notices.reply = 403
    escalates()
    configure(notify_urls=())
    assert BANNER not in sees()


def test_an_urgent_rows_notice_counts_and_a_routine_one_does_not(notices, agent, clock, sees, configure):
    configure(notify_new=frozenset({"HIGH"}))
    notices.reply = 403
    agent.files("Only new", impact="HIGH")
    clock.tick()
    assert notices.requests
    assert BANNER not in sees()
    row = agent.files("The card processor is down", urgent=True)
    clock.tick()
    assert f"{BANNER} #{row.id}." in sees()
    assert "no notify channel took “Urgent" in sees(f"/b/{row.id}")
