import pytest
from playwright.sync_api import expect

from inbox.models import Message
from inbox.notices.apprise.client import channel_id

PAGE = "/settings/channels"
BUTTONS = (f"{PAGE}/test-notice", f"{PAGE}/test-callback")


@pytest.fixture
def signed_in(client, admin):
    client.force_login(admin.model)
    return client


def test_a_test_goes_to_that_channel_alone_and_once(signed_in, clock, notices, receiver, configure):
    configure(notify_urls=(receiver.notify_url, notices.notify_url))
    for _ in range(2):
        page = signed_in.post(BUTTONS[0], {"destination": channel_id(notices.notify_url)}, follow=True)
    assert "Sending a test" in page.text
    clock.tick()
    assert (notices.subjects, receiver.subjects) == (["Test from Blocker Inbox"], [])
    page = signed_in.get(PAGE).text
    assert page.index("Nothing sent yet") < page.index(">Sent<")


def test_a_test_that_fails_says_why_and_is_not_tried_again(signed_in, clock, new_agent, receiver):
    receiver.reply = 503
    agent = new_agent("atlas", callback_url=receiver.url)
    signed_in.post(BUTTONS[1], {"destination": agent.model.pk})
    clock.tick()
    clock.advance(hours=1)
    assert len(receiver.requests) == 1
    assert "The receiver answered 503." in signed_in.get(PAGE).text


def test_only_what_is_set_up_can_be_tested(signed_in, agent, notices):
    for button in BUTTONS:
        for destination in ("", "\0", "9" * 40, agent.model.pk, notices.notify_url):
            assert "no longer" in signed_in.post(button, {"destination": destination}, follow=True).text
    assert not Message.objects.exists()


def test_only_an_admin_sees_or_tests_the_channels(client, person):
    client.force_login(person.model)
    assert [client.get(PAGE).status_code, *(client.post(b).status_code for b in BUTTONS)] == [403] * 3


def test_the_page_says_whether_sms_is_set_up(signed_in, configure):
    assert "Not set up" in signed_in.get(PAGE).text
    configure(twilio_account_sid="AC1", twilio_auth_token="token", twilio_from="+12025550100")
    assert 'href="/settings/phone">Send a test text' in signed_in.get(PAGE).text


def test_the_result_appears_without_a_reload(open_page, admin, notices, clock):
    page = open_page(admin, PAGE)
    page.get_by_role("button", name="Send a test to 1. JSON").click()
    expect(page.get_by_text("Sending a test")).to_be_visible(timeout=30_000)
    clock.tick()
    expect(page.get_by_text("Sent", exact=True)).to_be_visible(timeout=30_000)
