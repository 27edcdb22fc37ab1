"""How the table and a row's page lie on a desk and on a phone."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.triage.support import PHONE, SHIP_OR_HOLD, line, press, word

SMALL_TARGETS = """() => [...document.querySelectorAll("a, button, input, select, textarea")]
    .filter((target) => target.checkVisibility())
    .filter((target) => Math.min(target.offsetWidth, target.offsetHeight) < 44)
    .map((target) => target.outerHTML)"""
SPILLING = """() => [...document.querySelectorAll("html, .action, .meaning, .word, .marks, .row td, h1, pre")]
    .filter((box) => box.scrollWidth > box.clientWidth + 1 || box.getBoundingClientRect().right > innerWidth
        || (box.matches(".action, .meaning, h1") && box.scrollHeight > box.clientHeight + 2))
    .map((box) => box.outerHTML.slice(0, 80))"""


@pytest.fixture
def awkward(agent, person, bo):
    """Returns the row with the most in it."""
    person.answers(agent.files("Already answered"), "done")
    bo.answers(agent.files("Answered by a colleague"), "done")
    for letter in "ab":
        agent.files("Send this?", missing=letter * 300, impact="PREREQ", **SHIP_OR_HOLD)
    agent.files(
        "אשר את ההחזר להזמנה 5512 🎉", options=[{"word": "כן", "meaning": "החזר הכול"}, "לא"], key="k"
    )
    agent.as_instance("i" * 40).files("W" * 300, item="I" * 200, key="k", options=["W" * 24, "M" * 24])
    options = [{"word": f"option-{number}", "meaning": "Some meaning " * number} for number in range(9)]
    attempted = [{"command": "c" * 300, "output": "line\n" * 200}]
    action = ("Approve this long plan. " * 42)[:996] + " END"
    return agent.files(action, options=options, recommended="option-2", attempted=attempted, urgent=True)


def test_twelve_rows_fit_a_laptop_even_under_a_banner(agent, person, open_page):
    options = [*SHIP_OR_HOLD["options"], {"word": "half", "meaning": "Release it to half of them"}]
    for number in range(12):
        last = agent.files(f"Decide whether to release version {number}", item="SHOP-88", options=options)
    page = open_page(person)
    expect(page.get_by_text("The scheduler has stopped")).to_be_visible()
    expect(line(page, last)).to_be_in_viewport(ratio=1)


def test_on_a_phone_nothing_spills_and_every_target_is_44_pixels(awkward, person, open_page):
    page = open_page(person, **PHONE)
    line(page, awkward).get_by_text("END").tap()
    expect(line(page, awkward)).to_contain_text("What was attempted")
    line(page, awkward).get_by_role("checkbox").tap()
    for sheet in ("Filter", "Menu"):
        page.get_by_role("button", name=sheet).tap()
        assert page.evaluate(SMALL_TARGETS) == []
        press(page, "Escape")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.evaluate(SPILLING) == []

    page.goto(f"/b/{awkward.id}")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.evaluate(SMALL_TARGETS) == page.evaluate(SPILLING) == []
    page.goto("/")
    word(page, awkward, "option-8").tap()
    expect(line(page, awkward)).to_contain_text("Answered option-8")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_busiest_table_is_whole_and_passes_axe(awkward, person, open_page, theme):
    page = open_page(person, color_scheme=theme)
    press(page, "j", "x", "j", "j", "j", "Enter")
    expect(line(page, awkward)).to_contain_text("What was attempted")
    assert page.evaluate(SPILLING) == []
    faults = Axe().run(page).response["violations"]
    assert [(fault["id"], fault["nodes"][0]["html"]) for fault in faults] == []
