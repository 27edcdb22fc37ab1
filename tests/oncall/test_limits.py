"""Folding, the throttle and the daily cap."""

import threading
from datetime import timedelta

from inbox.core.signals import work_is_due
from tests.oncall.conftest import banner, listed, standing, stored


def test_rows_that_arrive_together_fold_into_one_text_that_takes_only_ack(ana, agent, phones, clock, notices):
    rows = [agent.files(f"Restart worker {name}", urgent=True) for name in "abc"]
    clock.tick()
    assert listed([phones.take_one(ana)]) == [row.id for row in rows]
    assert notices.subjects == ["Urgent: 3 blockers"]
    assert ana.texts(f"{rows[0].id} done").endswith(rows[0].url)
    ana.texts(f"{rows[1].id} ack")
    assert stored(rows[0]).is_open
    clock.advance(minutes=11)
    assert listed([phones.take_one(ana)]) == [rows[0].id, rows[2].id]


def test_a_first_page_goes_at_once_and_a_stream_on_its_heels_goes_together(ana, agent, phones, clock):
    rows = []
    for name in "abcde":
        rows.append(agent.files(f"Restart worker {name}", urgent=True))
        clock.tick()
        clock.skip(seconds=0.25)
    assert listed([phones.take_one(ana)]) == [rows[0].id]
    agent.closes(rows.pop())
    clock.advance(seconds=0.4)
    assert listed([phones.take_one(ana)]) == [row.id for row in rows[1:]]


def test_one_row_on_the_heels_of_another_waits_under_a_second_and_not_for_a_tick(
    ana, agent, urgent, phones, clock
):
    urgent()
    phones.take_one(ana)
    row = agent.files("Another matter", urgent=True)
    clock.tick()
    nudged = threading.Event()

    def on_nudge(**_):
        nudged.set()

    work_is_due.connect(on_nudge)
    clock.tick()
    assert nudged.wait(30)
    clock.advance(seconds=0.6)
    phones.take_one(ana)
    assert "answered" in ana.texts(f"{row.id} done")


def test_fifty_urgent_rows_in_a_minute_give_one_person_at_most_five_texts(ana, agent, phones, clock):
    for number in range(50):
        agent.files(f"Refund order {number}", urgent=True)
        if number % 5 == 4:
            clock.advance(seconds=6)
    texts = phones.take()
    assert len(texts) == 5
    clock.advance(minutes=15)
    assert len(set(listed([*texts, phones.take_one(ana)]))) == 50


def test_a_row_that_meets_a_throttled_person_goes_to_the_next(ana, bob, urgent, phones):
    for number in range(6):
        urgent(f"Refund order {number}")
    assert [text.to for text in phones.take()] == [ana.number] * 5 + [bob.number]


def test_rows_that_reached_nobody_are_sent_when_the_limit_lifts(ana, urgent, phones, clock):
    rows = [urgent(f"Refund order {number}") for number in range(7)]
    assert len(phones.take()) == 5
    assert standing(rows[5]) == ("not_paged", "Nobody was paged. ana already had 5 pages in 15 minutes.")
    clock.run(minutes=14, step=timedelta(minutes=7))
    assert phones.take() == []
    clock.advance(minutes=1)
    assert listed([phones.take_one(ana)]) == [rows[5].id, rows[6].id]
    assert standing(rows[6]) == ("paging", "Paged ana.")


def test_a_noisy_agent_reaches_its_cap_and_leaves_anothers_pages_alone(
    ana, agent, new_agent, urgent, phones, clock, configure, notices
):
    configure(pages_per_agent_per_day=2)
    rows = [urgent(f"Refund order {number}", by=agent.as_instance(f"copy-{number}")) for number in range(4)]
    assert listed(phones.take()) == [rows[0].id, rows[1].id]
    assert standing(rows[2]) == ("not_paged", "Nobody was paged. atlas has reached its daily cap of 2 pages.")
    assert "atlas has reached its daily cap" in banner(clock)
    assert sum("daily cap" in subject for subject in notices.subjects) == 1
    other = urgent(by=new_agent("quiet"))
    ana.answers(other, "pause")
    assert listed(phones.take()) == [other.id]
    clock.advance(hours=23)
    assert standing(rows[0])[0] == "unanswered"
    assert phones.take() == []
    clock.advance(hours=1)
    assert listed([phones.take_one(ana)]) == [rows[2].id, rows[3].id]


def test_siblings_count_as_one_question(ana, urgent, phones):
    rows = [urgent(missing=f"A new key, in wording {number}") for number in range(4)]
    assert listed(phones.take()) == [rows[0].id, rows[1].id]
    assert "already been paged twice" in standing(rows[3])[1]


def test_approvals_that_differ_in_a_time_are_not_siblings(ana, urgent, phones):
    rows = [urgent(f"Restore the database to {hour}:00:00") for hour in ("03", "09", "12")]
    assert listed(phones.take()) == [row.id for row in rows]
