"""Edits, values, questions and erasing, in Chromium without JavaScript."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from inbox.triage.views import contexts
from tests.triage.support import AMOUNT, DRAFT, KEY_AND_AMOUNT, LETTER, PRICE_ID, signed_in, stored, word


@pytest.fixture
def page_of(person, open_page):
    return lambda row, who=person: open_page(who, f"/b/{row.id}", java_script_enabled=False)


def click(page, name):
    """A word holds still for a moment on a new page, and Playwright cannot wait for that without a script."""
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).press("Enter")


def edit(page, text):
    page.get_by_text("Edit the draft").click()
    page.get_by_label("Your version").fill(text)


def test_a_word_on_the_line_leads_to_the_field_where_enter_sends_nothing(agent, person, open_page):
    row = agent.files("Refund it?", urgent=True, **AMOUNT)
    page = open_page(person, java_script_enabled=False)
    word(page, row, "partial").click()
    amount = page.get_by_label("Amount in EUR")
    expect(amount).to_be_focused()
    amount.fill("1,250")
    amount.press("Enter")
    click(page, "partial")
    expect(amount).to_have_value("1,250")
    assert stored(row).page_state != "acked"
    click(page, "partial with 1.25")
    assert agent.reads(row)["values"] == {"amount": 1.25}


def test_an_edit_is_shown_before_it_is_sent_and_arrives_exactly(agent, page_of):
    row = agent.files("Send it?", **DRAFT | {"body": "\r\nHello\r\nBye  \r\n"})
    page = page_of(row)
    edit(page, "\nHello Ana\nBye  \n")
    click(page, "send")
    expect(page.locator(".difference ins")).to_contain_text("Ana")
    assert stored(row).is_open
    click(page, "send")
    assert agent.reads(row).edited_body == "\r\nHello Ana\r\nBye  \r\n"


def test_an_untouched_text_area_is_no_edit_even_after_a_revision(agent, page_of):
    row = agent.files("Send it?", **DRAFT | {"body": "\na\r\nb\rc\n\n"})
    page = page_of(row)
    agent.edits(row, body="\nx\r\ny\n")
    click(page, "send")
    expect(page.get_by_text("has changed since you read it")).to_be_visible()
    click(page, "send")
    assert (agent.reads(row).verdict, agent.reads(row).edited_body) == ("send", None)


def test_an_edit_of_a_revised_draft_is_kept_and_goes_only_when_ticked(agent, page_of):
    row = agent.files("Send it?", **DRAFT)
    page = page_of(row)
    edit(page, "Mine")
    agent.edits(row, body=LETTER + "New facts.")
    for _ in range(2):
        click(page, "send")
    expect(page.get_by_label("Your version")).to_have_value("Mine")
    assert stored(row).is_open
    page.get_by_label("Send mine in place of the new draft").check()
    click(page, "send")
    assert agent.reads(row).edited_body == "Mine"


def test_a_secret_is_in_no_refusal_and_no_session_while_the_rest_is_kept(agent, page_of):
    row = agent.files("Give me the key", **KEY_AND_AMOUNT)
    page = page_of(row)
    page.get_by_label("amount").fill("twelve")
    page.get_by_label("Note").fill("Which account?")
    for button in ("done", "Ask the agent"):
        page.get_by_label("API key").fill("swordfish")
        click(page, button)
        assert "swordfish" not in page.content()
        expect(page.get_by_label("amount")).to_have_value("twelve")
    expect(page.locator(".conversation li")).to_contain_text("Which account?")


def test_only_plain_values_wait_in_the_session_though_a_field_has_changed_its_type(agent, person):
    row = agent.files("Give me the key", **KEY_AND_AMOUNT)
    agent.edits(row, inputs=["key", "amount"])
    form = {"note": "Why?", "values.key": "swordfish", "values.amount": "12", "secret_names": "key"}
    signed_in(person).post(f"/b/{row.id}/ask", form)
    kept = str([session.get_decoded() for session in Session.objects.all()])
    assert "'amount': '12'" in kept
    assert "swordfish" not in kept


def test_a_value_that_looks_like_a_secret_goes_after_a_warning(agent, page_of):
    row = agent.files("Map the price", **PRICE_ID)
    page = page_of(row)
    page.get_by_label("Price id").fill("DB_PASSWORD=hunter2hunter2")
    click(page, "done")
    expect(page.get_by_text("ask the agent for a secret field")).to_be_visible()
    click(page, "done")
    assert stored(row).values == {"id": "DB_PASSWORD=hunter2hunter2"}


def test_undo_gives_the_edit_and_the_values_back_to_their_author_alone(agent, person, bo, page_of):
    row = agent.files("Refund it?", **DRAFT | AMOUNT)
    person.answers(row, "partial", values={"amount": 1.125}, body="Mine")
    page = page_of(row)
    click(page, "Undo")
    click(page, "partial")
    assert (stored(row).values, stored(row).edited_text) == ({"amount": 1.125}, "Mine")

    bos = page_of(row, bo)
    bos.get_by_role("button", name="Undo…").click()
    click(bos, "Take back their answer")
    expect(bos.get_by_label("Amount in EUR")).to_have_value("")
    expect(bos.get_by_label("Your version")).to_have_value(LETTER)


def test_an_admin_erases_each_typed_part_after_a_confirmation(agent, person, admin, page_of):
    row = agent.files("Send it?", **DRAFT, **PRICE_ID)
    person.post(f"/blockers/{row.id}/messages", {"text": "oops-message"}).raise_for_status()
    person.answers(row, "send", note="oops-note", values={"id": "oops-value"}, body="oopsedit")
    event = stored(row).events.latest("pk")
    note = {"event": event.pk, "part": "note"}
    assert signed_in(person).post(f"/b/{row.id}/erase", note).status_code == 403
    expect(page_of(row).get_by_role("button", name="Erase")).to_have_count(0)

    page = page_of(row, admin)
    for part in ("message", "note", "value of id", "edit"):
        assert "oops" in page.content()
        page.get_by_role("button", name=f"Erase the {part}…").click()
        click(page, "Erase for good")
        expect(page.locator("#timeline")).to_contain_text(f"erased: ana's {part}")
    assert "oops" not in page.content()
    expect(page.locator("#asked")).to_contain_text("reopened A part of its answer was erased")
    again = signed_in(admin).post(f"/b/{row.id}/erase", note, follow=True)
    assert "erased already" in again.text


@pytest.mark.parametrize("page", ["/b/{}", "/b/{}/evidence"])
def test_a_page_shows_the_question_that_it_is_stamped_with(agent, person, client, monkeypatch, page):
    row, read_lines = agent.files("Send the reply", body="The first draft"), contexts.as_lines

    def after_a_revision(*ids, **how):
        agent.edits(row, body="The second draft")
        return read_lines(*ids, **how)

    monkeypatch.setattr(contexts, "as_lines", after_a_revision)
    client.force_login(person.model)
    shown = client.get(page.format(row.id))
    assert shown.context["row"].revision == shown.context["line"].row.revision == 2
    assert "The second draft" in shown.text
