"""What Twilio makes of a text, and what follows from it."""

from datetime import timedelta

import pytest

from inbox.core.send_errors import SendFailed
from inbox.core.vocabulary import Route
from inbox.models import Message
from inbox.models.oncall import Text
from inbox.oncall.actions.phones import send_test_text
from inbox.oncall.queries.oncall import pages_by_fate
from inbox.oncall.sms import client as twilio
from tests.oncall.conftest import banner, history, listed, standing
from tests.support.processes import eventually, free_port


def test_status_only_moves_forward_and_the_history_shows_it(ana, bob, urgent, phones, http, clock):
    row = urgent()
    text = phones.take_one(ana)
    for status in ("sent", "queued", "nonsense", "delivered", "sent", "delivered", "undelivered"):
        phones.report(http, text, status, 30005 if status == "undelivered" else None)
    clock.tick()
    assert history(row) == ["Texted ana.", "The text to ana was delivered."]
    assert {fate: count for fate, count in pages_by_fate().items() if count} == {"delivered": 1}


def test_a_status_is_matched_by_its_sid_alone_and_an_unknown_one_is_ignored(ana, urgent, phones, http):
    urgent()
    sid = phones.take_one(ana).sid
    for path, known in (
        ("/twilio/status?text=999999", "SMx"),
        ("/twilio/status?text=%00", "SMx"),
        ("/twilio/status", sid),
    ):
        assert Text.objects.get().fate == "accepted"
        fields = {"MessageSid": known, "MessageStatus": "delivered", "ErrorCode": "9" * 40}
        assert phones.post(http, path, fields).status_code == 200
    assert Text.objects.get().fate == "delivered"


def test_a_failure_that_arrives_before_the_send_is_recorded_is_not_lost(
    ana, bob, urgent, phones, http, monkeypatch
):
    send = twilio.send_text

    def send_and_hear_back(**fields):
        sid = send(**fields)
        if fields["to"] == ana.number:
            phones.report(http, phones.take_one(ana), "undelivered", 30006)
        return sid

    monkeypatch.setattr(twilio, "send_text", send_and_hear_back)
    row = urgent()
    phones.take_one(bob)
    assert standing(row) == ("paging", "Paged bob.")


@pytest.mark.parametrize(
    ("code", "words"), [(21211, "not valid"), (21614, "not a mobile"), (21610, "opted out")]
)
def test_a_permanent_error_moves_to_the_next_person_and_is_not_repeated(
    code, words, ana, bob, urgent, phones, clock
):
    phones.fail(code, to=ana.number)
    row = urgent()
    phones.take_one(bob)
    assert words in history(row)[0]
    assert "Unreachable: ana" in banner(clock)
    urgent("Another matter")
    phones.take_one(bob)
    assert len(phones.refused) == 1


def test_a_text_that_the_carrier_loses_goes_to_the_next_person_and_later_again(
    ana, bob, urgent, phones, http, clock
):
    row = urgent()
    phones.report(http, phones.take_one(ana), "undelivered", 30003)
    clock.tick()
    phones.take_one(bob)
    assert standing(row) == ("paging", "Paged bob.")
    clock.advance(minutes=11)
    phones.take_one(ana)


def test_a_row_whose_every_text_fails_late_shows_as_having_reached_nobody(ana, urgent, phones, http, clock):
    row = urgent()
    clock.run(minutes=22, step=timedelta(minutes=11))
    assert standing(row)[0] == "unanswered"
    for text in phones.take():
        phones.report(http, text, "undelivered", 30008)
    clock.tick()
    assert standing(row)[0] == "not_paged"


def test_a_test_text_that_gets_through_makes_a_number_reachable_again(ana, urgent, phones, http, clock):
    row = urgent()
    phones.report(http, phones.take_one(ana), "undelivered", 30006)
    clock.advance(minutes=1)
    assert standing(row)[0] == "not_paged"
    send_test_text(person=ana.model, via=Route.WEB)
    clock.tick()
    assert [text.body.split()[0] for text in phones.take()] == ["A", "Blocker"]
    assert banner(clock) == ""


@pytest.mark.parametrize(("status", "code"), [(429, 20429), (500, 20500), (503, None)])
def test_a_temporary_error_backs_off(status, code, ana, bob, urgent, phones, clock):
    phones.fail(code, status=status, times=2)
    row = urgent()
    assert "Trying again" in standing(row)[1]
    clock.advance(seconds=3)
    clock.advance(seconds=3)
    assert (len(phones.refused), phones.take()) == (2, [])
    clock.advance(seconds=8)
    phones.take_one(ana)


def test_a_row_outlasts_an_hour_in_which_twilio_cannot_be_reached(
    ana, urgent, phones, clock, configure, notices
):
    configure(twilio_api_url=f"http://127.0.0.1:{free_port()}")
    row = urgent()
    clock.run(hours=1, step=timedelta(minutes=4))
    assert standing(row)[0] == "not_paged"
    assert "Twilio could not be reached" in standing(row)[1]
    assert notices.subjects == [f"Urgent: #{row.id}", f"Urgent, and nobody was paged: #{row.id}"]
    configure(twilio_api_url=phones.url)
    clock.advance(minutes=6)
    phones.take_one(ana)
    assert standing(row) == ("paging", "Paged ana.")


def test_a_send_that_was_cut_off_is_tried_once_more_and_can_be_answered(ana, bob, urgent, phones):
    phones.cut_off(to=ana.number)
    row = urgent()
    assert [text.to for text in phones.take()] == [ana.number, ana.number, bob.number]
    assert any("may or may not have gone out" in line for line in history(row))
    assert "answered" in ana.texts(f"{row.id} pause")


def test_a_hung_send_ends_at_the_timeout(ana, urgent, phones, monkeypatch):
    monkeypatch.setattr(twilio, "SOCKET_SECONDS", 0.3)
    phones.hang()
    row = urgent()
    assert "may not have gone out" in standing(row)[1]
    assert Text.objects.get().copies == 2
    eventually(lambda: len(phones.texts) == 2)
    phones.take()


@pytest.mark.parametrize(("reported", "copies"), [(False, 2), (True, 1)])
def test_a_send_whose_process_died_is_repeated_unless_twilio_has_reported_on_it(
    reported, copies, ana, agent, phones, http, clock, die_while_sending
):
    row = agent.files("Rotate the key", urgent=True)
    die_while_sending()
    if reported:
        phones.report(http, phones.texts[0], "sent")
    clock.advance(seconds=31)
    assert len(phones.take()) == copies
    assert standing(row) == ("paging", "Paged ana.")


def test_a_set_up_error_reaches_the_admin_once_in_plain_words(
    ana, bob, urgent, phones, clock, configure, notices
):
    configure(twilio_auth_token="mistyped")
    rows = [urgent(f"Matter {number}") for number in range(2)]
    clock.advance(minutes=1)
    assert Message.objects.filter(channel="sms").count() == 4
    assert standing(rows[1])[0] == "not_paged"
    assert "Check TWILIO_ACCOUNT_SID and TWILIO_AUTH_TOKEN" in banner(clock, for_admin=True)
    assert "Tell an admin" in banner(clock)
    assert notices.subjects.count("Texts are failing: Twilio needs an admin") == 1
    configure(twilio_auth_token=phones.settings["TWILIO_AUTH_TOKEN"])
    clock.run(step=timedelta(seconds=1), seconds=3)
    assert listed(phones.take()) == [row.id for row in rows]
    assert "failing" not in banner(clock, for_admin=True)


@pytest.mark.parametrize(
    ("url", "is_public"),
    [
        ("https://inbox.example/team", True),
        ("http://93.184.216.34:8000", True),
        ("http://localhost:8000", False),
        ("http://192.168.1.20:8000", False),
        ("http://100.101.102.103", False),
        ("http://[::1]:8000", False),
        ("http://laptop.local", False),
        ("https://my_inbox.example", False),
    ],
)
def test_the_status_address_is_given_only_if_it_is_public(url, is_public, phones):
    twilio.send_text(to="+12025550101", body="Hello", status_url=f"{url}/twilio/status")
    [text] = phones.take()
    assert ("StatusCallback" in text.fields, phones.refused) == (is_public, [])


def test_a_status_address_that_twilio_refuses_all_the_same_is_dropped(phones):
    phones.fail(21609, times=1)
    twilio.send_text(to="+12025550101", body="Hello", status_url="https://inbox.example/twilio/status")
    assert "StatusCallback" not in phones.take()[0].fields


def test_a_messaging_service_can_be_the_sender(phones, configure):
    configure(twilio_from="MG" + "0" * 32)
    twilio.send_text(to="+12025550101", body="Hello", status_url="")
    assert {"From", "MessagingServiceSid"} & set(phones.take()[0].fields) == {"MessagingServiceSid"}


def test_the_credentials_can_be_checked_without_a_text(phones, configure):
    twilio.check_credentials()
    phones.account["type"] = "Trial"
    with pytest.raises(SendFailed, match="trial account"):
        twilio.check_credentials()
    configure(twilio_auth_token="mistyped")
    with pytest.raises(SendFailed, match="refused the credentials"):
        twilio.check_credentials()


@pytest.mark.parametrize("code", [20003, 21408])
def test_a_row_that_met_a_set_up_error_is_paged_once_a_text_gets_through(code, ana, urgent, phones, clock):
    phones.fail(code)
    row = urgent()
    clock.advance(minutes=1)
    assert (standing(row)[0], len(phones.refused)) == ("not_paged", 1)
    phones.recover()
    send_test_text(person=ana.model, via=Route.WEB)
    clock.run(step=timedelta(seconds=1), seconds=3)
    assert listed(phones.take()) == [row.id]
    assert standing(row) == ("paging", "Paged ana.")
