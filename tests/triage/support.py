"""What the tests of the table share."""

import io
import re

from django.test import Client
from PIL import Image
from playwright.sync_api import expect

from inbox.models import Blocker

expect.set_options(timeout=20_000)

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
SHIP_OR_HOLD = {
    "options": [
        {"word": "ship", "meaning": "Release it to every customer now"},
        {"word": "hold", "meaning": "Wait for Monday's review"},
    ],
    "recommended": "hold",
}
LETTER = (
    "Hello,\n\nWe have refunded **120 EUR** to your card.\n\n" + "It takes a few days to arrive. " * 8 + "\n"
)
DRAFT = {"body": LETTER, "editable": True, "options": ["send", "deny"]}
PRICE_ID = {"inputs": [{"name": "id", "label": "Price id"}]}
AMOUNT = {
    "options": ["full", "partial", "deny"],
    "inputs": [{"name": "amount", "label": "Amount in EUR", "type": "number", "for": ["partial"]}],
}
KEY_AND_AMOUNT = {
    "inputs": [{"name": "key", "label": "API key", "type": "secret"}, {"name": "amount", "type": "number"}]
}


def picture(agent, colour="teal"):
    """The id of a new upload."""
    data = io.BytesIO()
    Image.new("RGB", (640, 360), colour).save(data, "PNG")
    return agent.post("/attachments", content=data.getvalue()).raise_for_status().json()["id"]


def signed_in(who):
    client = Client()
    client.force_login(who.model)
    return client


def listed(client, path="/", **query):
    """The numbers of the table's rows, from the top."""
    return [int(number) for number in re.findall(r'<tr id="row-(\d+)"', client.get(path, query).text)]


def words_of(response):
    return " ".join(
        re.sub(r"<[^>]+>", "", response.text).replace("&quot;", '"').replace("&#x27;", "'").split()
    )


def stored(row):
    """Unlike the agent's own reading, this collects nothing."""
    return Blocker.objects.get(pk=row.id)


def line(page, row):
    return page.locator(f"#row-{row.id}")


def word(page, row, name):
    return line(page, row).get_by_role("button", name=name, exact=True)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def hold_time(page):
    """The guards' clock stands still from here on, while polling goes on."""
    page.evaluate("window.heldAt = performance.now(); performance.now = () => heldAt; 0")


def let_pass(page, seconds):
    page.evaluate(f"heldAt += {seconds * 1000}")


def all_sent(page):
    page.evaluate("import('/static/triage/live.js').then((live) => live.allSent())")


def toast(page):
    return page.locator("#toast")


def stop_polling(page):
    """The tab goes on showing what it has, as it does between two polls."""
    page.route("**/live*", lambda route: route.fulfill(status=204))
    page.wait_for_event("response", lambda response: "/live" in response.url and response.status == 204)
