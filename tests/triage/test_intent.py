"""A key or a click acts only on what its person saw and meant, while a colleague works on the same rows."""

import pytest
from playwright.sync_api import expect

from tests.triage.support import SHIP_OR_HOLD, all_sent, let_pass, line, press, stored, toast, word

BAR_NOTE = "Note for the selected rows"


@pytest.fixture
def rows(transactional_db, agent):
    return [agent.files(f"Release {number}", **SHIP_OR_HOLD) for number in range(3)]


def answer(page, row, name="hold"):
    word(page, row, name).click()
    expect(line(page, row)).to_contain_text(f"Answered {name}")


def still_open(page, *rows):
    all_sent(page)
    return all(stored(row).is_open for row in rows)


@pytest.mark.parametrize("typed", ["", "please "])
def test_the_bars_note_keeps_the_focus_when_a_colleague_answers_its_rows(rows, two_tabs, typed):
    anas, bos = two_tabs()
    press(anas, "j", "x", "n")
    anas.keyboard.type(typed)
    answer(bos, rows[0])
    expect(toast(anas)).to_contain_text(f"#{rows[0].id} left the selection")
    anas.keyboard.type("keep j 1 replica")
    expect(anas.get_by_label(BAR_NOTE)).to_have_value(f"{typed}keep j 1 replica")
    expect(anas.locator("#bulk")).to_contain_text("This note is not sent")
    assert still_open(anas, *rows[1:])

    line(anas, rows[1]).get_by_role("checkbox").check()
    expect(toast(anas)).to_contain_text(f"note that you wrote for #{rows[0].id} was not sent")
    let_pass(anas, 2)
    press(anas, "1")
    expect(line(anas, rows[1])).to_contain_text("Answered ship")
    assert stored(rows[1]).note == ""


def test_a_rows_empty_note_keeps_the_focus_after_its_row_is_settled_and_out_of_view(agent, rows, two_tabs):
    anas, bos = two_tabs(viewport={"width": 1440, "height": 200})
    press(anas, "j", "n")
    anas.evaluate("scrollTo(0, document.body.scrollHeight)")
    answer(bos, rows[0])
    expect(anas).to_have_title("(2) Inbox · Blocker Inbox")
    anas.keyboard.type("j1")
    expect(line(anas, rows[0]).get_by_label("Note")).to_have_value("j1")
    expect(line(anas, rows[0]).get_by_text("this note was not sent")).to_be_visible()


def test_a_late_reply_leaves_the_focus_in_the_search(rows, one_tab):
    anas = one_tab()
    answer(anas, rows[0])
    held = []
    anas.route("**/undo*", lambda route: held.append(route))
    with anas.expect_request("**/undo*"):
        press(anas, "u", "/")
    expect(anas.get_by_label("Search")).to_be_focused()
    held[0].continue_()
    expect(word(anas, rows[0], "ship")).to_be_visible()
    expect(anas.get_by_label("Search")).to_be_focused()


def test_a_note_for_a_row_that_has_just_been_answered_does_not_run_as_shortcuts(rows, two_tabs):
    anas, bos = two_tabs()
    press(anas, "j")
    answer(bos, rows[0])
    expect(line(anas, rows[0])).to_contain_text("by bo")
    press(anas, "n")
    let_pass(anas, 5)
    anas.keyboard.type("just 1 replica")
    expect(toast(anas)).to_contain_text("Shortcuts are off")
    assert still_open(anas, *rows[1:])
    press(anas, "Escape", "j", "1")
    expect(line(anas, rows[1])).to_contain_text("Answered ship")


def test_words_typed_outside_any_field_answer_nothing(rows, one_tab):
    anas = one_tab()
    press(anas, "j")
    anas.keyboard.type("keep 1 replica")
    assert still_open(anas, *rows)
    let_pass(anas, 2)
    press(anas, "1")
    expect(line(anas, rows[0])).to_contain_text("Answered ship")


def test_enter_on_a_tick_answers_nothing(rows, one_tab):
    anas = one_tab()
    line(anas, rows[0]).get_by_role("checkbox").check()
    press(anas, "Enter")
    assert still_open(anas, *rows)


@pytest.mark.parametrize("change", ["arrives", "is revised", "is reopened"])
def test_a_number_does_not_land_on_a_row_of_half_a_second_ago(agent, rows, two_tabs, change):
    anas, bos = two_tabs()
    press(anas, "j", "j")
    row = rows[2]
    if change == "is revised":
        agent.edits(row, action="Release everything")
        expect(line(anas, row)).to_contain_text("everything")
    elif change == "is reopened":
        answer(bos, row)
        expect(line(anas, row)).to_contain_text("by bo")
        press(bos, "u")
    else:
        press(anas, "j")
        row = agent.files("Drop the table", **SHIP_OR_HOLD)
    expect(word(anas, row, "ship")).to_be_visible()
    let_pass(anas, 0.5)
    press(anas, "j", "1", "k", "j", "1")
    expect(toast(anas)).to_contain_text(f"#{row.id} had only just")
    assert still_open(anas, row)
    let_pass(anas, 1)
    press(anas, "k", "j", "1")
    expect(line(anas, row)).to_contain_text("Answered ship")


def test_a_number_for_a_selection_that_has_emptied_does_not_fall_on_the_focused_row(rows, two_tabs):
    anas, bos = two_tabs()
    press(anas, "j", "x", "j")
    answer(bos, rows[0])
    expect(line(anas, rows[0])).to_contain_text("by bo")
    let_pass(anas, 60)
    press(anas, "1")
    assert still_open(anas, rows[1])
    expect(toast(anas)).to_contain_text("no row is selected now")


def test_a_changed_row_that_leaves_the_selection_is_named(agent, rows, two_tabs):
    anas, bos = two_tabs()
    press(anas, "j", "x", "j", "x", "j", "x")
    agent.edits(rows[0], action="Release everything")
    expect(toast(anas)).to_contain_text(f"#{rows[0].id} left the selection: the question changed")
    let_pass(anas, 2)
    press(anas, "1")
    expect(toast(anas)).to_contain_text(f"Answered 2 rows: ship. #{rows[0].id} left the selection")
    expect(line(bos, rows[1])).to_contain_text("by ana")
    assert still_open(anas, rows[0])


def test_a_colleagues_answer_is_undone_only_on_purpose(rows, two_tabs):
    anas, bos = two_tabs()
    press(anas, "j")
    answer(bos, rows[0])
    expect(line(anas, rows[0])).to_contain_text("by bo")
    press(anas, "u")
    expect(toast(anas)).to_contain_text("that answer is bo’s")
    word(anas, rows[0], "Undo…").click()
    word(anas, rows[0], "Keep it").click()
    assert not still_open(anas, rows[0])
    word(anas, rows[0], "Undo…").click()
    word(anas, rows[0], "Take back their answer").click()
    expect(word(bos, rows[0], "ship")).to_be_visible()


def test_without_javascript_too_a_colleagues_answer_takes_two_steps_and_ones_own_note_comes_back(
    rows, person, bo, open_page
):
    bo.answers(rows[0], "hold")
    person.answers(rows[1], "hold", note="Ask legal")
    page = open_page(person, java_script_enabled=False)
    expect(page.get_by_text("Take back their answer")).to_be_hidden()
    page.get_by_role("button", name="Undo…").click()
    page.get_by_role("button", name="Take back their answer").click()
    expect(word(page, rows[0], "ship")).to_be_visible()
    page.goto("/")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_label("Note")).to_have_value("Ask legal")


def test_a_tap_does_not_meet_an_undo_that_has_just_moved(rows, person, two_tabs):
    person.answers(rows[0], "hold")
    anas, bos = two_tabs(has_touch=True)
    answer(bos, rows[1])
    expect(line(anas, rows[1])).to_contain_text("by bo")
    let_pass(anas, 20)
    expect(anas.locator(f"#recent-{rows[1].id}")).to_be_visible()
    person.answers(rows[2], "hold")
    expect(line(anas, rows[2])).to_contain_text("by ana")
    anas.locator(f"#recent-{rows[0].id}").get_by_role("button", name="Undo").tap()
    expect(toast(anas)).to_contain_text("had only just moved")
    assert not still_open(anas, rows[0])


def test_undo_returns_the_note_to_its_box_as_it_was_typed(rows, two_tabs):
    note = "Run:\n    make  check\n\tthen ship"
    anas, bos = two_tabs()
    line(bos, rows[0]).get_by_text("Release 0").click()
    line(anas, rows[0]).get_by_text("Release 0").click()
    line(anas, rows[0]).get_by_label("Note").fill(note)
    answer(anas, rows[0])
    expect(line(bos, rows[0]).locator(".prose")).to_contain_text("make")
    assert line(bos, rows[0]).locator(".prose").inner_text() == stored(rows[0]).note == note
    press(anas, "u")
    expect(line(anas, rows[0]).get_by_label("Note")).to_have_value(note)


def test_undoing_a_bulk_answer_returns_the_note_to_the_bar(rows, one_tab):
    anas = one_tab()
    press(anas, "j", "x", "j", "x")
    anas.get_by_label(BAR_NOTE).fill("Monday")
    anas.locator("#bulk").get_by_role("button", name="hold").click()
    expect(anas.locator("#bulk")).to_be_hidden()
    toast(anas).get_by_role("button", name="Undo").click()
    expect(anas.get_by_label(BAR_NOTE)).to_have_value("Monday")
    expect(anas.locator("#bulk")).to_contain_text("2 selected")


def test_a_rows_note_is_not_dropped_in_silence_by_a_bulk_answer(rows, two_tabs):
    anas, bos = two_tabs()
    press(anas, "j", "n")
    anas.keyboard.type("Only in Europe")
    press(anas, "Escape", "x", "j", "x", "1")
    expect(toast(anas)).to_contain_text(f"The note on #{rows[0].id} does not go with")
    assert still_open(anas, *rows)
    anas.locator("#bulk").get_by_role("button", name="ship").click()
    expect(line(bos, rows[0])).to_contain_text("Answered ship")


def test_the_bars_note_is_not_dropped_in_silence_by_a_rows_own_button(rows, one_tab):
    anas = one_tab()
    press(anas, "j", "x")
    anas.get_by_label(BAR_NOTE).fill("Only in Europe")
    word(anas, rows[0], "ship").click()
    expect(toast(anas)).to_contain_text("The note in the bar does not go with")
    assert still_open(anas, rows[0])


def test_a_note_that_was_backed_out_of_goes_to_no_later_row(rows, one_tab):
    anas = one_tab()
    press(anas, "j", "x", "n")
    anas.keyboard.type("For the first")
    press(anas, "Escape", "Escape")
    line(anas, rows[2]).get_by_role("checkbox").check()
    press(anas, "1")
    expect(line(anas, rows[2])).to_contain_text("Answered ship")
    assert stored(rows[2]).note == ""
