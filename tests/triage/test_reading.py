"""Links, pictures, copy buttons and the full screen, as they are served and in Chromium."""

import io

import pytest
from django.test import Client
from PIL import Image
from playwright.sync_api import expect

from tests.triage.support import (
    DRAFT,
    LETTER,
    PHONE,
    all_sent,
    let_pass,
    line,
    picture,
    press,
    signed_in,
    stored,
)

CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"]}
FAILURE = {"command": "make  deploy", "output": "".join(f"step {n}\n" for n in range(200)) + "Error: denied"}
AT_ITS_END = "(box) => box.scrollTop > 0 && box.scrollHeight - box.scrollTop - box.clientHeight < 2"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_picture_is_served_as_its_real_type_to_signed_in_people_through_its_own_row(agent, new_person):
    data = io.BytesIO()
    Image.new("RGB", (8, 8)).save(data, "JPEG")
    upload = agent.post("/attachments", content=data.getvalue(), headers={"Content-Type": "image/png"})
    number = upload.json()["id"]
    row, other = agent.files("Is this it?", attachments=[number]), agent.files("Sign the form")
    viewer, path = signed_in(new_person("vic", "viewer")), f"/b/{row.id}/pictures/{number}"
    served = viewer.get(path)
    assert (served["Content-Type"], served["X-Content-Type-Options"]) == ("image/jpeg", "nosniff")
    assert served.content == data.getvalue()
    assert "no-store" in served["Cache-Control"]
    assert Client().get(path).url.startswith("/sign-in")
    assert viewer.get(f"/b/{other.id}/pictures/{number}").status_code == 404


def test_an_earlier_revision_keeps_its_body_and_pictures_and_a_viewer_sees_no_links(
    agent, person, new_person
):
    number = picture(agent)
    row = agent.files("Send the reply", **DRAFT, attachments=[number], links=["https://a.example/consent"])
    agent.edits(row, body="Another", attachments=[], links=[])
    ana, viewer = signed_in(person), signed_in(new_person("vic", "viewer"))
    path, shown = f"/b/{row.id}/revisions/1", f"/b/{row.id}/pictures/{number}"
    assert path in ana.get(f"/b/{row.id}").text
    assert all(part in ana.get(path).text for part in ("refunded", shown, "a.example"))
    assert ana.get(shown).status_code == 200
    assert "a.example" not in viewer.get(path).text + viewer.get(f"/b/{row.id}").text
    assert ana.get(f"/b/{row.id}/revisions/9").status_code == 404


def test_a_handed_link_and_an_item_open_in_a_new_tab_with_no_referrer(agent, one_tab, site):
    row = agent.files(
        "Agree", links=[{"url": f"{site}/healthz?a", "label": "Consent"}], item=f"{site}/healthz?b"
    )
    page = one_tab(**PHONE)
    for name, query in (("Consent", "a"), ("healthz?b", "b")):
        with page.context.expect_page() as tab:
            line(page, row).get_by_role("link", name=name).tap()
        expect(tab.value).to_have_url(f"{site}/healthz?{query}")
        assert tab.value.evaluate("[document.referrer, window.opener]") == ["", None]
    expect(page.locator(".opened")).to_have_count(0)


def test_only_an_opened_row_loads_its_body_and_its_own_pictures(agent, one_tab, site):
    body = f'{LETTER}\n![logo]({site}/remote.png) <img src="{site}/remote.png">'
    agent.files("Send the reply", body=body, attachments=[picture(agent)])
    page, asked = one_tab(), []
    page.on("request", lambda request: asked.append(request.url))
    page.reload()
    assert "refunded" not in page.content()
    assert not [url for url in asked if "/pictures/" in url or "/evidence" in url]
    press(page, "j", "Enter")
    expect(page.locator(".carried img")).to_have_js_property("naturalWidth", 640)
    expect(page.locator(".rendered")).to_contain_text("picture, not loaded")
    assert not [url for url in asked if "remote.png" in url]


@pytest.mark.parametrize("has_clipboard_api", [True, False], ids=["https", "plain http"])
def test_each_copy_button_copies_exactly(agent, person, one_tab, has_clipboard_api):
    address = "https://a.example/consent?state=s3"
    body = (
        "Enter `WDJB-MJHT`\r\n\r\n```\r\ncurl https://bank.example@a.example\r\n\tx\u200b <U+200B>\r\n```\r\n"
    )
    row = agent.files("Sign in", body=body, links=[address], attempted=[FAILURE], inputs=["code"])
    person.answers(row, "done", values={"code": "007\n  8"})
    page = one_tab(f"/b/{row.id}", **CLIPBOARD)
    page.evaluate("window.board = navigator.clipboard")
    if not has_clipboard_api:
        page.evaluate("delete Navigator.prototype.clipboard")
    for name, text in {
        "Copy the command": "make  deploy",
        "Copy the address": address,
        "Copy WDJB-MJHT": "WDJB-MJHT",
        "Copy curl": "curl https://bank.example@a.example\n\tx\u200b <U+200B>",
        "Copy code": "007\n  8",
    }.items():
        control = page.get_by_role("button", name=name).first
        control.click()
        expect(control).to_have_attribute("data-said", "Copied")
        assert page.evaluate("board.readText()") == text
    button(page, "Copy").click()
    expect(button(page, "Copied")).to_be_visible()
    assert page.evaluate("board.readText()") == body


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
@pytest.mark.parametrize("place", ["panel", "page"])
def test_output_starts_at_its_end_in_place_and_on_the_full_screen(agent, one_tab, place, device):
    row = agent.files("Fix the deploy", attempted=[{"command": "ls", "output": "short"}, FAILURE])
    page = one_tab(f"/b/{row.id}" if place == "page" else "/", **device)
    if place == "panel":
        press(page, "j", "Enter")
    button(page, "Full screen").click()  # The short output has none.
    assert page.locator("main .output").last.evaluate(AT_ITS_END)
    assert page.get_by_role("dialog").locator(".output").evaluate(AT_ITS_END)
    assert page.get_by_role("dialog").bounding_box() == {"x": 0, "y": 0, **page.viewport_size}


def test_no_key_answers_from_the_full_screen_and_escape_closes_only_it(agent, one_tab):
    row = agent.files("Merge it", body="".join(f"+line {n}\n" for n in range(2_000)), body_format="diff")
    page = one_tab()
    press(page, "j", "Enter")
    button(page, "Full screen").press("Enter")
    let_pass(page, 2)
    press(page, "1", "End")
    expect(page.get_by_role("dialog").locator(".plus").last).to_be_in_viewport()
    press(page, "Escape")
    expect(button(page, "Full screen")).to_be_focused()
    all_sent(page)
    assert stored(row).is_open


def test_a_picture_opens_to_the_full_screen_and_to_its_actual_size(agent, one_tab):
    row = agent.files("Is this it?", attachments=[picture(agent)])
    page = one_tab(f"/b/{row.id}", **PHONE)
    page.get_by_role("img", name="Picture 1").tap()
    shown = page.get_by_role("dialog").get_by_role("img")
    expect(shown).to_have_js_property("width", 390)
    button(page, "Actual size").tap()
    expect(shown).to_have_js_property("width", 640)


def test_the_source_is_one_tap_away_and_the_readers_place_outlives_an_update(agent, one_tab):
    row = agent.files("Send the reply", body=LETTER * 40)
    page = one_tab(f"/b/{row.id}")
    text = page.locator(".body-text")
    expect(text).to_have_attribute("data-more", "")
    expect(page.locator(".source")).to_be_hidden()
    button(page, "Source").click()
    text.evaluate("(box) => new Promise((done) => { box.onscroll = done; box.scrollTop = 500; })")
    agent.edits(row, links=["https://a.example"])
    expect(page.get_by_role("link", name="a.example").first).to_be_visible()
    expect(page.locator(".source")).to_be_visible()
    expect(text).to_have_js_property("scrollTop", 500)


def test_a_table_in_a_body_keeps_its_heading_and_columns_inside_the_inboxs_table(agent, one_tab):
    agent.files("Send the invoice", body="| Item | EUR |\n|---|---|\n| Seat | 100 |")
    page = one_tab(**PHONE)
    press(page, "j", "Enter")
    item, price, seat = (page.locator(".rendered").get_by_text(text) for text in ("Item", "EUR", "Seat"))
    expect(item).to_be_in_viewport(ratio=1)
    assert item.bounding_box()["y"] == price.bounding_box()["y"] < seat.bounding_box()["y"]
    assert item.bounding_box()["width"] == seat.bounding_box()["width"]
