import pytest

from inbox.core.vocabulary import Route
from inbox.models import Person
from inbox.people.actions.people import issue_sign_in_link
from tests.support.callers import Caller
from tests.support.visitors import Visitor, hidden, shown, words

OLD, NEW = "a long old phrase", "a long new phrase"


def sets_password(visitor, password, **fields):
    typed = {"password": password, "password_again": password, **fields}
    return visitor.sends("/settings", do="password", **typed)


def has_password(password):
    return Person.objects.get(username="ana").check_password(password)


def test_a_first_password_needs_no_old_one_and_signs_other_devices_out(person, ana):
    phone = Visitor(person)
    assert "Current password" not in ana.reads("/settings")

    assert "Your password is set" in words(sets_password(ana, OLD))

    assert has_password(OLD)
    assert (ana.opens("/history").status_code, phone.opens("/history").status_code) == (200, 302)


@pytest.mark.parametrize("name", ["Zoe", "Émile"])
def test_the_password_signs_its_person_in(new_person, client, name):
    sets_password(Visitor(new_person(name)), OLD)
    assert client.post("/sign-in", {"username": name, "password": OLD}).status_code == 302


def test_changing_a_password_takes_the_old_one(ana):
    sets_password(ana, OLD)
    refused = sets_password(ana, NEW, old_password="a wrong guess")
    assert "not your current password" in words(refused)
    assert NEW not in refused.text
    sets_password(ana, NEW, old_password=OLD)
    assert has_password(NEW)


def test_guesses_at_the_old_password_are_throttled(ana):
    sets_password(ana, OLD)
    for _ in range(5):
        sets_password(ana, NEW, old_password="a wrong guess")
    assert sets_password(ana, NEW, old_password=OLD).status_code == 429
    assert has_password(OLD)


@pytest.mark.parametrize(("minutes_later", "kept"), [(14, NEW), (16, OLD)])
def test_a_fresh_sign_in_link_replaces_a_forgotten_password(person, ana, clock, minutes_later, kept):
    sets_password(ana, OLD)
    ana.client.logout()
    ana.sends(f"/link/{issue_sign_in_link(person=person.model, via=Route.COMMAND)}")
    clock.skip(minutes=minutes_later)
    sets_password(ana, NEW)
    assert has_password(kept)


@pytest.mark.parametrize(
    ("password", "again", "cause"),
    [
        ("short", "short", "too short"),
        ("password1", "password1", "too common"),
        (OLD, NEW, "differ"),
        (OLD + "\0", OLD + "\0", "no NUL"),
    ],
)
def test_a_poor_password_is_refused(ana, password, again, cause):
    assert cause in words(sets_password(ana, password, password_again=again))
    assert not Person.objects.get().has_usable_password()


def test_times_follow_ones_own_zone(agent, ana, clock):
    agent.closes(agent.files("Sign"))
    ana.sends("/settings", do="time-zone", time_zone="america/new york")
    assert "2 Jun, 08:00" in ana.reads("/history")
    for unknown in ("Mars/Olympus", "../UTC", "\0"):
        assert "must be a time zone name" in words(ana.sends("/settings", do="time-zone", time_zone=unknown))
    ana.sends("/settings", do="time-zone", time_zone="")
    assert "2 Jun, 12:00" in ana.reads("/history")


def test_a_personal_token_is_shown_once_and_only_its_owner_can_revoke_it(person, ana, root, http):
    script = Caller(http, shown(ana.sends("/settings", do="token", label="<i>cron</i>\0"), "token"))
    token_id = person.model.tokens.latest("pk").pk
    assert "<i>cron</i><U+0000>" in ana.reads("/settings")
    assert script.token not in ana.opens("/settings").text

    root.sends("/settings", do="revoke", token=token_id)
    assert script.get("/me").json()["person"] == "ana"

    ana.sends("/settings", do="revoke", token=token_id)
    assert (script.get("/me").status_code, person.get("/me").status_code) == (401, 200)


@pytest.mark.parametrize(("hours_later", "said"), [(1, "Your password is set"), (13, "open for too long")])
def test_a_link_leads_to_a_password_form_that_can_be_left_open(person, ana, clock, hours_later, said):
    sets_password(ana, OLD)
    form = ana.sends(f"/link/{issue_sign_in_link(person=person.model, via=Route.COMMAND)}")
    assert ("New password" in form.text, "Current password" in form.text) == (True, False)
    clock.skip(hours=hours_later)
    assert said in words(sets_password(ana, NEW, after_link=hidden(form, "after_link")))


def test_a_password_ends_ones_links_and_the_warning_at_signing_out(person, ana, client):
    link = f"/link/{issue_sign_in_link(person=person.model, via=Route.COMMAND)}"
    assert "Sign out? You have no password" in ana.opens("/history").text
    assert "Sign out?" not in sets_password(ana, OLD).text
    assert client.post(link).status_code == 404
