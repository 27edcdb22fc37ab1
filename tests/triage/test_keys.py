"""Clearing the table in Chromium: by keyboard, by mouse, and with no JavaScript."""

from playwright.sync_api import expect

from tests.triage.support import SHIP_OR_HOLD, all_sent, line, press, stored, word


def three_rows(agent):
    return [
        agent.files(f"Release {number}", missing=f"Review {number}", **SHIP_OR_HOLD) for number in range(3)
    ]


def test_the_keyboard_alone_clears_the_table(agent, person, open_page):
    first, second, third = three_rows(agent)
    page = open_page(person)
    press(page, "?")
    expect(page.get_by_role("dialog")).to_contain_text("Open or close the evidence")
    press(page, "Escape", "j", "j", "k", "Enter")
    expect(line(page, first)).to_contain_text("Review 0")

    press(page, "1")
    expect(line(page, first)).to_contain_text("Not collected yet")
    expect(line(page, second)).to_be_focused()
    press(page, "u")
    expect(word(page, first, "ship")).to_be_visible()
    expect(line(page, first)).to_be_focused()

    press(page, "n")
    page.keyboard.type("just 1 sux")
    press(page, "Escape", "2")
    expect(line(page, first)).to_contain_text("Answered hold by ana")
    assert agent.reads(first).note == "just 1 sux"
    expect(line(page, first)).to_contain_text("Collected by the agent")
    expect(word(page, first, "Undo")).to_have_count(0)

    press(page, "s")
    expect(line(page, second)).to_have_count(0)
    expect(page).to_have_title("(1) Inbox · Blocker Inbox")
    press(page, "u")
    expect(line(page, second)).to_be_focused()

    press(page, "/")
    page.keyboard.type('"review 2"')
    press(page, "Enter")
    expect(line(page, third)).to_be_focused()
    expect(page.locator(".row")).to_have_count(1)
    assert "q=%22review+2%22" in page.url
    press(page, "n")
    page.keyboard.type("Ask legal")
    press(page, "Tab", "Enter")
    expect(line(page, third)).to_contain_text("Sent back by ana")


def test_a_held_key_and_a_double_click_answer_one_row_each(agent, person, open_page):
    first, second, third = three_rows(agent)
    page = open_page(person)
    press(page, "j")
    page.keyboard.down("1")
    expect(line(page, first)).to_contain_text("Answered ship")
    for _ in range(2):
        page.wait_for_timeout(300)
        page.keyboard.down("1")
    page.keyboard.up("1")

    place = line(page, third).bounding_box()
    word(page, second, "hold").click()
    expect(line(page, second)).to_contain_text("Answered hold")
    assert line(page, third).bounding_box() == place
    # Wherever the second half of a double click lands, it does nothing.
    for button in (word(page, second, "Undo"), word(page, third, "ship")):
        button.hover()
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
    all_sent(page)
    assert [stored(row).verdict for row in (first, second, third)] == ["ship", "hold", ""]


def test_a_group_takes_one_verdict_and_unlike_rows_go_back_together(agent, person, open_page):
    group = [
        agent.as_instance(f"w{n}").files("Allow the push", key="guard", **SHIP_OR_HOLD) for n in range(5)
    ]
    other = agent.files("Sign the form")
    page = open_page(person)
    press(page, "j", "x")
    expect(page.locator("#bulk")).to_contain_text("5 selected")
    press(page, "2")
    expect(page.locator("#toast")).to_contain_text("Answered 5 rows: hold.")
    assert [stored(row).verdict for row in group] == ["hold"] * 5

    press(page, "u")
    expect(page.locator(".row.open")).to_have_count(6)
    press(page, "x")
    line(page, other).get_by_role("checkbox").check()
    expect(page.locator("#bulk")).to_contain_text("Their options differ")
    page.get_by_label("Note for the selected rows").fill("Not this week")
    page.locator("#bulk").get_by_role("button", name="Send back").click()
    expect(page.locator("#toast")).to_contain_text("Sent 2 rows back.")
    expect(page.locator("#bulk")).to_be_hidden()
    assert stored(other).note == stored(group[0]).note == "Not this week"


def test_an_opened_row_changes_impact_and_warns_of_a_secret(agent, person, open_page):
    *_, last = three_rows(agent)
    page = open_page(person)
    line(page, last).get_by_text("Release 2").click()
    word(page, last, "Critical").click()
    expect(page.locator(".row").first).to_contain_text("Release 2")
    expect(word(page, last, "Critical")).to_have_attribute("aria-pressed", "true")
    word(page, last, "Mark urgent").click()
    word(page, last, "Acknowledge").click()
    expect(line(page, last)).to_contain_text("Acknowledged by ana")

    line(page, last).get_by_label("Note").fill("use DB_PASSWORD=hunter2hunter2")
    expect(line(page, last)).to_contain_text("looks like it holds a secret")
    word(page, last, "ship").click()
    expect(line(page, last)).to_contain_text("Answered ship")


def test_everything_works_without_javascript(agent, person, open_page):
    first, second, third = three_rows(agent)
    page = open_page(person, java_script_enabled=False)
    word(page, first, "ship").click()
    page.get_by_role("button", name="Undo").click()
    line(page, first).get_by_text("Release 0").click()
    page.get_by_label("Note").fill("Ask legal")
    page.get_by_role("button", name="Send back").click()
    expect(page.locator("#standing")).to_contain_text("Sent back by ana")

    page.goto("/")
    page.get_by_label("Impact").select_option("MEDIUM")
    page.get_by_role("button", name="Apply").click()
    for row in (second, third):
        line(page, row).get_by_role("checkbox").check()
    page.get_by_label("Verdict").fill("hold")
    page.get_by_role("button", name="Answer", exact=True).click()
    expect(page.get_by_text("Answered 2 rows: hold.")).to_be_visible()
    assert page.url.endswith("/?impact=MEDIUM")
