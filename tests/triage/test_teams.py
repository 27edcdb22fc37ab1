"""The pages for assignees, approvers and approvals."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from inbox.management.base import InboxCommand
from inbox.models import Agent, ApprovalRule, Person
from tests.support.visitors import Visitor, hidden, words
from tests.triage.support import (
    KEY_AND_AMOUNT,
    all_sent,
    let_pass,
    line,
    listed,
    press,
    stored,
    toast,
    word,
)

TWO = {"options": [{"word": "go", "approvals": 2}, "later", "deny"]}
TWO_ON_A_DRAFT = TWO | {"body": "Pay 120", "body_format": "text", "editable": True}


def answers(visitor, row, **fields):
    page = visitor.opens(f"/b/{row.id}")
    form = {name: hidden(page, name) for name in ("revision", "digest", "shown")}
    return visitor.sends(f"/b/{row.id}/answer", **form, **fields)


def test_one_person_sees_none_of_it_but_a_row_that_cannot_be_approved(agent, admin, root, bo):
    mine = agent.files("Sign it", assignee=admin.name)
    stuck = agent.files("Migrate", **TWO)
    root.sends("/settings/people", do="deactivate", person=bo.model.pk)

    for path in ("/", f"/b/{mine.id}", "/settings", f"/settings/agents/{agent.model.pk}"):
        page = root.opens(path).text
        for part in (
            'id="mine"',
            "for you",
            "Hand over",
            'name="assignee"',
            ">Away<",
            ">Approvers<",
            "Owner",
        ):
            assert part not in page, (path, part)
    assert f"1 row cannot be approved: #{stuck.id}" in root.reads("/")
    assert "cannot be approved It needs 2 approvals" in root.reads("/")


def test_rows_are_handed_over_and_filtered_without_script(agent, ana, bo, clock):
    first, second, third = (agent.files(f"Sign {name}") for name in ("this", "that", "the rest"))
    bos = Visitor(bo)
    assert "Choose whom" in words(ana.sends(f"/b/{first.id}/assign", note="Kept"))
    said = words(ana.sends(f"/b/{first.id}/assign", assignee="bo", note="<b>Yours</b>: thanks"))
    assert "ana handed it over to bo: <b>Yours</b>: thanks" in said
    assert "to bo." in words(ana.sends("/rows/assign", rows=[f"{second.id}:1"], assignee="bo"))

    assert "ana handed it over: <b>Yours</b>: thanks" in bos.reads("/")
    assert "2 mine" in bos.reads("/")
    assert listed(ana.client, assignee="bo") == [first.id, second.id]
    assert listed(ana.client, assignee="*") == [third.id]

    Person.objects.filter(username="bo").update(time_zone="Asia/Tokyo")
    back = (clock.now + timedelta(days=3)).date()
    assert ana.sends("/settings/away", do="away", person=bo.model.pk, until=back).status_code == 403
    for wrong in ("soon", "0001-01-01", "9999-12-31"):
        assert bos.sends("/settings/away", do="away", person=bo.model.pk, until=wrong).status_code == 422
    bos.sends("/settings/away", do="away", person=bo.model.pk, until=back)
    assert Person.objects.get(username="bo").away_until == datetime.combine(
        back, time(), ZoneInfo("Asia/Tokyo")
    )
    assert "for bo" not in ana.reads("/")
    assert len(listed(ana.client, assignee="*")) == 3
    bos.sends("/settings/away", do="back", person=bo.model.pk)
    assert "for bo" in ana.reads("/")


def test_an_admin_sets_owners_and_rules_and_others_lose_their_controls(agent, root, ana, bo):
    root.sends(f"/settings/agents/{agent.model.pk}", do="owner", owner=bo.model.pk)
    assert Agent.objects.get().owner == bo.model
    row = agent.files("Pay", kind="policy", urgent=True)
    rule = {"do": "set", "scope": f"agent:{agent.name}", "kinds": ["policy"], "approvers": ["bo"]}
    assert "only bo may give one" in words(root.sends("/settings/approvers", **rule, approvals=2))
    assert "policy 1 approval from bo" in words(root.sends("/settings/approvers", **rule, approvals=1))

    assert "only bo may answer" in ana.reads("/")
    for path in ("/", f"/b/{row.id}", f"/b/{row.id}/evidence"):
        for control in ('<button class="word"', "/ack", 'name="standing"'):
            assert control not in ana.opens(path).text
    bo.answers(row, "decline")
    assert "Undo…" not in ana.opens("/").text
    assert "no rules" in words(
        root.sends("/settings/approvers", do="remove", rule=ApprovalRule.objects.get().pk)
    )


def test_the_command_adds_an_agent_with_its_owner_or_not_at_all(bo, monkeypatch):
    monkeypatch.setattr(InboxCommand, "use_database", lambda self: None)
    with pytest.raises(CommandError, match="no person named"):
        call_command("agent", "add", "etl", "--owner", "nobody")
    call_command("agent", "add", "etl", "--owner", "Bo")
    assert Agent.objects.get().owner == bo.model


def test_an_approval_is_replaced_or_joined_only_as_it_was_seen(agent, person, ana, bo):
    row, bos = agent.files("Refund", **TWO_ON_A_DRAFT), Visitor(bo)
    person.answers(row, "go", body="Pay 100")
    page = bos.opens(f"/b/{row.id}")
    assert "would start the count again" in words(answers(bos, row, verdict="go"))
    assert "would settle the row without" in words(answers(bos, row, verdict="later"))

    person.answers(row, "go", body="Pay 900")
    assert answers(bos, row, joins=hidden(page, "joins")).status_code == 409
    assert answers(bos, row, verdict="go", restarts=hidden(page, "restarts")).status_code == 409
    assert [each.person.name for each in stored(row).approvals.all()] == ["ana"]

    said = words(answers(bos, row, verdict="go", restarts=hidden(bos.opens(f"/b/{row.id}"), "restarts")))
    assert "1 of 2 bo approved go. Needs ana" in said
    assert "voided the approval of ana" in said
    assert "Answered go by bo and ana" in words(answers(ana, row, verdict="go"))


def test_the_same_values_are_approved_in_one_step_but_for_secrets(agent, person, bo):
    row, bos = agent.files("Set it up", **TWO, **KEY_AND_AMOUNT), Visitor(bo)
    person.answers(row, "go", values={"key": "swordfish", "amount": 1.125})
    page = bos.opens(f"/b/{row.id}")
    assert "swordfish" not in page.text
    joins = hidden(page, "joins")
    assert answers(bos, row, joins=joins).status_code == 422
    assert "differs from what ana" in words(answers(bos, row, joins=joins, **{"values.key": "sword"}))
    answers(bos, row, joins=joins, **{"values.key": "swordfish", "values.amount": ""})
    assert (stored(row).verdict, stored(row).values["amount"]) == ("go", 1.125)


def test_a_selection_says_which_rows_still_wait_and_is_taken_back(agent, ana, bo):
    first, second = agent.files("Migrate EU", **TWO), agent.files("Migrate US", **TWO)
    bo.answers(first, "go")
    rows = [f"{first.id}:1", f"{second.id}:1"]
    said = words(ana.sends("/rows/answer", rows=rows, verdict="go"))
    assert f"Answered #{first.id}: go. Approved #{second.id}: go. That is 1 of 2" in said
    ana.sends("/rows/undo", rows=rows)
    assert [(stored(row).is_open, stored(row).proposal) for row in (first, second)] == [(True, None)] * 2


def test_a_teams_rows_add_no_queries(agent, root, ana, bo):
    def queries_with(numbers):
        for number in numbers:
            row = agent.files(f"Migrate {number}", key=f"key-{number}", approvers=["ana", "bo"], **TWO)
            bo.answers(row, "go")
            ana.sends(f"/b/{row.id}/assign", assignee="ana", note="Yours")
        with CaptureQueriesContext(connection) as made:
            assert root.reads("/").count("1 of 2") == numbers.stop
        return len(made)

    assert queries_with(range(2)) >= queries_with(range(2, 6))


def test_a_hand_over_reaches_mine(agent, two_tabs):
    first, second, third = (agent.files(f"Sign {name}") for name in ("this", "that", "the rest"))
    anas, bos = two_tabs()
    press(anas, "j", "n")
    anas.keyboard.type("You know them")
    press(anas, "Escape", "h", "b", "Tab", "Enter")
    expect(toast(anas)).to_contain_text(f"Handed #{first.id} over to bo.")
    expect(line(bos, first)).to_contain_text("ana handed it over: You know them")
    press(anas, "j", "x", "h", "b", "Tab", "Enter")
    expect(line(anas, second)).to_contain_text("for bo")
    expect(anas.locator("#bulk")).to_be_hidden()

    press(bos, "i")
    expect(bos.locator("#rows .row")).to_have_count(2)
    bos.locator("#mine").click()
    expect(line(bos, third)).to_be_visible()


def test_two_people_approve_one_edit(agent, bo, two_tabs):
    plain, row = agent.files("Migrate", **TWO), agent.files("Refund", **TWO_ON_A_DRAFT)
    anas, bos = two_tabs()
    expect(line(anas, plain)).to_contain_text("go: needs 2 approvals")
    press(anas, "j", "1")
    expect(toast(anas)).to_contain_text(f"Approved #{plain.id}: go. That is 1 of 2")
    expect(line(bos, plain)).to_contain_text("ana approved go. Needs bo.")
    press(anas, "u")
    expect(line(anas, plain)).not_to_contain_text("1 of 2")

    press(anas, "j", "e")
    expect(anas.get_by_label("Your version")).to_be_focused()
    anas.get_by_label("Your version").fill("Pay 100")
    line(anas, row).get_by_label("Note").fill("Less the fee")
    let_pass(anas, 2)
    word(anas, row, "go").click()
    all_sent(anas)
    expect(line(bos, row)).to_contain_text("with an edit")
    word(bos, row, "go").hover()
    word(bos, row, "go").click()
    expect(toast(bos)).to_contain_text("would start the count again")
    expect(bos.locator(".proposal")).to_contain_text("Less the fee")
    expect(bos.locator(".proposal ins")).to_have_text("100")
    word(bos, row, "Approve the same").click()
    expect(line(anas, row)).to_contain_text("Answered go by ana and bo, with an edit")
    assert agent.reads(row).note == "ana: Less the fee"
    assert stored(row).edited_text == "Pay 100"


def test_an_approval_that_changes_under_its_reader_stops_them_once(agent, bo, one_tab):
    row = agent.files("Refund", **TWO_ON_A_DRAFT)
    bo.answers(row, "go", body="Pay 100")
    anas = one_tab(f"/b/{row.id}")
    bo.answers(row, "go", body="Pay 900")
    expect(anas.locator(".proposal ins")).to_have_text("900")
    let_pass(anas, 2)
    anas.locator(".join").press("Enter")
    expect(toast(anas)).to_contain_text("has changed since you read it")
    let_pass(anas, 2)
    anas.locator(".join").press("Enter")
    expect(anas.locator("#standing")).to_contain_text("Answered go by bo and ana")
