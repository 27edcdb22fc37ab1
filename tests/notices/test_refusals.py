"""Email against a real SMTP server, and Slack's refusals from a stand-in."""

import json
from datetime import timedelta

import pytest
from apprise.plugins.slack import NotifySlack

from inbox.models import Message
from inbox.notices.actions.notices import post_notice
from inbox.notices.queries import missed_warnings, notify_channels
from tests.support import receiver as receiving
from tests.support.notify_services import MailServer
from tests.support.processes import free_port

pytestmark = [pytest.mark.django_db, pytest.mark.filterwarnings("ignore:Session.login_data")]

EVERYONE = ["to=ana@x.example,bo@x.example,cy@x.example", "to=ana@x.example&cc=bo@x.example&bcc=cy@x.example"]


@pytest.fixture
def mail():
    with MailServer() as server:
        yield server


@pytest.fixture
def outcome(clock, configure):
    def of(url):
        configure(notify_urls=(url,))
        post_notice(purpose="twilio", subject="Texts are failing")
        clock.run(step=timedelta(minutes=1), minutes=2)
        return Message.objects.get().state, notify_channels()[0].error

    return of


@pytest.mark.parametrize("recipients", EVERYONE)
def test_a_bad_recipient_repeats_nothing_to_the_others(mail, outcome, recipients):
    mail.refusals["bo"] = "550 bo@x.example is unknown"
    said = "Only some recipients got it. The mail server refused a recipient (550)."
    assert outcome(mail.notify_url(recipients)) == ("failed", said)
    assert mail.received == {"ana": 1, "cy": 1}


@pytest.mark.parametrize("recipients", EVERYONE)
def test_a_recipient_who_is_put_off_gets_it_later_and_alone(mail, outcome, clock, recipients):
    mail.refusals["bo"] = "451 Try again later"
    assert outcome(mail.notify_url(recipients))[0] == "pending"
    mail.refusals.clear()
    clock.advance(hours=1)
    assert mail.received == {"ana": 1, "bo": 1, "cy": 1}
    message = Message.objects.get()
    assert message.state == "sent"
    assert "x.example" not in str(message.payload)


def test_a_warning_that_some_recipients_got_is_not_missed(mail, agent, admin, client, clock, configure):
    mail.refusals["bo"] = "550 Unknown"
    configure(notify_urls=(mail.notify_url(EVERYONE[0]),))
    agent.files("Map the price id", impact="CRITICAL", filed_at=clock.ago(days=4))
    clock.tick()
    assert missed_warnings() is None
    client.force_login(admin.model)
    assert "Partly sent" in client.get("/settings/channels").text


def test_a_wrong_password_reads_as_one(mail, outcome):
    said = "The mail server refused the user name or password (535)."
    assert outcome(mail.notify_url(EVERYONE[0], password="wrong")) == ("failed", said)


def test_a_mail_server_without_starttls_says_so(mail, outcome):
    assert "does not offer the encryption" in outcome(mail.notify_url(f"{EVERYONE[0]}&mode=starttls"))[1]


def test_a_mail_server_that_is_down_is_tried_again(outcome):
    url = f"mailto://127.0.0.1:{free_port()}?from=inbox@x.example&to=ana@x.example"
    assert outcome(url) == ("pending", "The service could not be reached, or broke off.")


@pytest.mark.parametrize(
    ("error", "state", "said"),
    [
        (
            "not_in_channel",
            "failed",
            "The Slack app is not in that channel. Invite it there (not_in_channel).",
        ),
        ("invalid_auth", "failed", "Slack does not accept the token (invalid_auth)."),
        ("internal_error", "pending", "The service refused it (internal_error)."),
        ("bad xoxb-1234-abcd", "pending", "The service did not take it."),
    ],
)
def test_slacks_refusal_with_a_200_reads_as_what_it_is(receiver, outcome, monkeypatch, error, state, said):
    def refuse(handler, *_):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + json.dumps({"ok": False, "error": error}).encode())

    monkeypatch.setattr(receiving._Handler, "_answer", refuse)
    monkeypatch.setattr(NotifySlack, "api_url", receiver.url + "/{}")
    got_state, got = outcome("slack://xoxb-1234-abcd/#blockers")
    assert receiver.requests[0].path == "/chat.postMessage"
    assert got_state == state
    assert got.startswith(said)
