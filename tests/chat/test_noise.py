"""Who gets a row, when it makes a sound, and how a burst becomes one message."""

from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inbox.chat.actions.linking import choose
from inbox.chat.rules.noise import quiet_ends
from inbox.core.vocabulary import Route
from inbox.models import Agent, Event, Person
from inbox.people.actions.people import set_away

CHANNEL = "C0TEAM"


def wishes(chat, person, *, only_mine=False, lowest_impact="PREREQ", quiet=(time(22), time(8))):
    how = {"only_mine": only_mine, "lowest_impact": lowest_impact, "quiet": quiet}
    choose(person=person.model, service=chat.name, via=Route.WEB, **how)


def rows_in(messages):
    return [int(each.text.split("#")[1].split()[0]) for each in messages]


def test_one_message_for_a_row_and_nothing_for_its_repeats(chat, ana, agent, files):
    row = files()
    for _ in range(3):
        files()
        agent.checks(row, passed=False)
    assert [each.edits for each in chat.messages] == [0]
    assert not Event.objects.filter(news=True)


def test_a_row_that_is_settled_at_once_is_never_sent(chat, ana, agent, clock):
    agent.closes(agent.files("Never mind"))
    clock.advance(seconds=10)
    assert chat.messages == []


def test_a_person_gets_their_rows_and_anybodys_and_can_narrow_that(chat, ana, bo, files):
    anybodys, hers, his = files("A"), files("B", assignee="ana"), files("C", approvers=["bo"])
    wishes(chat, ana, only_mine=True)
    wishes(chat, bo, lowest_impact="CRITICAL")
    files("D")
    urgent, hers_too = files("E", urgent=True, impact="MEDIUM"), files("F", assignee="ana")
    assert rows_in(chat.to(ana.chat_id)) == [anybodys.id, hers.id, hers_too.id]
    assert rows_in(chat.to(bo.chat_id)) == [anybodys.id, his.id, urgent.id]


@pytest.mark.parametrize("change", ["hand-over", "away", "first approval"])
def test_a_row_follows_whoever_it_comes_to_be_for(chat, ana, bo, files, clock, change):
    row = files(assignee="ana", options=[{"word": "go", "approvals": 2}, "deny"])
    assert chat.to(bo.chat_id) == []
    if change == "hand-over":
        ana.post(f"/blockers/{row.id}/assign", {"assignee": "bo"})
    elif change == "away":
        set_away(person_id=ana.model.pk, until=clock.now + timedelta(days=2), by=ana.model, via=Route.WEB)
    else:
        ana.answers(row, "go")
    clock.tick()
    assert (rows_in(chat.to(bo.chat_id)), len(chat.messages)) == ([row.id], 2)


def test_linking_brings_no_backlog(chat, person, files, clock):
    files("Before")
    chat.link(person)
    clock.advance(seconds=10)
    assert chat.messages == []


@pytest.mark.once
def test_only_weighty_rows_sound_and_in_quiet_hours_only_urgent_ones(telegram, person, agent, files, clock):
    ana = telegram.link(person)

    def sounds():
        for impact in ("CRITICAL", "HIGH", "MEDIUM", "PREREQ"):
            files(f"{impact} {len(telegram.messages)}", impact=impact)
        files(f"Urgent {len(telegram.messages)}", impact="PREREQ", urgent=True)
        return [each.sounds for each in telegram.messages[-5:]]

    assert sounds() == [True, True, False, False, True]
    Person.objects.update(time_zone="Pacific/Auckland")
    assert sounds() == [False, False, False, False, True]
    Agent.objects.update(may_page=False)
    assert sounds() == [False] * 5
    wishes(telegram, ana, quiet=(time(), time()))
    assert sounds() == [True, True, False, False, True]


def test_in_slack_the_nights_rows_wait_for_the_morning_and_come_as_one(slack, person, files, clock):
    slack.link(person)
    clock.skip(hours=11)
    rows = [files(f"Matter {letter}") for letter in "ABCDE"]
    urgent = files("Fire", urgent=True)
    person.answers(rows[0], "hold")
    clock.advance(hours=8)
    assert rows_in(slack.messages) == [urgent.id]
    clock.advance(hours=1)
    clock.advance(hours=1)
    assert [each.text.splitlines()[0] for each in slack.messages[1:]] == ["4 rows to answer"]


def test_a_shared_channel_gets_every_row_and_a_person_only_those_that_sound(slack, person, configure, files):
    configure(slack_channel=CHANNEL)
    ana = slack.link(person)
    quiet, loud = files("A", impact="MEDIUM"), files("B")
    assert (rows_in(slack.to(CHANNEL)), rows_in(slack.to(ana.chat_id))) == ([quiet.id, loud.id], [loud.id])
    assert "not linked" in slack.press("U0STRANGER", slack.to(CHANNEL)[0], "approve")
    slack.press(ana.chat_id, slack.to(CHANNEL)[0], "approve")
    assert ana.reads(quiet).answered_by == "ana"


def test_a_burst_is_one_message_that_grows_and_hides_no_urgent_row(chat, ana, agent, clock):
    rows = []
    for number in range(60):
        rows.append(agent.files("Fix it", item=f"T-{number}", impact="HIGH"))
        clock.advance(seconds=0.2)
    urgent = agent.files("Fire", urgent=True)
    clock.advance(seconds=10)
    fold, alarm = chat.messages
    assert (fold.text.splitlines()[0], fold.labels, rows_in([alarm])) == (
        "60 rows to answer",
        [],
        [urgent.id],
    )
    assert "And 52 more" in fold.text
    for row in rows:
        agent.closes(row)
    clock.tick()
    assert fold.text.startswith("60 rows, now settled.")
    assert fold.edits < 6


def test_rows_that_are_answered_as_they_come_are_no_burst(chat, ana, agent, clock):
    for number in range(6):
        agent.files("Allow it?", item=f"T-{number}", options=["allow", "deny"])
        clock.advance(seconds=2)
        chat.press(ana.chat_id, chat.messages[-1], "allow")
    assert agent.lists(status="open") == []


@given(
    st.datetimes(datetime(2026, 3, 28), datetime(2026, 3, 30), timezones=st.just(UTC))  # noqa: DTZ001
    | st.datetimes(datetime(2026, 10, 24), datetime(2026, 10, 26), timezones=st.just(UTC)),  # noqa: DTZ001
    st.times().map(lambda at: time(at.hour, at.minute)),
    st.times().map(lambda at: time(at.hour, at.minute)),
)
def test_quiet_hours_hold_just_between_their_times_and_end_within_a_day(now, start, end):
    zone = ZoneInfo("Europe/Berlin")
    minute, first, last = (at.hour * 60 + at.minute for at in (now.astimezone(zone), start, end))
    ends = quiet_ends(now, start=start, end=end, zone=zone)
    assert (ends is not None) == ((minute - first) % 1440 < (last - first) % 1440)
    assert ends is None or timedelta(0) < ends - now <= timedelta(hours=25)


def test_a_row_that_becomes_urgent_sounds_once(telegram, person, agent, files, clock):
    telegram.link(person)
    row = files(impact="MEDIUM")
    for urgent in (True, False, True):
        agent.edits(row, urgent=urgent)
        clock.advance(minutes=5)
    assert [each.sounds for each in telegram.messages] == [False, True]
