"""An urgent row pages people who can settle it, until it has enough of them."""

import pytest

from inbox.blockers.actions.approval_rules import set_rule
from inbox.core.vocabulary import Route
from inbox.oncall.actions.phones import set_number
from inbox.oncall.tick import advance_paging
from inbox.people.actions.people import deactivate_person
from tests.oncall.conftest import standing

TWO = [{"word": "rotated", "approvals": 2}, "deny"]


def test_whoever_is_on_call_sleeps_on_if_they_may_not_answer(ana, bob, urgent, phones):
    row = urgent(approvers=["bob"])
    phones.take_one(bob)
    assert "Only bob may answer" in ana.texts(f"{row.id} ack")
    ana.texts(f"{row.id} rotated")
    assert ana.reads(row).status == "open"
    assert 'answered "rotated"' in bob.texts(f"{row.id} rotated")


def test_a_named_approver_who_is_not_on_the_rota_is_paged_after_those_who_are(
    ana, on_call, urgent, phones, clock
):
    cy, _ = on_call("cy", rota=False), on_call("di", rota=False)
    urgent(approvers=["cy", "ana"])
    phones.take_one(ana)
    clock.advance(minutes=10)
    phones.take_one(cy)


def test_an_approver_who_gets_a_phone_later_is_paged_then(new_person, urgent, phones, clock):
    cy = new_person("cy")
    row, cy.number = urgent(approvers=["cy"]), "+12025550177"
    assert standing(row) == ("not_paged", "Nobody was paged. cy has no confirmed phone number.")
    set_number(person=cy.model, typed=cy.number, via=Route.COMMAND)
    clock.tick()
    phones.take_one(cy)


@pytest.mark.parametrize("acknowledges", [False, True])
def test_the_next_approver_is_paged_as_soon_as_the_first_has_approved(
    ana, bob, urgent, phones, clock, acknowledges
):
    row = urgent(options=TWO)
    phones.take_one(ana)
    if acknowledges:
        ana.texts(f"{row.id} ack")
    assert "1 of 2" in ana.texts(f"{row.id} rotated")
    clock.advance(seconds=1)
    phones.take_one(bob)
    assert "pages on" in ana.texts(f"{row.id} ack")
    clock.advance(minutes=10)
    phones.take_one(bob)
    assert 'answered "rotated"' in bob.texts(f"{row.id} rotated")
    clock.advance(minutes=10)
    assert ana.reads(row).approved_by == ["ana", "bob"]


def test_a_row_says_so_when_the_rota_has_no_second_approver(ana, new_person, urgent, phones, clock):
    new_person("cy")
    row = urgent(options=TWO)
    phones.take_one(ana)
    ana.texts(f"{row.id} rotated")
    clock.advance(seconds=1)
    said = "Paged ana, and it needs another approval. Nobody on the rota can settle it."
    assert standing(row) == ("unanswered", said)


def test_a_new_rule_moves_the_page_on_at_once(ana, bob, agent, urgent, phones, clock):
    row = urgent()
    phones.take_one(ana)
    set_rule(agent=agent.model, approvers=["bob"], by=None, via=Route.COMMAND)
    clock.advance(seconds=1)
    phones.take_one(bob)
    assert "Only bob may answer" in ana.texts(f"{row.id} rotated")


def test_a_text_does_not_undo_an_edit_that_it_did_not_show(ana, bob, urgent, phones, clock):
    row = urgent(options=TWO, body="rotate --all", editable=True)
    phones.take_one(ana)
    bob.answers(row, "rotated", body="rotate --one")
    assert "Nothing was answered" in ana.texts(f"{row.id} rotated")
    assert ana.reads(row).approved_by == ["bob"]
    assert 'answered "deny"' in ana.texts(f"{row.id} deny")


@pytest.mark.parametrize("has_rota", [False, True])
def test_a_row_that_waits_for_its_approver_leaves_the_engine_idle(
    on_call, new_person, urgent, clock, has_rota, django_capture_on_commit_callbacks
):
    on_call("ana", rota=has_rota)
    new_person("cy")
    urgent(approvers=["cy"])
    clock.advance(minutes=1)
    with django_capture_on_commit_callbacks() as nudges:
        advance_paging(clock.now)
    assert nudges == []


@pytest.mark.parametrize("change", ["rule", "revision", "deactivation"])
def test_an_acknowledgement_ends_with_its_givers_right_to_answer(
    ana, bob, agent, admin, urgent, phones, clock, change
):
    row = urgent()
    phones.take_one(ana)
    ana.texts(f"{row.id} ack")
    if change == "rule":
        set_rule(agent=agent.model, approvers=["bob"], by=None, via=Route.COMMAND)
    elif change == "revision":
        assert agent.patch(f"/blockers/{row.id}", {"approvers": ["bob"]}).status_code == 200
    else:
        deactivate_person(person_id=ana.model.pk, by=admin.model, via=Route.WEB)
    clock.advance(seconds=1)
    phones.take_one(bob)


def test_a_new_approver_is_paged_for_a_row_that_nobody_answered(ana, on_call, agent, urgent, phones, clock):
    cy, row = on_call("cy", rota=False), urgent()
    for _ in range(2):
        phones.take_one(ana)
        clock.advance(minutes=10)
    set_rule(agent=agent.model, approvers=["ana"], by=None, via=Route.COMMAND)
    clock.advance(seconds=1)
    assert (standing(row)[0], phones.take()) == ("unanswered", [])
    set_rule(agent=agent.model, approvers=["ana", "cy"], by=None, via=Route.COMMAND)
    clock.advance(seconds=1)
    phones.take_one(cy)


def test_a_late_first_approval_pages_the_others_again(ana, bob, urgent, phones, clock):
    row = urgent(options=TWO)
    for _ in range(4):
        clock.advance(minutes=10)
    assert (standing(row)[0], len(phones.take())) == ("unanswered", 4)
    ana.texts(f"{row.id} rotated")
    clock.advance(seconds=1)
    phones.take_one(bob)
