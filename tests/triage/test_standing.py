import csv
import io
import json

import pytest
from playwright.sync_api import expect

from inbox.models import StandingAnswer
from tests.support.visitors import Visitor, hidden, words
from tests.triage.support import PHONE, let_pass, line, press, stored, toast, word

ASKED = {"kind": "policy", "options": ["allow", "deny"]}


def form_of(visitor, row, **more):
    page = visitor.opens(f"/b/{row.id}")
    names = ("revision", "digest", "standing_on", "shown")
    return {name: hidden(page, name) for name in names} | {"verdict": "allow", "standing": "7d"} | more


def test_without_script_it_is_given_shown_everywhere_and_revoked(agent, ana, new_person):
    row = agent.files("Run <b>it</b>", body="make <i>test</i>", body_format="text", **ASKED)
    said = words(ana.sends(f"/b/{row.id}/answer", **form_of(ana, row, note="Harmless")))
    assert "The same answer stands for 7 days." in said
    assert "ana gave a standing answer: allow, for 7d" in said
    use = agent.as_instance("two").files(
        "Run <b>it</b>", body="make <i>test</i>", body_format="text", **ASKED
    )
    number, viewer = StandingAnswer.objects.get().pk, Visitor(new_person("vi", "viewer"))

    for part in ("Run <b>it</b>", "make <i>test</i>", "allow by ana, until", "Harmless", "1 use"):
        assert part in viewer.reads("/standing")
    assert "Revoke" not in viewer.reads("/standing")
    assert "1 standing answer in force" in ana.reads("/")
    assert "Answered allow by ana, with a standing answer" in ana.reads(f"/b/{use.id}")
    listed = ana.reads("/history", standing=number)
    assert (f"#{use.id} " in listed, f"#{row.id} " in listed) == (True, False)
    assert "by ana standing answer" in listed
    exported = csv.DictReader(io.StringIO(ana.downloads("/history.csv").decode()))
    assert [each["standing"] for each in exported] == ["true", "false"]
    assert [each["standing"] for each in json.loads(ana.downloads("/history.json"))["items"]] == [True, False]

    assert "None is in force" in words(ana.sends(f"/standing/{number}/revoke"))
    assert "had already ended" in words(ana.sends(f"/standing/{number}/revoke"))
    assert "has since ended: it was revoked" in ana.reads(f"/b/{use.id}")


@pytest.mark.parametrize(
    ("fields", "label"),
    [
        (ASKED, "Answer just this once"),
        ({}, "Answer decline just this once"),
        ({"options": ["done"]}, None),
        ({**ASKED, "urgent": True}, None),
        ({**ASKED, "kind": "refusal"}, None),
        ({**ASKED, "inputs": ["id"]}, None),
    ],
)
def test_it_is_offered_only_where_it_can_apply(agent, ana, fields, label):
    row = agent.files("Run it", **fields)
    for said in (ana.reads(f"/b/{row.id}"), ana.reads(f"/b/{row.id}/evidence")):
        assert label in said if label else "just this once" not in said


def test_the_choice_outlives_a_refusal_but_not_a_revision(agent, ana):
    row = agent.files("Run the tests", **ASKED)
    form = form_of(ana, row, note="Too slow")
    refused = ana.sends(f"/b/{row.id}/return", **form)
    assert "Only a word can stand" in words(refused)
    assert 'value="7d" selected' in refused.text

    revised = agent.edits(row, action="Drop the database")
    stale = ana.sends(f"/b/{row.id}/answer", **form)
    lagging = ana.sends(f"/b/{row.id}/answer", **form | {"revision": 2, "digest": revised.digest})

    assert (stale.status_code, lagging.status_code) == (409, 422)
    assert 'value="7d" selected' not in stale.text + lagging.text
    assert stored(row).is_open


def test_whoever_answers_otherwise_is_told_that_it_ends(agent, ana, new_person):
    first, second = (agent.files("Run it", key=key, **ASKED) for key in "ab")
    new_person("bo").answers(first, "allow", standing="1d")
    assert "Any other answer ends it" in ana.reads(f"/b/{second.id}")
    said = words(ana.sends(f"/b/{second.id}/answer", verdict="deny"))
    assert "That ended the standing answer of bo." in said


def test_by_keyboard_in_the_table_and_never_on_a_revised_question(agent, one_tab):
    row = agent.files("Run the tests", **ASKED)
    page = one_tab()
    choice = line(page, row).get_by_role("combobox")
    press(page, "j", "r")
    expect(choice).to_be_focused()
    press(page, "ArrowDown", "Escape")
    expect(choice).to_have_value("1d")

    agent.edits(row, action="Run all the tests")
    expect(choice).to_have_value("")
    let_pass(page, 2)
    press(page, "1")
    expect(toast(page)).to_contain_text("has changed since you read it")
    press(page, "r")
    expect(choice).to_be_focused()
    press(page, "ArrowDown", "ArrowDown", "Escape", "x")
    let_pass(page, 2)
    page.locator("#bulk").get_by_role("button", name="allow").click()
    expect(toast(page)).to_contain_text("given row by row")
    word(page, row, "allow").click()

    expect(toast(page)).to_contain_text("The same answer stands for 7 days")
    assert agent.as_instance("two").files("Run all the tests", **ASKED).standing


def test_on_a_phone_from_the_rows_page_to_revoking(agent, person, open_page):
    row = agent.files("Run a command", body="make test", editable=True, **ASKED)
    page = open_page(person, f"/b/{row.id}", **PHONE)
    page.get_by_role("combobox").select_option(label="and the same for a month")
    page.get_by_role("button", name="allow").tap()
    page.get_by_role("link", name="stands until").tap()
    page.get_by_role("button", name="Revoke").tap()
    expect(page.get_by_text("None is in force")).to_be_visible()
    assert StandingAnswer.objects.get().ending == "revoked"
