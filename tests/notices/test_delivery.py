import logging
from datetime import timedelta

import pytest
from django.core import serializers

from inbox.models import Blocker, ChannelResult, Event, Message
from inbox.notices.actions.notices import post_notice
from inbox.notices.apprise import client as notify
from inbox.notices.queries import notify_channels
from tests.support.processes import free_port
from tests.support.receiver import DRIP, HANG

pytestmark = pytest.mark.django_db


def post(**more):
    post_notice(purpose="paging", subject="Nobody was paged", lines=["SMS is not set up."], **more)


def test_a_notice_about_no_row_links_to_the_table(clock, notices):
    post()
    clock.tick()
    assert notices.bodies == ["SMS is not set up.\n\nhttp://inbox.test/"]


def test_a_failing_channel_backs_off_while_the_other_gets_the_notice_once(
    clock, notices, receiver, configure
):
    configure(notify_urls=(receiver.notify_url, notices.notify_url))
    receiver.script = [503, 429]
    post()
    tries = []
    for seconds in (0, 2, 4, 10, 6, 3600):
        clock.advance(seconds=seconds)
        tries.append(len(receiver.requests))
    assert tries == [1, 1, 2, 2, 3, 3]
    assert notices.subjects == ["Nobody was paged"]
    assert [channel.error for channel in notify_channels()] == ["", ""]


@pytest.mark.parametrize(("status", "tries"), [(401, 1), (302, 1), (500, 9)])
def test_a_channel_that_never_takes_it_is_given_up_and_says_why(clock, notices, status, tries):
    notices.reply = status
    post()
    clock.run(step=timedelta(hours=9), hours=99)
    assert [request.path for request in notices.requests] == ["/notify"] * tries
    assert Message.objects.get().state == "failed"
    assert notify_channels()[0].error.startswith(f"The service answered {status} ")


@pytest.mark.parametrize("reply", [HANG, DRIP])
def test_a_send_has_a_total_time_limit_and_few_threads_stay_behind(clock, notices, monkeypatch, reply):
    notify.channel_name(notices.notify_url)  # Loads the plugin, which is not what is timed.
    monkeypatch.setattr(notify, "TIME_LIMIT_SECONDS", 0.1)
    notices.reply = reply
    post()
    clock.run(step=timedelta(minutes=10), minutes=40)
    assert (Message.objects.get().tries, Message.objects.get().state) == (4, "pending")
    assert len(notices.requests) <= 2
    assert "did not finish answering" in notify_channels()[0].error


def test_a_retry_is_dropped_once_its_rows_are_settled(agent, person, clock, notices):
    row = agent.files("Rotate the key")
    notices.script = [500]
    post(about=list(Blocker.objects.values_list("pk", flat=True)))
    clock.tick()
    person.answers(row, "done")
    clock.advance(minutes=1)
    assert len(notices.requests) == 1
    assert Message.objects.get().state == "cancelled"


def test_a_notice_for_a_removed_url_goes_nowhere_else(clock, notices, receiver, configure):
    post()
    configure(notify_urls=(receiver.notify_url,))
    clock.tick()
    assert notices.requests == receiver.requests == []
    assert "INBOX_NOTIFY_URLS" in Message.objects.get().error


def test_a_urls_secrets_are_not_stored_logged_or_shown(clock, receiver, configure, admin, client, caplog):
    caplog.set_level(logging.DEBUG, "inbox")
    receiver.reply = 500
    tail = "127.0.0.1:{}/s3cret-path?+X-Key=s3cret-header"
    configure(notify_urls=tuple(f"json://ana:s3cret@{tail.format(p)}" for p in (receiver.port, free_port())))
    post()
    clock.tick()
    client.force_login(admin.model)
    page = client.get("/settings/channels").text
    stored = serializers.serialize(
        "json", [*Message.objects.all(), *ChannelResult.objects.all(), *Event.objects.all()]
    )

    assert receiver.requests[0].headers["x-key"] == "s3cret-header"
    for place in (page, stored, caplog.text):
        assert "answered 500" in place
        assert "could not be reached" in place
        assert "s3cret" not in place
