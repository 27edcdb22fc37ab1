import pytest
from django.template.loader import render_to_string
from django.test import Client

from inbox.core.vocabulary import Route
from inbox.people.actions.people import issue_sign_in_link
from tests.triage.support import signed_in

PASSWORD = "correct horse battery"


def with_password(who):
    who.model.set_password(PASSWORD)
    who.model.save()
    return who


@pytest.fixture
def link(person):
    return f"/link/{issue_sign_in_link(person=person.model, via=Route.COMMAND)}"


def test_a_preview_does_not_spend_a_link_and_its_one_button_does(client, link):
    assert Client().head(link).status_code == 200
    assert client.get(link).text.count("<button") == 1
    table = client.post(link, follow=True)
    assert table.redirect_chain == [("/", 302)]
    assert "Choose a password" in table.text
    assert client.session.get_expiry_age() == 30 * 24 * 3600
    again = Client().post(link)
    assert again.status_code == 404
    assert "has been used or has expired" in again.text


def test_another_persons_link_comes_with_a_warning(root, ana, link):
    assert "You are signed in as root" in root.reads(link)
    assert "You are signed in as" not in ana.reads(link)


def test_a_link_expires(client, clock, link):
    clock.skip(days=3, seconds=1)
    assert client.post(link).status_code == 404


@pytest.mark.parametrize(("name", "typed"), [("ana", " Ana "), ("Émile", "Émile"), ("O'Brien", "O’Brien")])
def test_a_password_leads_to_the_page_that_was_asked_for(client, new_person, name, typed):
    with_password(new_person(name))
    assert client.get("/b/7").url == "/sign-in?next=/b/7"
    assert client.post("/sign-in", {"username": typed, "password": PASSWORD, "next": "/b/7"}).url == "/b/7"
    assert "Set a password" not in client.get("/").text


def test_signing_in_never_leads_to_another_site(client, person):
    with_password(person)
    form = {"username": "ana", "password": PASSWORD, "next": "https://elsewhere.example/"}
    assert client.post("/sign-in", form).url == "/"


def test_five_wrong_passwords_lock_a_name_however_it_is_spelt(client, person, clock, link):
    def attempt(name, password):
        return client.post("/sign-in", {"username": name, "password": password})

    with_password(person)
    for name in ("ana", "Ana", "ANA", " aNa"):
        assert "do not match" in attempt(name, "guess").text
    attempt("anA", "guess")
    locked = attempt("ana", PASSWORD)
    assert locked.status_code == 429
    assert "Too many attempts" in locked.text
    assert Client().post(link).url == "/settings"
    clock.skip(minutes=16)
    assert attempt("ana", PASSWORD).url == "/"


@pytest.mark.parametrize("name", ["", "a\0b", "x" * 5000, "nobody"], ids=["empty", "nul", "long", "unknown"])
def test_an_odd_name_is_refused_on_the_form(client, db, name):
    refused = client.post("/sign-in", {"username": name, "password": "guess\0" if not name else "guess"})
    assert refused.status_code == 200
    assert "error" in refused.text


def test_after_signing_out_a_script_gets_a_401_and_a_browser_the_form(person):
    client = signed_in(person)
    assert client.post("/sign-out").url == "/sign-in"
    assert client.get("/live", headers={"HX-Request": "true"}).status_code == 401
    assert client.get("/").url == "/sign-in?next=/"


def test_each_error_page_says_what_to_do(client, link):
    assert "There is nothing here" in client.get("/nowhere").text
    assert "This form has expired" in Client(enforce_csrf_checks=True).post(link).text
    assert "INBOX_EXTRA_HOSTS" in client.get("/sign-in", headers={"Host": "unknown.example"}).text
    assert "log has the cause" in render_to_string("500.html")
