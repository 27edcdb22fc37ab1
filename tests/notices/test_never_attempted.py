"""While earlier calls hang, no new one is made. What was not tried cannot have gone out."""

import threading

import pytest

from inbox.core.send_errors import Retryability, SendFailed
from inbox.core.time_limit import within
from inbox.notices.apprise import client as notify
from inbox.notices.callbacks import client as callback
from inbox.notices.rules import Notice
from inbox.oncall.sms import client as sms


@pytest.fixture
def refused_while_hung():
    released = threading.Event()

    def check(peer, send):
        for _ in range(2):
            with pytest.raises(TimeoutError):
                within(0, released.wait, peer=peer)
        with pytest.raises(SendFailed, match=r"[Nn]ot tried") as failure:
            send()
        assert failure.value.retryability is Retryability.TEMPORARY

    yield check
    released.set()


def test_a_text(phones, refused_while_hung):
    to = "+12025550199"
    refused_while_hung(f"twilio {to}", lambda: sms.send_text(to=to, body="#1", status_url=""))


def test_a_notice(receiver, refused_while_hung):
    url = receiver.notify_url
    refused_while_hung(url, lambda: notify.send(url, Notice("Subject", "https://inbox.example/")))
    assert receiver.requests == []


def test_a_callback(receiver, refused_while_hung):
    refused_while_hung(
        f"127.0.0.1:{receiver.port}",
        lambda: callback.post(receiver.url, secret="", webhook_id="msg_1", release=pytest.fail),
    )
    assert receiver.requests == []
