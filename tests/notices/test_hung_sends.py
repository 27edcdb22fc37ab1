import pytest

from tests.support.fake_twilio import FakeTwilio
from tests.support.live import LiveInbox
from tests.support.processes import eventually
from tests.support.receiver import HANG, Receiver

UNDER_WAY = """
from inbox.models import Message
print(*sorted(Message.objects.filter(state="sending", tries=1).values_list("channel", flat=True)))
"""

pytestmark = pytest.mark.slow


def test_three_hung_sends_delay_no_other_page_and_no_request(tmp_path, mode_settings):
    with FakeTwilio() as twilio, Receiver() as hung_channel, Receiver() as hung_agent, Receiver() as healthy:
        hung_channel.reply = hung_agent.reply = HANG
        twilio.hang(times=1)
        channels = {"INBOX_NOTIFY_URLS": f"{hung_channel.notify_url}?rto=60 {healthy.notify_url}"}
        with LiveInbox(tmp_path / "inbox", **mode_settings, **twilio.settings, **channels) as inbox:
            if mode_settings:
                inbox.start_celery()
            ana = inbox.person("ana", "--phone", "+12025550101", "--on-call")
            stuck = inbox.agent("stuck", "--callback", hung_agent.url)
            other = inbox.agent("other", "--callback", f"{healthy.url}/callback")
            eventually(lambda: not mode_settings or inbox.is_worker_ticking())
            ana.answers(stuck.files("Its callback hangs"), "done")
            stuck.files("Its text and its notice hang", urgent=True)
            eventually(lambda: twilio.texts and hung_channel.requests and hung_agent.requests)

            urgent = other.files("The card processor is down", urgent=True)
            aged = other.files("Map the price id", impact="CRITICAL", filed_at="2020-01-01")
            ana.answers(other.files("May I ship?", options=["ship", "hold"]), "ship")

            twilio.wait_for(f"#{urgent.id}")
            for words in (urgent.action, f"#{aged.id} has waited", '"verdict": "ship"'):
                eventually(lambda words=words: any(words in r.body.decode() for r in healthy.requests))
            # All of that happened before any of the three reached its time limit.
            eventually(lambda: inbox.python(UNDER_WAY) == "callback notice sms")
            assert (len(twilio.texts), len(hung_channel.requests), len(hung_agent.requests)) == (2, 1, 1)
