"""The rota page and the phone page. Their looks are checked with every other page's."""

import pytest

from inbox.models import Person
from inbox.models.oncall import Override, Phone
from tests.oncall.conftest import stored
from tests.support.visitors import Visitor, words

PHONE = "/settings/phone"
NUMBER = "+12025550142"
SHIFTS = {
    "length": "3 days",
    "handover_date": "2026-06-04",
    "handover_time": "18:30",
    "time_zone": "Asia/Tokyo",
}


@pytest.fixture
def dan(new_person, phones, clock):
    return Visitor(new_person("dan"))


@pytest.fixture
def asks_for_code(dan, phones, clock):
    def ask(typed=NUMBER):
        dan.sends(PHONE, do="code", phone=typed)
        clock.tick()
        [text] = phones.take()
        return text.body.split()[0]

    return ask


def test_the_rota_is_built_and_read_on_its_page(on_call, dan):
    assert "Nobody is on call" in dan.reads("/rota")
    ana, bob = on_call("ana", rota=False), on_call("bob", rota=False)
    for person in (ana, bob):
        dan.sends("/rota", do="add", person=person.model.pk)
    page = words(dan.sends("/rota", do="schedule", **SHIFTS))
    assert "ana is on call. An urgent row pages ana, then bob" in page
    assert "bob Thu 4 Jun, 18:30 to Sun 7 Jun, 18:30" in page
    assert "bob is on call" in words(
        dan.sends("/rota", do="override", person=bob.model.pk, ends_at="2026-06-03T08:00")
    )
    assert Override.objects.get().ends_at.isoformat() == "2026-06-02T23:00:00+00:00"
    assert "ana is on call" in words(
        dan.sends("/rota", do="remove-override", override=Override.objects.get().pk)
    )
    moved = words(dan.sends("/rota", do="up", person=bob.model.pk))
    assert moved.index("bob Thu") < moved.index("ana On call")
    ana.texts("STOP")
    assert "Unreachable ana has opted out" in dan.reads("/rota")


def test_a_bad_value_on_the_rota_page_is_named_and_changes_nothing(ana, dan):
    before = dan.reads("/rota")
    override = {"do": "override", "person": ana.model.pk, "ends_at": "2026-06-03T08:00"}
    for fields, cause in [
        ({"length": "90m"}, "whole number of hours"),
        ({"length": "7"}, "with a unit, such as 12 hours"),
        ({"handover_date": "9999-12-31"}, "two years"),
        ({"handover_date": "\0"}, "must be a date"),
        ({"handover_time": "25:00"}, "time of day"),
        ({"time_zone": "../etc"}, "time zone name"),
        (override | {"ends_at": "2026-06-01T08:00"}, "must end after"),
        (override | {"starts_at": "0001-01-01T00:00+10:00"}, "a date and a time"),
        (override | {"person": "9" * 30}, "no such person"),
        ({"do": "up", "person": "999999"}, "no such person"),
        ({"do": "add", "person": ana.model.pk}, "already on the rota"),
    ]:
        response = dan.sends("/rota", **{"do": "schedule", **SHIFTS, **fields})
        assert 400 <= response.status_code < 500
        assert cause in words(response)
    assert dan.reads("/rota") == before


def test_a_viewer_reads_the_rota_without_its_numbers_and_changes_nothing(ana, new_person):
    viewer = Visitor(new_person("vic", "viewer"))
    page = viewer.reads("/rota")
    assert "ana is on call" in page
    assert ana.number not in page
    assert viewer.sends("/rota", do="remove", person=ana.model.pk).status_code == 403
    assert viewer.sends(PHONE, do="code", phone=NUMBER).status_code == 403


def test_a_number_counts_only_once_its_code_is_entered(ana, dan, asks_for_code, urgent, phones, http, clock):
    row = urgent()
    phones.take_one(ana)
    code = asks_for_code("(202) 555-0142")
    assert code not in dan.reads(PHONE)
    assert phones.reply(http, NUMBER, f"{row.id} ack") is None
    assert "Your number is confirmed" in words(dan.sends(PHONE, do="confirm", code=f" {code[:3]} {code[3:]}"))
    assert "acknowledged" in phones.reply(http, NUMBER, f"{row.id} ack")
    assert stored(row).page_state == "acked"
    dan.sends(PHONE, do="test")
    clock.tick()
    assert [text.to for text in phones.take()] == [NUMBER]
    assert "Test Taken by Twilio" in dan.reads(PHONE)
    dan.sends(PHONE, do="remove")
    assert phones.reply(http, NUMBER, f"{row.id} ack") is None


def test_a_code_has_five_tries_and_ten_minutes_and_belongs_to_its_number(dan, asks_for_code, clock):
    code = asks_for_code()
    for _ in range(5):
        assert "not the code" in words(dan.sends(PHONE, do="confirm", code="\0"))
    assert "used up" in words(dan.sends(PHONE, do="confirm", code=code))
    code = asks_for_code()
    newer = asks_for_code("+12025550143")
    assert code == newer or "not the code" in words(dan.sends(PHONE, do="confirm", code=code))
    clock.skip(minutes=10)
    assert "expired" in words(dan.sends(PHONE, do="confirm", code=newer))


def test_codes_are_limited_by_the_hour_and_by_the_day(dan, asks_for_code, clock):
    for _ in range(2):
        for _ in range(5):
            asks_for_code()
        assert dan.sends(PHONE, do="code", phone=NUMBER).status_code == 429
        clock.skip(hours=1)
    assert "about 22 hours" in words(dan.sends(PHONE, do="code", phone=NUMBER))
    clock.tick()


def test_a_code_that_cannot_be_sent_says_why(dan, phones, clock):
    phones.fail(21408)
    dan.sends(PHONE, do="code", phone=NUMBER)
    clock.tick()
    assert "may not text this country" in dan.reads(PHONE)


def test_a_number_is_one_persons_until_they_leave(ana, dan, asks_for_code):
    assert "already the phone number of ana" in words(dan.sends(PHONE, do="code", phone=ana.number))
    Person.objects.filter(username="ana").update(is_active=False)
    dan.sends(PHONE, do="confirm", code=asks_for_code(ana.number))
    assert Phone.objects.get(number=ana.number).person.name == "dan"


def test_a_shift_is_handed_over_and_a_person_removed_on_the_page(ana, bob, dan):
    assert "bob is on call" in words(dan.sends("/rota", do="hand-over", person=bob.model.pk))
    assert "pages ana, twice" in words(dan.sends("/rota", do="remove", person=bob.model.pk))
