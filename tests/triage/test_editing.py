"""Reading and editing a body in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.triage.support import (
    DRAFT,
    LETTER,
    PHONE,
    all_sent,
    hold_time,
    let_pass,
    line,
    picture,
    press,
    stored,
    toast,
    word,
)

everywhere = pytest.mark.parametrize("place", ["panel", "page"])


@pytest.fixture
def opened(one_tab):
    def open_(row, place):
        page = one_tab(f"/b/{row.id}" if place == "page" else "/")
        if place == "panel":
            press(page, "j", "Enter")
        expect(page.locator(".carried .body")).to_be_visible()
        return page

    return open_


def edit(page, text):
    page.get_by_text("Edit the draft").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(text)


def choose(page, name):
    let_pass(page, 2)
    page.get_by_role("button", name=name, exact=True).click()


def test_a_number_opens_a_long_body_and_approves_it_only_after_a_pause(agent, one_tab):
    row = agent.files("Send the reply", **DRAFT)
    page = one_tab()
    press(page, "j", "1")
    expect(page.locator(".body-text")).to_be_focused()
    for _ in range(5):
        let_pass(page, 0.3)
        press(page, "j", "1")  # With one row, j only resets the guard against a bouncing key.
    expect(toast(page)).to_contain_text("only just opened")
    assert stored(row).is_open
    let_pass(page, 1)
    press(page, "j", "1")
    expect(line(page, row)).to_contain_text("Answered send")


def test_a_double_tap_opens_a_picture_which_must_load_before_it_is_approved(agent, one_tab):
    row = agent.files("Is this the right page?", attachments=[picture(agent)])
    page = one_tab(**PHONE)
    page.route(f"**/b/{row.id}/*/*", lambda route: route.abort(), times=1)
    with page.expect_event("requestfailed"):
        word(page, row, "done").dblclick()
    choose(page, "done")
    expect(toast(page)).to_contain_text("has not loaded yet")
    expect(page.locator(".carried img")).to_have_js_property("naturalWidth", 640)
    assert stored(row).is_open
    choose(page, "done")
    expect(line(page, row)).to_contain_text("Answered done")


def test_short_bodies_take_one_word_alone_or_together(agent, one_tab):
    rows = [agent.files(f"Run {n}?", body=f"make {n}", options=["run", "deny"]) for n in range(3)]
    page = one_tab()
    word(page, rows[0], "run").click()
    press(page, "j", "x", "j", "x", "1")
    expect(toast(page)).to_contain_text("Answered 2 rows")
    assert [stored(row).verdict for row in rows] == ["run"] * 3


def test_the_bar_opens_long_bodies_before_it_approves_them(agent, one_tab):
    rows = [agent.files(f"Send reply {n}", **DRAFT) for n in range(2)]
    page = one_tab()
    press(page, "j", "x", "j", "x", "1")
    expect(page.locator(".carried .body")).to_have_count(2)
    for row in rows:
        line(page, row).locator(".body").evaluate(
            "body => new Promise((done) => (body.scrollIntoView(), requestAnimationFrame(done)))"
        )
    let_pass(page, 2)
    page.locator("#bulk").get_by_role("button", name="send", exact=True).first.click()
    expect(toast(page)).to_contain_text("Answered 2 rows")
    assert [stored(row).verdict for row in rows] == ["send"] * 2


@everywhere
def test_an_edit_outlives_updates_and_a_reload_and_arrives_exactly(agent, opened, place):
    row = agent.files("Send the reply", **DRAFT | {"body": LETTER.replace("\n", "\r\n")})
    page = opened(row, place)
    edit(page, "\nHello Ana,\n")
    agent.checks(row, passed=False, output="a new attempt")
    expect(page.locator(".output", has_text="a new attempt")).to_be_visible()
    page.keyboard.type("1 2  ")
    page.reload()
    hold_time(page)
    expect(page.locator(".difference")).to_contain_text("Hello Ana")
    choose(page, "send")
    expect(page.get_by_text("with an edit")).to_be_visible()
    assert agent.reads(row).edited_body == "\r\nHello Ana,\r\n1 2  "
    assert "Hello" not in page.evaluate("JSON.stringify(sessionStorage)")


@everywhere
def test_a_discarded_edit_is_no_edit(agent, opened, place):
    row = agent.files("Send the reply", **DRAFT)
    page = opened(row, place)
    edit(page, "Mine")
    page.get_by_role("button", name="Discard the edit").click()
    expect(page.locator(".carried .body")).to_be_visible()
    page.get_by_text("Edit the draft").click()
    expect(page.get_by_label("Your version")).to_have_value(LETTER)
    choose(page, "send")
    expect(page.get_by_text("Answered send by")).to_be_visible()
    assert stored(row).edited_text is None


@everywhere
def test_an_edit_of_a_draft_that_was_then_revised_goes_only_when_ticked(agent, opened, place):
    row = agent.files("Send the reply", **DRAFT)
    page = opened(row, place)
    edit(page, "Mine")
    agent.edits(row, body=LETTER + "\nNew facts.")
    expect(page.locator(".carried .rendered")).to_contain_text("New facts")
    expect(page.locator(".carried .rendered")).to_be_visible()
    expect(page.get_by_label("Your version")).to_be_focused()
    choose(page, "send")
    expect(toast(page)).to_contain_text("has changed since you read it")
    choose(page, "send")
    expect(page.locator(".editor .problem")).to_contain_text("revised the draft")
    page.get_by_label("Send mine in place of the new draft").check()
    choose(page, "send")
    expect(page.get_by_text("with an edit")).to_be_visible()
    assert stored(row).edited_text == "Mine"


@everywhere
def test_an_edit_stays_when_the_row_stops_taking_one(agent, bo, opened, place):
    row = agent.files("Send the reply", **DRAFT)
    page = opened(row, place)
    edit(page, "Mine")
    bo.answers(agent.edits(row, editable=False), "deny")
    expect(page.get_by_text("Answered deny by")).to_be_visible()
    expect(page.get_by_text("This row takes no edit now")).to_be_visible()
    expect(page.get_by_label("Your version")).to_have_value("Mine")


@everywhere
def test_bad_json_is_refused_and_kept(agent, opened, place):
    row = agent.files("Call the tool", **DRAFT | {"body": '{"to": "a"}', "body_format": "json"})
    page = opened(row, place)
    edit(page, '{"to": b}')
    choose(page, "send")
    expect(page.locator(".editor .problem")).to_contain_text("Your version must be JSON")
    expect(page.get_by_label("Your version")).to_have_value('{"to": b}')


def test_a_pending_edit_is_not_dropped_by_the_line_the_bar_or_a_no(agent, one_tab):
    row = agent.files("Post it?", **DRAFT | {"body": "Short"})
    page = one_tab()
    press(page, "j", "e")
    expect(page.get_by_label("Your version")).to_be_focused()
    page.keyboard.type("Very ")
    press(page, "Escape", "Escape", "x", "1")
    expect(toast(page)).to_contain_text("cannot go with an answer to the selection")
    press(page, "x")
    choose(page, "deny")
    expect(toast(page)).to_contain_text("goes only with an approval")
    word(page, row, "send").press("Enter")
    expect(page.locator(".difference")).to_contain_text("Very")
    all_sent(page)
    assert stored(row).is_open

    let_pass(page, 2)
    word(page, row, "send").press("Enter")
    expect(line(page, row)).to_contain_text("with an edit")
    press(page, "u")
    expect(page.get_by_label("Your version")).to_have_value("Very Short")
    page.goto(f"/b/{row.id}")
    expect(page.locator("#timeline ins")).to_contain_text("Very")


def test_a_masked_body_says_so_and_a_note_offers_only_what_can_be_done(agent, opened):
    masked = agent.files("Send it", **DRAFT | {"body": "Use ghp_" + "a1B2" * 9})
    page = opened(masked, "page")
    expect(page.get_by_text("was masked, so it cannot be edited")).to_be_visible()
    page.get_by_label("Note").fill("Only if Bo agrees")
    expect(page.get_by_text("A note is no condition")).to_be_visible()
    expect(page.get_by_role("button", name="change the draft")).to_have_count(0)

    page = opened(agent.files("Send the reply", **DRAFT), "page")
    page.get_by_label("Note").fill("Say 100")
    page.get_by_role("button", name="change the draft").click()
    expect(page.get_by_label("Your version")).to_be_focused()


@pytest.mark.parametrize(("filing", "is_said"), [({"options": ["ship", "hold"]}, True), ({}, False)])
def test_only_a_typed_note_on_an_approval_is_said_to_be_no_condition(agent, one_tab, filing, is_said):
    agent.files("Ship it", **filing)
    page = one_tab()
    press(page, "j", "n")
    remark = page.get_by_text("A note is no condition")
    expect(remark).to_be_hidden()
    page.keyboard.type("Only on Monday")
    expect(remark).to_be_visible(visible=is_said)


@pytest.mark.parametrize(("ending", "stays"), [("", False), ("\u200b", True)])
def test_the_editor_replaces_the_draft_unless_that_has_hidden_characters(agent, opened, ending, stays):
    page = opened(agent.files("Send the reply", **DRAFT | {"body": LETTER + ending}), "panel")
    edit(page, "Mine")
    expect(page.get_by_text("edit not sent")).to_be_visible()
    expect(page.locator(".carried .body")).to_be_visible(visible=stays)
    expect(page.locator(".editor .notice:visible")).to_have_count(0)


def test_the_largest_draft_is_edited_and_arrives_exactly(agent, opened):
    body = "".join(f"Zeile {n}: Grüße, {'ä' * 38}\n" for n in range(2_000))
    row = agent.files("Send the reply", **DRAFT | {"body": body})
    page = opened(row, "panel")
    press(page, "e")
    expect(page.get_by_label("Your version")).to_be_focused()
    page.keyboard.insert_text("Hallo\n")
    expect(page.locator(".difference ins").first).to_have_text("Hallo")
    choose(page, "send")
    expect(line(page, row)).to_contain_text("with an edit")
    assert agent.reads(row).edited_body == f"Hallo\n{body}"


def test_a_note_that_an_admin_erases_leaves_the_pages_that_are_open(agent, person, admin, open_page):
    row = agent.files("Sign the form")
    roots, anas = open_page(admin, f"/b/{row.id}"), open_page(person)
    press(anas, "j", "Enter")
    person.answers(row, "done", note="oops-note")
    roots.get_by_role("button", name="Erase the note…").click()
    expect(anas.locator("main")).to_contain_text("oops-note")
    roots.get_by_role("button", name="Erase for good").click()
    expect(roots.locator("#timeline")).to_contain_text("erased: ana's note")
    for page in (roots, anas):
        expect(page.locator("main")).not_to_contain_text("oops-note")


@pytest.mark.parametrize("how", ["tap", "key"])
def test_an_answer_from_a_tall_panel_leaves_the_reader_at_its_row(agent, one_tab, how):
    row = agent.files("Send the reply", **DRAFT | {"body": LETTER * 4})
    following, *_ = [agent.files(f"Sign form {letter}") for letter in "ABCDEFGHIJ"]
    page = one_tab(**PHONE)
    press(page, "j", "e")
    expect(page.get_by_label("Your version")).to_be_focused()
    page.keyboard.type("Oh. ")
    expect(page.locator(".difference")).to_contain_text("Oh.")
    let_pass(page, 2)
    if how == "tap":
        word(page, row, "send").tap()
    else:
        press(page, "Escape", "1")
    expect(line(page, row).get_by_text("with an edit")).to_be_in_viewport()
    expect(line(page, following)).to_be_in_viewport()


def test_a_selection_approves_no_body_that_was_never_on_the_screen(agent, one_tab):
    rows = [agent.files(f"Write to {name}", **DRAFT | {"body": LETTER * 9}) for name in ("Al", "Cy")]
    page = one_tab()
    press(page, "j", "x", "j", "x", "1")
    expect(page.locator(".carried .body")).to_have_count(2)
    send = page.locator("#bulk").get_by_role("button", name="send", exact=True).first
    let_pass(page, 2)
    send.press("Enter")
    expect(toast(page)).to_contain_text(f"you have not seen #{rows[1].id} yet")
    expect(line(page, rows[1]).locator(".body")).to_be_in_viewport()
    assert all(stored(row).is_open for row in rows)
    let_pass(page, 2)
    send.press("Enter")
    expect(toast(page)).to_contain_text("Answered 2 rows")


@everywhere
def test_an_editor_says_when_someone_else_has_answered_without_an_edit(agent, bo, opened, place):
    row = agent.files("Send the reply", **DRAFT)
    page = opened(row, place)
    edit(page, "Mine")
    bo.answers(row, "deny")
    expect(page.get_by_text("Your edit was not sent")).to_be_visible()
    expect(page.get_by_label("Your version")).to_have_value("Mine")
