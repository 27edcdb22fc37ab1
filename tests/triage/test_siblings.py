"""Groups and siblings in Chromium."""

from playwright.sync_api import expect

from tests.triage.support import let_pass, line, press, stored, toast, word

SEND_OR_DENY = {"options": ["send", "deny"]}


def reworded(agent, times):
    return [agent.files("Send this reply?", missing=f"Draft {n}", **SEND_OR_DENY) for n in range(times)]


def test_thirteen_instances_are_one_group_that_one_key_answers(agent, two_tabs):
    rows = [
        agent.as_instance(f"w{n}").files("Push my branch?", missing=f"fix-{n}", **SEND_OR_DENY)
        for n in range(13)
    ]
    anas, bos = two_tabs()
    expect(anas.locator(".group")).to_contain_text(
        "13 rows have the same action and options. They differ in: what is missing"
    )
    press(anas, "j", "x", "1")
    expect(bos.get_by_text("All clear")).to_be_visible()
    assert {stored(row).verdict for row in rows} == {"send"}


def test_siblings_open_by_keyboard_stay_open_and_take_a_no_but_not_two_approvals(agent, two_tabs):
    rows = reworded(agent, 3)
    anas, bos = two_tabs()
    expect(anas.locator("#rows > tr")).to_have_count(1)
    press(anas, "j", "m")
    expect(anas.locator(".row")).to_have_count(3)
    rows = reworded(agent, 4)
    expect(anas.locator(".row")).to_have_count(4)
    expect(line(bos, rows[0])).to_contain_text("3 more like this")

    let_pass(anas, 2)
    press(anas, "Shift+X", "1")
    expect(toast(anas)).to_contain_text("approves at most one of them")
    anas.locator("#bulk").get_by_role("button", name="deny").click()
    expect(toast(anas)).to_contain_text("Answered 4 rows: deny")


def test_folded_siblings_are_neither_selected_nor_answered(agent, two_tabs):
    rows = reworded(agent, 3)
    other = agent.as_instance("other").files("Send this reply?", **SEND_OR_DENY)
    anas, bos = two_tabs()
    press(anas, "j", "x", "2")
    expect(line(bos, other)).to_contain_text("Answered deny")
    expect(line(anas, rows[1])).to_contain_text("1 more like this")
    assert [stored(row).verdict for row in rows] == ["deny", "", ""]


def test_siblings_open_without_javascript(agent, person, open_page):
    rows = reworded(agent, 3)
    page = open_page(person, java_script_enabled=False)
    page.get_by_role("link", name="2 more like this").click()
    word(page, rows[2], "send").click()
    expect(page.locator(".row")).to_have_count(2)
    page.get_by_role("link", name="1 more like this").click()
    expect(page.locator(".row")).to_have_count(1)


def test_a_difference_too_long_for_the_line_opens_the_panel_instead_of_approving(agent, two_tabs):
    first, _ = (
        agent.files("Send this reply?", missing=f"{text} " * 80, **SEND_OR_DENY) for text in ("yes", "never")
    )
    anas, bos = two_tabs()
    word(anas, first, "send").click()
    expect(line(anas, first)).to_contain_text("What is missing")
    assert stored(first).is_open
    word(anas, first, "send").click()
    expect(line(bos, first)).to_contain_text("Answered send")
