"""Fields and questions back to the agent, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.triage.support import (
    AMOUNT,
    KEY_AND_AMOUNT,
    PHONE,
    PRICE_ID,
    all_sent,
    let_pass,
    line,
    press,
    stored,
    word,
)

PEM = "-----BEGIN PRIVATE KEY-----\nswordfish\n-----END PRIVATE KEY-----"

everywhere = pytest.mark.parametrize("place", ["panel", "page"])


@pytest.fixture
def opened(one_tab):
    def open_(row, place, **options):
        page = one_tab(f"/b/{row.id}" if place == "page" else "/", **options)
        if place == "panel":
            press(page, "j", "Enter")
            expect(page.locator(".opened .evidence")).to_be_attached()
        return page

    return open_


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_the_keyboard_alone_gives_a_value_and_a_held_key_types_nothing(agent, one_tab):
    row, other = agent.files("Map the price", **PRICE_ID), agent.files("Sign the form")
    page = one_tab()
    press(page, "j")
    for _ in range(3):
        page.keyboard.down("1")
    page.keyboard.up("1")
    page.keyboard.type("0012")
    expect(page.locator(".words .options")).to_be_visible()
    press(page, "Enter")
    expect(line(page, row)).to_contain_text("Answered done")
    expect(line(page, other)).to_be_focused()
    assert stored(row).values == {"id": "0012"}
    press(page, "u")
    expect(page.get_by_label("Price id")).to_have_value("0012")


@everywhere
def test_enter_sends_no_word_that_was_not_chosen(agent, opened, place):
    row = agent.files("Refund it?", **AMOUNT)
    page = opened(row, place)
    page.get_by_label("Amount in EUR").fill("12,5")
    for _ in range(3):
        page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    expect(button(page, "partial")).to_be_focused()
    if place == "panel":
        all_sent(page)
    assert stored(row).is_open
    press(page, "Enter")
    expect(page.get_by_text("Answered partial by")).to_be_visible()
    assert stored(row).values == {"amount": 12.5}


def test_a_word_that_needs_no_value_answers_from_the_line(agent, one_tab):
    row = agent.files("Refund it?", **AMOUNT)
    page = one_tab()
    word(page, row, "full").click()
    expect(line(page, row)).to_contain_text("Answered full")


@everywhere
def test_on_a_phone_a_negative_ambiguous_number_and_a_pasted_key_arrive(agent, opened, place):
    row = agent.files("Give me the key", **KEY_AND_AMOUNT)
    page = opened(row, place, **PHONE)
    button(page, "done").tap()
    expect(page.get_by_label("API key")).to_be_focused()
    page.keyboard.insert_text(PEM)
    expect(page.get_by_label("amount")).to_have_attribute("inputmode", "decimal")
    page.get_by_label("amount").fill("1,250")
    button(page, "Change the sign").tap()
    let_pass(page, 1)
    button(page, "done").press("Enter")
    expect(button(page, "done with -1.25")).to_be_visible()
    assert "swordfish" not in page.content() + page.evaluate("JSON.stringify([sessionStorage, localStorage])")
    let_pass(page, 1)
    button(page, "done with -1250").tap()
    expect(page.get_by_text("Answered done by")).to_be_visible()
    assert agent.reads(row)["values"] == {"key": None, "amount": -1250}
    assert agent.get(f"/blockers/{row.id}/secrets/key").json() == {"value": PEM}
    assert not page.evaluate("[...document.querySelectorAll('textarea')].some((field) => field.value)")


@everywhere
def test_values_outlive_a_revision_and_a_reload_but_a_secret_never_turns_plain(agent, opened, place):
    row = agent.files("Give me the key", **KEY_AND_AMOUNT)
    page = opened(row, place)
    page.get_by_label("API key").fill("swordfish")
    page.get_by_label("amount").fill("1")
    agent.edits(row, inputs=["key", {"name": "amount", "label": "Amount in cents", "type": "number"}])
    expect(page.get_by_label("Amount in cents")).to_be_focused()
    page.keyboard.type("2")
    expect(page.get_by_label("key", exact=True)).to_have_value("")
    page.reload()
    expect(page.get_by_label("Amount in cents")).to_have_value("12")


@everywhere
def test_a_text_value_that_looks_like_a_secret_draws_the_warning(agent, opened, place):
    row = agent.files("Map the price", **PRICE_ID)
    page = opened(row, place)
    page.get_by_label("Price id").fill("DB_PASSWORD=hunter2hunter2")
    expect(page.get_by_text("ask the agent for a secret field")).to_be_visible()
    button(page, "done").click()
    expect(page.get_by_text("Answered done by")).to_be_visible()


@everywhere
def test_a_question_keeps_the_row_open_and_its_reply_comes_live(agent, bo, opened, open_page, place):
    row = agent.files("Refund it?", **AMOUNT)
    page, bos = opened(row, place, **PHONE), open_page(bo)
    page.get_by_label("Amount in EUR").fill("20")
    page.get_by_label("Note", exact=True).fill("Which customer?")
    button(page, "Ask the agent").tap()
    expect(page.get_by_text("Waiting for the agent’s reply")).to_be_visible()
    expect(line(bos, row)).to_contain_text("waiting for a reply")
    expect(page.get_by_label("Note", exact=True)).to_have_value("")
    assert (agent.reads(row).status, agent.reads(row).guidance) == ("open", "reply")

    for text in ("Customer 88", "In Lyon"):
        agent.post(f"/blockers/{row.id}/messages", {"text": text}).raise_for_status()
        expect(page.locator(".conversation li").last).to_contain_text(text)
    expect(line(bos, row)).to_contain_text("agent replied In Lyon")
    expect(page.get_by_label("Amount in EUR")).to_have_value("20")


def test_an_address_in_an_action_opens_from_the_line_and_stays_short(agent, one_tab, site):
    row = agent.files(f"Open {site}/healthz?state={'x' * 600} and agree")
    page = one_tab(**PHONE)
    assert line(page, row).locator(".action").bounding_box()["height"] < 100
    with page.context.expect_page() as tab:
        line(page, row).locator(".action a").tap()
    tab.value.wait_for_url("**/healthz?state=x*")
    expect(page.locator(".opened")).to_have_count(0)


def test_a_field_says_what_is_missing_so_no_remark_stands_above_it(agent, one_tab):
    row = agent.files("Map the price", **PRICE_ID)
    page = one_tab()
    word(page, row, "done").click()
    expect(page.locator(".words .options")).to_be_visible()
    expect(page.get_by_text("Press Enter to answer “done”.")).to_be_visible()
    expect(page.get_by_text("The agent did not say")).to_have_count(0)
