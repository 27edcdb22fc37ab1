"""Every page of the site, found from its routes, in both themes and on a phone, with awkward content."""

import shlex
import subprocess
from pathlib import Path

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from django.urls import URLResolver, get_resolver, reverse
from django.urls.resolvers import RoutePattern

from inbox.blockers.actions.decisions import reverse_decision
from inbox.blockers.actions.instructions import set_team_instructions
from inbox.core.tokens import sha256_hex
from inbox.core.vocabulary import Route
from inbox.fleet.actions.agents import configure_agent
from inbox.oncall.actions.rota import add_to_rota
from inbox.people.actions.people import issue_sign_in_link, issue_token
from tests.support.services import installed
from tests.triage.support import picture

LONG_WORD = "Donaudampfschifffahrtsgesellschaftskapitän" * 6
AWKWARD = f"{LONG_WORD} 👩🏽‍🚀🎉 אישור החזר כספי ללקוח الموافقة على الاسترداد <b>&amp;"
DESK, PHONE = {"width": 1440, "height": 900}, {"width": 390, "height": 844}
PHONE_FAULTS = (Path(__file__).parent / "phone_faults.js").read_text()
AXE_FAULTS = """async (options) => (await axe.run({resultTypes: ["violations"], ...options})).violations
  .filter(({impact}) => impact === "serious" || impact === "critical")
  .map(({id, nodes}) => `${id}: ${nodes[0].html.slice(0, 140)} ${nodes[0].failureSummary}`)"""
COLOUR_RULES = {"runOnly": ["color-contrast", "link-in-text-block"]}


@pytest.fixture
def samples(site, admin, new_agent, new_person, clock, configure):
    """Fills the inbox, and gives a value for each parameter that a page's address can have."""
    configure(
        twilio_account_sid="AC" + "0" * 32,
        twilio_auth_token="t",
        twilio_from="+12025550100",
        twilio_api_url=site,
    )
    agent = new_agent(LONG_WORD[:64], project="פרויקט")
    copy, person = agent.as_instance("w" * 100), new_person(LONG_WORD[:64])
    options = [{"word": f"{n}{LONG_WORD[:23]}", "meaning": AWKWARD} for n in range(9)]
    filing = {"item": LONG_WORD, "missing": AWKWARD, "options": options, "recommended": options[0]["word"]}
    for n in range(3):
        settled = agent.files(f"{AWKWARD} {n}", **filing, filed_at=clock.ago(hours=5 * n))
        person.answers(settled, options[0]["word"], note=AWKWARD)
    for n in range(3):  # Insights offers a standing answer for these.
        person.answers(agent.files(AWKWARD, **filing, body=AWKWARD, key=f"o{n}"), options[0]["word"])
    for asked in [agent.files(AWKWARD, **filing, key=f"s{n}") for n in range(2)]:
        person.answers(asked, options[0]["word"], note=AWKWARD, standing="1d")
    agent.files(AWKWARD, **filing, key="a use")
    person.sends_back(agent.files("אישור החזר כספי 1234?"), AWKWARD)
    agent.closes(agent.files("🎉"), note=AWKWARD)
    attempted = [{"command": AWKWARD, "output": AWKWARD}]
    row = copy.files(
        (AWKWARD * 4)[:1000], **filing, attempted=attempted, impact="P0", filed_at=clock.ago(days=9)
    )
    shown = picture(agent)
    copy.edits(row, attachments=[shown])
    copy.files("الموافقة على الاسترداد", depends_on=[row.id], urgent=True, key="k")
    agent.files("Lift the freeze", impact="HIGH", key="k")
    copy.post("/heartbeat", {"every": "1h", "progress": LONG_WORD, "blocked_by": row.id}).raise_for_status()
    agent.post("/heartbeat", {"every": "1h", "waits_on": [copy.name]}).raise_for_status()
    decision = {
        "chose": AWKWARD,
        "rejected": AWKWARD,
        "why": AWKWARD,
        "item": LONG_WORD,
        "costly_to_undo": True,
    }
    reversed_id, _ = (copy.post("/decisions", decision).json()["id"] for _ in range(2))
    reverse_decision(decision_id=reversed_id, note=AWKWARD, by=person.model, via=Route.WEB)
    clock.tick()
    add_to_rota(person=person.model, via=Route.COMMAND)
    issue_token(person=admin.model, name=AWKWARD, via=Route.COMMAND)
    set_team_instructions(text=AWKWARD, replaces=sha256_hex(""), by=admin.model, via=Route.WEB)
    configure_agent(
        agent_id=agent.model.pk,
        strict=True,
        may_page=False,
        callback_url=f"{site}/{'x' * 200}",
        by=admin.model,
        via=Route.WEB,
    )
    link = issue_sign_in_link(person=person.model, via=Route.COMMAND)
    return {
        "blocker_id": row.id,
        "attachment_id": shown,
        "agent_id": agent.model.pk,
        "token": link,
        "settled_id": settled.id,
    }


def routes(patterns):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns)
        elif pattern.name and pattern.lookup_str.startswith("inbox.") and ".views" in pattern.lookup_str:
            yield pattern


def whole_pages(client, samples):
    """Leaves out what answers a GET with a fragment, a file, a redirect or "only POST"."""
    for route in routes(get_resolver().url_patterns):
        if not isinstance(route.pattern, RoutePattern):
            continue  # Regular expressions route only forms.
        address = reverse(
            route.name, kwargs={name: samples.get(name, 1) for name in route.pattern.converters}
        )
        response = client.get(address)
        assert response.status_code in (200, 204, 302, 405), f"{address} needs a sample"
        if not response.streaming and response.content.lstrip().startswith(b"<!doctype"):
            yield address


def faults_of(page):
    page.evaluate("document.querySelectorAll('details:not([name])').forEach((part) => (part.open = true))")
    page.evaluate(AXE_SCRIPT)
    found = []
    # Colours are all that a theme changes, so the second look at one width needs only their rules.
    for size, theme, rules in ((DESK, "light", {}), (DESK, "dark", COLOUR_RULES), (PHONE, "dark", {})):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=theme)
        found += [f"{theme}, {size['width']} px, {fault}" for fault in page.evaluate(AXE_FAULTS, rules)]
    return [f"{page.title()}: {fault}" for fault in found + page.evaluate(PHONE_FAULTS)]


@pytest.mark.timeout(400)
def test_every_page_is_accessible_in_both_themes_and_fits_a_phone(samples, admin, client, open_page):
    client.force_login(admin.model)
    pages = list(whole_pages(client, samples))
    assert {"/", "/history", "/agents", "/rota", "/settings/phone", "/settings/channels"} < set(pages)
    page, faults = open_page(admin, reduced_motion="reduce"), []

    for address in [*pages, f"/b/{samples['settled_id']}", "/no-such-page"]:
        page.goto(address)
        faults += faults_of(page)
    for address, name, button in (
        ("/settings/agents", "billing-bot", "Add agent"),
        ("/settings/people", "a/b", "Invite"),
    ):
        page.goto(address)
        page.get_by_label("Name", exact=True).fill(name)
        with page.expect_navigation():
            page.get_by_role("button", name=button).click()
        faults += faults_of(page)
    faults += faults_of(open_page(None, "/sign-in"))

    assert not faults, "\n".join(faults)


@pytest.mark.timeout(400)
def test_what_a_row_carries_is_accessible_and_fits_a_phone_while_it_is_answered(agent, admin, open_page):
    address = f"https://example.com/{LONG_WORD[:230]}"
    row = agent.files(
        f"Open {address}",
        item=address,
        body=f"# {AWKWARD}\n\n- `{LONG_WORD}`\n\n|a|b|\n|-|-|\n|{LONG_WORD}|1|\n\n```\n{AWKWARD}\n```",
        editable=True,
        links=[{"url": address, "label": AWKWARD[-60:]}, "https://a.example"],
        attachments=[picture(agent)],
        inputs=[
            {"name": kind, "type": kind, "label": LONG_WORD[:60]} for kind in ("text", "number", "secret")
        ],
    )
    agent.files("A short one", body=AWKWARD[-200:], inputs=[LONG_WORD[:40]])
    for who in (agent, admin):
        who.post(f"/blockers/{row.id}/messages", {"text": AWKWARD}).raise_for_status()
    page = open_page(admin, reduced_motion="reduce")
    faults = faults_of(page)

    page.locator(f"#row-{row.id}").get_by_role("button", name="done").click()
    page.locator(".carried img").wait_for()
    faults += faults_of(page)
    page.goto(f"/b/{row.id}")
    page.get_by_text("Edit the draft").click()
    for name, text in (("body", AWKWARD), ("note", "Mind"), ("values.number", "1,250")):
        page.locator(f"[name='{name}']").fill(text)
    for name in ("text", "secret"):
        page.locator(f"[name='values.{name}']").fill(LONG_WORD)
    page.locator(".difference .changes").wait_for()
    page.get_by_role("button", name="done").press("Enter")
    page.get_by_role("button", name="done with 1250").wait_for()
    faults += faults_of(page)
    page.get_by_role("button", name="done with 1250").press("Enter")
    page.get_by_text("Answered done").wait_for()
    faults += faults_of(page)

    assert not faults, "\n".join(faults)


def test_the_sweep_finds_the_faults_that_it_looks_for(open_page):
    page = open_page(None, "/sign-in")
    page.evaluate("""() => {
      const nameless = document.body.appendChild(document.createElement("button"));
      Object.assign(nameless.style, {width: "500px", height: "20px"});
    }""")
    found = " ".join(faults_of(page))
    assert all(fault in found for fault in ("button-name", "scrolls sideways", "under 44 px"))


def test_an_admin_connects_an_agent_and_changes_a_role_by_hand(admin, person, open_page):
    page = open_page(admin, "/settings/agents", permissions=["clipboard-read", "clipboard-write"])
    page.get_by_label("Name", exact=True).fill("billing-bot")
    page.get_by_role("button", name="Add agent").dblclick()
    page.locator("#curl-line + button").click()
    copied = page.evaluate("navigator.clipboard.readText()")
    installed("curl", package="curl")
    subprocess.run([*shlex.split(copied), "--silent", "--noproxy", "*"], check=True, capture_output=True)
    assert [row.agent for row in person.lists()] == ["billing-bot"]

    page.goto("/settings/people")
    page.get_by_role("button", name="Deactivate ana").click()  # Nobody confirms the question.
    page.get_by_label("Role of ana", exact=True).select_option("viewer")
    page.get_by_role("button", name="Save the role of ana").click()
    page.get_by_text("ana is now a viewer").wait_for()
    assert person.get("/me").json()["role"] == "viewer"
