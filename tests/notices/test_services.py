"""What Apprise's own plugins put on the wire. Their requests are caught before they leave the process."""

import email
import email.policy
import html
import json
import re
from unittest import mock

import pytest
import requests

from inbox.notices.apprise import client
from inbox.notices.rules import Entry, Notice

LINK = "https://inbox.example/b/42"
HOSTILE = (
    "@everyone @here x@everyone <!channel> <@U123> <@&456> <b>bold</b> <a href='https://evil.example'>x</a> "
    "[Approve](https://evil.example) <https://evil.example|Approve> **loud** `code`\r\nBcc: eve\n# Heading"
)
FORBIDDEN = ["@everyone", "@here", "<!channel", "<@", "<b>bold", "<a href", "](", "<https", "**loud", "`"]
SLACK = "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ"
DISCORD = f"discord://{'1' * 18}/{'t' * 64}"
TELEGRAM = f"tgram://123456789:{'t' * 35}/100"
URLS = {
    "slack": SLACK,
    "slack-blocks": f"{SLACK}?blocks=yes",
    "slack-markdown": f"{SLACK}?format=markdown",
    "discord": DISCORD,
    "discord-embeds": f"{DISCORD}?format=markdown",
    "telegram": TELEGRAM,
    "telegram-markdown": f"{TELEGRAM}?format=markdown",
    "mattermost": f"mmost://chat.example/{'t' * 26}",
    "rocket-chat": f"rocket://{'a' * 17}/{'b' * 48}@chat.example",
    "google-chat": "gchat://workspace/key/token",
    "ntfy": "ntfy://ntfy.example/topic?mode=private",
}


def notice(action):
    return Notice("#42 has waited 3 days", LINK, entries=[Entry(f"#42 atlas (CRITICAL): {action}", LINK)])


def texts_in(value):
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return [text for part in parts for text in texts_in(part)]
    return [value] if isinstance(value, str) else []


def sent_to(url, what):
    def answer(request, **_):
        response = requests.Response()
        response.status_code, response.request = 200, request
        response._content = b"ok" if "slack" in request.url else b'{"ok": true}'
        return response

    with mock.patch("requests.Session.send", side_effect=answer) as send:
        client.send(url, what)
    ((request,), _), *others = send.call_args_list
    assert not others
    return request


@pytest.mark.parametrize("service", URLS)
def test_an_agents_text_mentions_nobody_and_adds_no_markup(service):
    request = sent_to(URLS[service], notice(HOSTILE))
    payload = json.loads(request.body)
    text = "\n".join(texts_in(payload))
    assert "Approve" in text
    assert [piece for piece in FORBIDDEN if piece in text] == []
    assert not re.search(r"^(Bcc|\\?# Heading)", text, re.MULTILINE)
    assert not {"allow_mentions", "allowed_mentions"} & set(payload)
    assert "Approve" not in str(request.headers)


@pytest.mark.parametrize("service", ["slack", "discord", "telegram", "mattermost", "ntfy"])
def test_ordinary_text_and_the_link_arrive_as_they_are(service):
    action = "Set STRIPE_KEY (v2.1) for ana@example.com & retry"
    text = "\n".join(texts_in(json.loads(sent_to(URLS[service], notice(action)).body)))
    assert action in html.unescape(text).replace("\xa0", " ")
    assert LINK in text


def test_a_long_notice_fits_one_discord_message():
    entries = [Entry(f"#{number} " + "word " * 200, LINK) for number in range(20)]
    content = json.loads(sent_to(DISCORD, Notice("Many", LINK, entries=entries)).body)["content"]
    assert len(content) <= 2000
    assert content.endswith(f"more: {LINK}")


def test_an_email_gains_no_header_and_no_html():
    with mock.patch("smtplib.SMTP") as smtp:
        smtp.return_value.sendmail.return_value = {}
        client.send("mailto://mail.example?from=inbox@mail.example&to=ana@mail.example", notice(HOSTILE))
    _, recipients, raw = smtp.return_value.sendmail.call_args.args
    message = email.message_from_string(raw, policy=email.policy.default)
    assert (recipients, message["Bcc"]) == (["ana@mail.example"], None)
    assert message["Subject"] == "#42 has waited 3 days"
    assert message.get_content_type() == "text/plain"
    assert LINK in message.get_content()
