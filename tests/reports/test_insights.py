import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from inbox.models import Event
from inbox.reports.queries import insights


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

    items = gathered(clock).items

    assert [(i.newest.item, i.waited.days, len(i.rows), i.open) for i in items] == [
        ("B", 3, 1, 1),
        ("A", 2, 2, 0),
        ("A", 1, 1, 1),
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
