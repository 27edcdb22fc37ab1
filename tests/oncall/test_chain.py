"""Who is paged for an urgent row, and when it stops."""

from datetime import timedelta
from functools import partial

import pytest

from inbox.core.errors import Conflict, Forbidden
from inbox.core.vocabulary import Route
from inbox.fleet.actions.agents import configure_agent
from inbox.models import Agent, Person, Role
from inbox.oncall.actions.paging import acknowledge
from inbox.oncall.actions.rota import add_override, add_to_rota
from inbox.oncall.queries.warnings import paging_warnings
from inbox.oncall.tick import advance_paging
from inbox.people.actions.people import deactivate_person, set_role
from tests.oncall.conftest import banner, history, standing, stored


def test_an_urgent_medium_row_gives_exactly_one_text(ana, bob, urgent, phones, clock, notices):
    row = urgent(
        impact="MEDIUM", recommended="rotated", missing="A new key", attempted=["curl the processor"]
    )
    text = phones.take_one(ana)
    assert text.body == (
        f"Blocker Inbox: URGENT #{row.id} atlas: Card processor key expired\n"
        f'Reply "{row.id} rotated" (its pick), "{row.id} pause" or "{row.id} ack"\n'
        f"http://inbox.test/b/{row.id}\nText STOP to opt out."
    )
    assert (text.fields["From"], text.fields["ValidityPeriod"]) == ("+12025550100", "300")
    clock.run(minutes=9, step=timedelta(minutes=3))
    assert standing(row) == ("paging", "Paged ana.")
    assert notices.subjects == [f"Urgent: #{row.id}"]
    assert banner(clock) == ""


def test_an_old_critical_row_escalates_without_waking_anyone(ana, agent, clock):
    row = agent.files("Map the price id", impact="CRITICAL", filed_at=clock.ago(days=4))
    clock.advance(days=2)
    assert stored(row).escalated_at is not None


@pytest.mark.parametrize("ending", ["answered", "sent back", "withdrawn", "lowered", "acknowledged"])
def test_a_row_that_ends_before_its_page_goes_out_gives_none(ending, ana, agent, clock):
    row = agent.files("Rotate the key", urgent=True)
    advance_paging(clock.now)
    assert standing(row) == ("paging", "Texting ana.")
    {
        "answered": lambda: ana.answers(row, "done"),
        "sent back": lambda: ana.sends_back(row, "Which key?"),
        "withdrawn": lambda: agent.closes(row),
        "lowered": lambda: agent.edits(row, urgent=False),
        "acknowledged": lambda: acknowledge(blocker_id=row.id, by=ana.model, via=Route.WEB),
    }[ending]()
    clock.tick()
    clock.advance(minutes=30)
    assert history(row) == []


def test_the_chain_goes_round_twice_and_then_tells_the_channels(ana, bob, urgent, phones, clock, notices):
    row = urgent()
    for person in (ana, bob, ana, bob):
        phones.take_one(person)
        clock.advance(minutes=9, seconds=30)
        assert phones.take() == []
        clock.advance(seconds=31)
    clock.advance(days=2)
    assert standing(row) == ("unanswered", "Paged ana and bob, and nobody answered.")
    assert notices.subjects == [f"Urgent: #{row.id}", f"Urgent, and nobody answered: #{row.id}"]
    assert banner(clock) == f"Urgent #{row.id}: Paged, and nobody answered."
    assert stored(row).is_open
    ana.texts(f"{row.id} ack")
    assert banner(clock) == ""


def test_the_wait_for_an_answer_counts_from_the_sending(ana, bob, agent, phones, clock):
    agent.files("Rotate the key", urgent=True)
    clock.advance(minutes=25)
    phones.take_one(ana)
    clock.advance(minutes=9)
    assert phones.take() == []
    clock.advance(minutes=1, seconds=1)
    phones.take_one(bob)


def test_a_jump_of_the_clock_moves_the_chain_one_step(ana, bob, urgent, phones, clock):
    urgent()
    phones.take_one(ana)
    clock.advance(days=120)
    clock.tick()
    phones.take_one(bob)


def test_a_page_left_over_from_last_week_goes_to_whoever_is_on_call_now(ana, bob, agent, phones, clock):
    agent.files("Rotate the key", urgent=True)
    advance_paging(clock.now)
    clock.advance(days=8)
    phones.take_one(bob)


def test_an_override_is_paged_first_and_the_rota_after_it(ana, bob, on_call, urgent, phones, clock):
    cleo = on_call("cleo", rota=False)
    until = clock.now + timedelta(hours=1)
    add_override(person=cleo.model, starts_at=clock.now, ends_at=until, by=ana.model, via=Route.WEB)
    urgent()
    for person in (cleo, ana, bob):
        phones.take_one(person)
        clock.advance(minutes=10, seconds=1)
    phones.take_one(cleo)


def test_refiling_fifty_times_after_ack_gives_no_text(ana, bob, agent, urgent, phones, clock):
    row = urgent()
    phones.take_one(ana)
    ana.texts(f"{row.id} ack")
    for _ in range(50):
        agent.files("Card processor key expired", urgent=True, options=["rotated", "pause"])
    clock.advance(hours=1)
    assert standing(row) == ("acked", "Acknowledged by ana.")
    assert (stored(row).status, stored(row).repeats) == ("open", 50)


def test_lowering_and_raising_urgency_does_not_undo_an_ack(ana, agent, urgent, phones, clock):
    row = urgent()
    phones.take_one(ana)
    ana.texts(f"{row.id} ack")
    agent.edits(row, urgent=False)
    agent.edits(row, urgent=True)
    clock.advance(hours=1)
    assert standing(row) == ("acked", "Acknowledged by ana.")


def test_raising_a_row_to_urgent_pages_once(ana, urgent, phones):
    urgent(urgent=False)
    assert phones.take() == []
    for _ in range(3):
        urgent()
    phones.take_one(ana)


def test_a_revision_sends_no_new_page(ana, urgent, phones):
    urgent("Rotate the test key", key="k")
    assert urgent("Rotate the live key", key="k").revision == 2
    assert "the test key" in phones.take_one(ana).body


def test_a_reopened_row_is_paged_afresh_but_at_most_twice_a_day(ana, agent, urgent, phones, clock):
    row = urgent(options=None)
    for _ in range(2):
        phones.take_one(ana)
        ana.texts(f"{row.id} ack")
        ana.texts(f"{row.id} done")
        agent.reads(row)
        agent.checks(row, passed=False)
        clock.advance(minutes=1)
    assert standing(row) == (
        "not_paged",
        "Nobody was paged. This question has already been paged twice in 24 hours.",
    )
    clock.advance(hours=23)
    assert phones.take() == []
    clock.advance(hours=1)
    phones.take_one(ana)


def test_a_question_asked_anew_starts_the_chain_at_most_twice_a_day(ana, agent, urgent, phones, notices):
    for _ in range(5):
        agent.closes(urgent())
    assert len(phones.take()) == 2
    assert sum("nobody was paged" in subject for subject in notices.subjects) == 1
    urgent("Another matter")
    phones.take_one(ana)


def test_people_who_cannot_be_texted_are_skipped_at_once(clock, new_person, on_call, urgent, phones):
    add_to_rota(person=new_person("no-phone").model, via=Route.COMMAND)
    on_call("opted-out").texts("STOP")
    on_call("left")
    on_call("demoted")
    last = on_call("last")
    Person.objects.filter(username="left").update(is_active=False)
    Person.objects.filter(username="demoted").update(role="viewer")
    urgent()
    phones.take_one(last)
    assert "no-phone has no confirmed phone number" in banner(clock)
    assert "Unreachable: opted-out has opted out" in banner(clock)


def test_without_twilio_the_row_is_kept_and_the_channels_are_told_once(urgent, clock, notices):
    assert banner(clock) == ""
    row = urgent()
    clock.advance(hours=1)
    assert standing(row) == ("not_paged", "Nobody was paged. Twilio is not set up. Nor is Slack or Telegram.")
    assert notices.subjects == [f"Urgent, and nobody was paged: #{row.id}"]
    assert row.url in notices.bodies[0]
    assert banner(clock) == f"Urgent #{row.id}: {standing(row)[1]}"


def test_a_row_that_found_nobody_on_call_goes_to_the_first_who_is(urgent, on_call, phones, clock):
    row = urgent()
    assert standing(row) == ("not_paged", "Nobody was paged. Nobody is on call.")
    assert banner(clock) == f"Urgent #{row.id}: Nobody was paged. Nobody is on call. Add someone to the rota."
    ana = on_call("ana")
    clock.tick()
    phones.take_one(ana)
    assert standing(row) == ("paging", "Paged ana.")


def test_an_agent_that_may_not_page_wakes_nobody(ana, urgent, clock):
    Agent.objects.update(may_page=False)
    row = urgent()
    clock.advance(hours=1)
    assert standing(row) == ("not_paged", "Nobody was paged. atlas is set not to page.")


def test_a_held_row_is_paged_once_its_agent_may_page(ana, urgent, phones, clock):
    Agent.objects.update(may_page=False)
    row = urgent()
    settings = {"strict": False, "may_page": True, "callback_url": ""}
    configure_agent(agent_id=stored(row).agent_id, **settings, by=ana.model, via=Route.WEB)
    clock.tick()
    phones.take_one(ana)
    assert standing(row) == ("paging", "Paged ana.")


@pytest.mark.parametrize("shut_out", [deactivate_person, partial(set_role, role=Role.VIEWER)])
def test_no_row_waits_for_someone_who_can_no_longer_answer(shut_out, ana, bob, urgent, phones, clock):
    urgent()
    phones.take_one(ana)
    shut_out(person_id=ana.model.pk, by=bob.model, via=Route.WEB)
    clock.tick()
    phones.take_one(bob)


def test_only_a_responder_acknowledges_and_only_an_open_urgent_row(agent, person, new_person):
    calm, loud = agent.files("Later"), agent.files("Now", urgent=True)
    with pytest.raises(Forbidden):
        acknowledge(blocker_id=loud.id, by=new_person("vic", "viewer").model, via=Route.WEB)
    with pytest.raises(Conflict, match="not urgent"):
        acknowledge(blocker_id=calm.id, by=person.model, via=Route.WEB)
    person.answers(loud, "done")
    with pytest.raises(Conflict, match="already answered"):
        acknowledge(blocker_id=loud.id, by=person.model, via=Route.WEB)


def test_an_idle_step_only_reads_and_the_banner_costs_the_same_for_any_rows(
    phones, urgent, clock, django_assert_max_num_queries
):
    for number in range(8):
        urgent(f"Matter {number}")
    with django_assert_max_num_queries(8) as idle:
        advance_paging(clock.now)
    assert all(query["sql"].startswith("SELECT") for query in idle.captured_queries)
    with django_assert_max_num_queries(4):
        assert "and 3 more" in paging_warnings(clock.now, for_admin=True)[0].text
