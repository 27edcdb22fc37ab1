"""Which failures count against a phone or the account, where they show, and what carriers require."""

import pytest

from inbox.core.vocabulary import Route
from inbox.models import Phone
from inbox.oncall.actions.phones import send_code, send_test_text
from inbox.oncall.actions.rota import remove_from_rota
from tests.oncall.conftest import banner, chat_settings
from tests.support.visitors import Visitor

CHANNELS = "/settings/channels"
STOP = "Text STOP to opt out."


@pytest.fixture
def root(new_person, clock):
    return Visitor(new_person("root", "admin"))


@pytest.mark.parametrize("code", [30004, 30005])
def test_a_phone_that_may_only_be_off_stays_on_paging(code, ana, bob, urgent, phones, http, clock):
    urgent()
    phones.report(http, phones.take_one(ana), "undelivered", code)
    clock.tick()
    phones.take_one(bob)
    assert banner(clock) == ""
    assert "Failing The last text failed" in Visitor(bob).reads("/rota")
    urgent("Another matter")
    phones.take_one(ana)
    assert "Failing" not in Visitor(bob).reads("/rota")


@pytest.mark.parametrize("code", [30004, 30005])
def test_a_phone_that_an_earlier_version_took_off_paging_is_back(code, ana, urgent, phones, clock):
    Phone.objects.update(fault=f"The number blocks these texts (Twilio error {code}).", fault_code=code)
    assert banner(clock, for_admin=True) == ""
    urgent()
    phones.take_one(ana)


@pytest.mark.parametrize("code", [30024, 30033, 30035])
def test_an_account_fault_reaches_an_admin_and_is_not_retried_at_once(
    code, ana, urgent, phones, http, clock, notices, root
):
    urgent()
    phones.report(http, phones.take_one(ana), "undelivered", code)
    clock.advance(minutes=1)
    assert phones.take() == []
    assert "Texts are failing: Twilio needs an admin" in notices.subjects
    assert "Texts to ana are failing" in banner(clock)
    assert f"Twilio error {code}" in root.reads(CHANNELS)


@pytest.mark.parametrize("code", [21611, 30450])
def test_a_passing_refusal_is_tried_again(code, ana, urgent, phones, clock):
    phones.fail(code, times=1)
    urgent()
    clock.advance(seconds=3)
    phones.take_one(ana)


@pytest.mark.parametrize("mend", ["settings", "twilio off", "off the rota", "test text"])
def test_texts_are_failing_only_while_the_cause_may_last(mend, ana, bob, phones, clock, configure):
    phones.fail(21408, times=1)
    send_test_text(person=ana.model, via=Route.WEB)
    clock.tick()
    assert "Texts to ana are failing" in banner(clock)
    if mend == "settings":
        configure(twilio_from="+447700900123")
    elif mend == "twilio off":
        configure(twilio_from="", **chat_settings())
    elif mend == "off the rota":
        remove_from_rota(person=ana.model, by=bob.model, via=Route.WEB)
    else:
        send_test_text(person=ana.model, via=Route.WEB)
        clock.tick()
        phones.take_one(ana)
    assert "failing" not in banner(clock, for_admin=True)


def test_channels_says_how_texts_fare_even_before_any_number_is_confirmed(person, phones, clock, root):
    assert "SMS Not tried yet" in root.reads(CHANNELS)
    phones.fail(20003, times=1)
    for expected in ("SMS Failing The last text, to ana", "SMS Working"):
        send_code(person=person.model, typed="+12025550142", via=Route.WEB)
        clock.tick()
        assert expected in root.reads(CHANNELS)
    phones.take()


def test_every_page_names_its_sender_and_the_first_to_arrive_says_how_to_stop(
    ana, urgent, phones, http, configure
):
    configure(url="https://inbox.example")
    urgent()
    lost = phones.take_one(ana)
    assert lost.fields["StatusCallback"].endswith("#rc=3&rp=ct,rt,5xx&rt=5000")
    phones.report(http, lost, "undelivered", 30003, public_url="https://inbox.example")
    for action, is_first in (("Second", True), ("Third", False)):
        urgent(action)
        body = phones.take_one(ana).body
        assert (body.startswith("Blocker Inbox: "), body.endswith(STOP)) == (True, is_first)
