import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from inbox.models import Event
from inbox.reports.queries import insights
from tests.support.visitors import words


def gathered(clock, days=7, zone=UTC):
    return insights.gather(days=days, now=clock.now, zone=zone)


def asks(agent, action, pick="ship", **fields):
    return agent.files(action, kind="policy", options=["ship", "hold"], recommended=pick, **fields)


def test_the_chart_follows_the_queue_and_the_median_wait(agent, person, clock, ana):
    agent.files("From long ago", filed_at=clock.ago(days=100))
    quick, slow, slower, dropped = (agent.files(action) for action in "abcd")
    clock.skip(hours=2)
    person.answers(quick, "done")
    clock.skip(hours=46)
    person.answers(slow, "done")
    clock.skip(hours=2)
    person.sends_back(slower, "Say more")
    clock.skip(days=1)
    agent.closes(dropped)

    spans = gathered(clock).spans

    assert [span.queue for span in spans] == [1, 1, 1, 4, 4, 2, 1]
    assert [span.answers for span in spans] == [0, 0, 0, 1, 0, 2, 0]
    assert [round(span.to_verdict / timedelta(hours=1)) for span in spans if span.answers] == [2, 49]
    page = ana.opens("/insights", days="7").text
    assert "Queue length: 1 at first, 4 at most, and 1 now." in page
    assert "a median of 2d over 3 answers" in page
    assert page.count('class="dot"') == 2
    assert re.search(rf'Slowest verdict</dt><dd><a href="/b/{slower.id}"[^>]*>2d 2h', page)


def test_days_are_the_readers_own_even_when_the_clocks_change(agent, clock):
    clock.skip(days=147)  # To 27 October, two days after Berlin's 25-hour day.
    agent.files("Late on Sunday", filed_at="2026-10-25T23:30:00+01:00")
    berlin = gathered(clock, zone=ZoneInfo("Europe/Berlin")).spans
    tokyo = gathered(clock, zone=ZoneInfo("Asia/Tokyo")).spans
    assert [span.start.day for span in berlin if span.queue] == [25, 26, 27]
    assert [span.start.day for span in tokyo if span.queue] == [26, 27]


def test_an_item_waits_once_however_many_rows_hold_it_up(agent, new_agent, person, clock):
    for action in ("Sign", "Pay"):
        person.answers(agent.files(action, item="A", filed_at=clock.ago(days=2)), "done")
    agent.files("Attend", item="B", filed_at=clock.ago(days=3))
    new_agent("other", project="data").files("Grant", item="A", filed_at=clock.ago(days=1))
    agent.files("No item", filed_at=clock.ago(days=9))
    agent.files("Nor this", filed_at=clock.ago(hours=1))

    items = gathered(clock).items

    assert [(i.newest.item, i.waited.days, len(i.rows), i.open) for i in items] == [
        (None, 9, 1, 1),
        ("B", 3, 1, 1),
        ("A", 2, 2, 0),
        ("A", 1, 1, 1),
        (None, 0, 1, 1),
    ]


def test_a_cause_recurs_by_its_wording_or_its_key(agent, new_agent, clock):
    for order in ("1234", "#77", "A-9"):
        agent.files(f"Refund order {order}", key=f"refund-{order}")
    agent.files("Lift the freeze", key="freeze")
    new_agent("other").files("Allow my push", key="freeze")
    agent.files("Sign the lease")

    causes = gathered(clock).causes

    assert [(c.newest.action, len(c.rows)) for c in causes] == [("Refund order A-9", 3), ("Allow my push", 2)]


def test_only_a_choice_whose_pick_is_nearly_always_taken_is_suggested(agent, person, clock, ana):
    for n, verdict in enumerate(["ship"] * 4 + ["hold"]):
        person.answers(asks(agent, f"Deploy patch 1.{n}"), verdict)
    for n in range(3):
        person.answers(agent.files(f"Sign form {n}", recommended="done"), "done")
        person.answers(asks(agent, f"Raise price {n}"), "ship")
    person.sends_back(asks(agent, "Raise price 9"), "By how much?")
    for n in range(2):
        person.answers(asks(agent, f"Too few {n}"), "ship")
    waiting, events = asks(agent, "Deploy patch 2.0"), Event.objects.count()

    said = ana.reads("/insights").partition("nearly always taken")[2]

    assert [question.newest.action for question in gathered(clock).questions] == ["Deploy patch 1.4"]
    assert re.search("usual pick is ship.*4 of 5", said)
    assert (person.reads(waiting).status, Event.objects.count()) == ("open", events)


def test_a_busy_inbox_gets_true_figures_for_a_shorter_period(agent, clock, ana, monkeypatch):
    monkeypatch.setattr(insights, "MOST_ROWS", 3)
    rows = [agent.files(f"Task {n}") for n in range(9)]
    for row in rows[:5]:
        clock.skip(hours=1)
        agent.closes(row)

    found = gathered(clock, days=30)

    assert [(span.start.hour, span.queue) for span in found.spans] == [(14, 7), (15, 6), (16, 5), (17, 4)]
    assert found.since - datetime(2026, 6, 2, 14, tzinfo=UTC) < timedelta(minutes=5)
    assert "cover the latest" in ana.reads("/insights")


def test_a_new_inbox_has_a_page_too(ana):
    said = ana.reads("/insights", days="\0")
    assert "No answers yet" in said
    assert "Nothing came up twice" in said


def test_a_late_word_or_a_body_tells_causes_apart(agent, clock):
    for end in ("keep it", "drop it"):
        agent.files(f"{'Long ' * 70}{end}")
        agent.files("Run a script", body=f"{'echo ' * 50}{end}")
    for body in ("rm -r /srv", "kill 4211", "kill 98"):
        agent.files("Run a command", body=body)
    assert [(c.newest.body["start"], len(c.rows)) for c in gathered(clock).causes] == [("kill 98", 2)]


@pytest.mark.parametrize(
    ("asked", "answered"),
    [
        ({"recommended": "hold"}, {"word": "hold"}),
        ({"recommended": None}, {"word": "hold"}),
        ({"options": ["ship", "hold", "later"]}, {"word": "hold"}),
        ({}, {"word": "ship", "body": "Only to staging"}),
    ],
    ids=["the pick was hold", "no pick", "other options", "edited"],
)
def test_every_answer_that_was_not_the_usual_pick_counts_against_it(agent, person, clock, asked, answered):
    usual = {"options": ["ship", "hold"], "recommended": "ship", "body": "To all", "editable": True}
    for n in range(4):
        person.answers(agent.files(f"Deploy {n}", **usual), "ship")

    person.answers(agent.files("Deploy 4", **usual | asked), **answered)
    (found,) = gathered(clock).questions
    assert (found.usual_pick, found.taken, len(found.rows)) == ("ship", 4, 5)

    person.answers(agent.files("Deploy 5", **usual | asked), **answered)
    assert gathered(clock).questions == []


def answered_thrice(agent, person, action="Clear the cache", word="ship", **fields):
    for n in range(3):
        row = asks(agent.as_instance(f"copy-{n}"), action, key=f"{action}-{n}", **fields)
        person.answers(row, word)
    return row


def accepts(visitor, row):
    offer = {"blocker": row.id, "digest": row.digest, "verdict": "ship", "standing": "7d"}
    return words(visitor.sends("/standing/give", **offer))


def test_an_exact_question_with_one_answer_is_offered_and_its_uses_flatter_nothing(agent, person, clock, ana):
    row = answered_thrice(agent, person, body="rm -r .cache", missing="Approval", filed_at=clock.ago(hours=2))
    said = ana.reads("/insights").partition("always get the same answer")[2]
    assert re.search("Clear the cache.*rm -r .cache.*atlas.*Approval.*ship all 3 times", said)

    assert '"ship" now stands for 7 days' in accepts(ana, row)
    assert "already has a standing answer" in accepts(ana, row)
    uses = [asks(agent, "Clear the cache", body="rm -r .cache", missing="Approval") for _ in range(4)]

    found = gathered(clock)
    assert {(use.verdict, use.standing) for use in uses} == {("ship", True)}
    assert (found.answers, found.standing_uses, found.offers) == (3, 4, [])
    assert round(found.to_verdict / timedelta(hours=1)) == 2


def test_nothing_is_offered_that_differed_once_or_could_not_stand(agent, new_agent, person, clock):
    person.answers(asks(agent, "Refused long ago"), "hold")
    clock.skip(days=40)
    answered_thrice(agent, person, "Refused long ago")
    answered_thrice(agent, person, "Sent back once")
    person.sends_back(asks(agent, "Sent back once"), "Why?")
    answered_thrice(agent, person, "Edited once", body="a", editable=True)
    person.answers(asks(agent, "Edited once", body="a", editable=True), "ship", body="b")
    answered_thrice(agent, person, "Urgent", urgent=True)
    for n in range(3):
        person.answers(asks(agent, f"Deploy {n}"), "ship")
        person.answers(asks(new_agent(f"bot-{n}"), "Of three agents"), "ship")
        person.answers(agent.files("Log in again", key=f"login-{n}"), "done")
        person.answers(agent.files("Push", kind="refusal", options=["go"], key=f"push-{n}"), "go")
    answered_thrice(agent, person, "Always held", "hold")

    assert [(o.row.action, o.row.verdict, o.times) for o in gathered(clock).offers] == [
        ("Always held", "hold", 3)
    ]


def test_nothing_is_offered_where_the_answer_follows_the_pick(agent, person, clock):
    for word in ("ship", "hold") * 3:
        person.answers(agent.files("Deploy on Friday?", options=["ship", "hold"], recommended=word), word)
    assert gathered(clock).offers == []


def test_a_question_whose_numbers_vary_is_not_shown_as_its_newest(agent, person, ana):
    for mode in (644, 600, 777):
        person.answers(asks(agent, f"Run chmod {mode} app.py"), "ship")
    said = ana.reads("/insights").partition("authorising")[2]
    assert ("Run chmod … app.py" in said, "777" in said) == (True, False)


def test_an_offer_is_refused_once_someone_has_answered_otherwise(agent, person, new_person, ana):
    row = answered_thrice(agent, person)
    new_person("bo").answers(asks(agent, "Clear the cache"), "hold")
    assert "Nothing was given" in accepts(ana, row)
    assert person.get("/standing").json() == {"items": []}
