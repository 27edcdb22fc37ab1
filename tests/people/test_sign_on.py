"""Single sign-on, against one real provider."""

import socket

import pytest
from django.core.management import call_command
from django.test import Client

from inbox.config import current
from inbox.core.vocabulary import Route
from inbox.models import Person, SignOn
from inbox.operations.doctor import examine
from inbox.operations.welcome import welcome
from inbox.people import client as oidc
from inbox.people.actions.people import issue_sign_in_link
from inbox.people.actions.sign_on import invite_by_email
from tests.support.provider import Provider
from tests.support.visitors import words

pytestmark = pytest.mark.slow
PEOPLE = "/settings/people"
ANA = {"email": "Ana@example.com", "email_verified": True}


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    provider = Provider(tmp_path_factory.mktemp("provider")).start()
    yield provider
    provider.http.close()
    provider.kill()


@pytest.fixture
def provider(running, configure, person):
    configure(**running.settings_for("http://inbox.test"))
    invite_by_email(person_id=person.model.pk, email="ana@EXAMPLE.com", via=Route.COMMAND)
    return running


@pytest.fixture
def signs_on(provider):
    def sign_on(subject, browser=None, start="/sign-on", **claims):
        browser = browser or Client()
        provider.knows(subject, **claims)
        return browser.get(provider.answers(browser.get(start).url, sub=subject), follow=True)

    return sign_on


def who(page):
    return page.client.get("/settings").wsgi_request.user.get_username()


def by_link(person):
    return Client().post(f"/link/{issue_sign_in_link(person=person.model, via=Route.COMMAND)}", follow=True)


def linking_address(page):
    return "/sign-on/link?stamp=" + page.client.get("/settings").context["link_stamp"]


def test_the_first_verified_sign_in_binds_the_subject_and_then_only_it_counts(signs_on, root, person):
    assert who(signs_on("one", **ANA)) == "ana"
    reused = signs_on("two", **ANA)
    assert (who(reused), "taken up by another account" in words(reused)) == ("", True)
    assert "already has that email" in words(
        root.sends(PEOPLE, do="invite", name="bo", role="viewer", email=ANA["email"])
    )

    renamed = signs_on("one", email="ana.b@example.com", email_verified=True)
    call_command("user", "add", "bo", "--email", ANA["email"])
    assert (who(renamed), who(signs_on("two", **ANA))) == ("ana", "bo")

    root.sends(PEOPLE, do="unlink", person=person.model.pk)
    root.sends(PEOPLE, do="deactivate", person=Person.objects.get(username="bo").pk)
    assert [who(renamed), who(signs_on("one", **ANA)), who(signs_on("two", **ANA))] == ["", "", ""]


def test_a_stranger_and_an_unverified_address_stay_out(signs_on):
    for claims, cause in (
        (ANA | {"email": "eve@example.com"}, "no invitation for eve@example.com"),
        (ANA | {"email_verified": False}, "not verified"),
        (ANA | {"email_verified": "false"}, "not verified"),
        ({"email": ANA["email"]}, "not verified"),
    ):
        page = signs_on("eve", **claims)
        assert (page.status_code, who(page), cause in words(page)) == (403, "", True)
    assert (Person.objects.count(), SignOn.objects.get().subject) == (1, "")


def test_a_callback_works_once_and_only_in_the_browser_that_began(provider, client):
    provider.knows("one", **ANA)
    callback = provider.answers(client.get("/sign-on", {"next": "/history?q=a"}).url, sub="one")
    assert Client().get(callback).status_code == 400
    assert client.get(callback).url == "/history?q=a"
    assert "already signed in" in words(client.get(callback, follow=True))
    client.post("/sign-out")
    replayed = client.get(callback)
    assert (replayed.status_code, who(replayed)) == (400, "")


def test_it_never_leads_to_another_site(signs_on):
    for elsewhere in ("https://elsewhere.example/", "//elsewhere.example", "/%5Celsewhere.example", "/%0Ax"):
        assert signs_on("one", start=f"/sign-on?next={elsewhere}", **ANA).redirect_chain == [("/", 302)]


def test_a_person_links_their_own_account_after_a_fresh_sign_in(signs_on, new_person):
    signs_on("one", **ANA)
    page = by_link(new_person("bo"))
    start = linking_address(page)
    assert page.client.get("/sign-on/link").status_code == 403
    assert "prompt=login" in page.client.get(start).url
    assert "linked to someone else" in words(signs_on("one", page.client, start))
    assert "Your account is linked" in words(signs_on("two", page.client, start))
    assert who(signs_on("two")) == "bo"

    session = page.client.session
    session["signed_in_at"] -= 16 * 60
    session.save()
    assert "last 15 minutes" in words(page.client.get(start))


def test_a_wrong_issuer_is_refused(signs_on, provider, configure, client, monkeypatch):
    discover = oidc._discover

    def expecting_another(app):
        discover(app)["issuer"] = "https://other.example"
        return app.server_metadata

    with monkeypatch.context() as patch:
        patch.setattr(oidc, "_discover", expecting_another)
        page = signs_on("one", **ANA)
    assert (page.status_code, who(page)) == (502, "")

    configure(oidc_issuer=provider.url.replace("//", "//inbox:x@"))
    assert "another issuer" in words(client.get("/sign-on"))


def test_a_subject_of_a_former_provider_needs_a_new_invitation(signs_on, root, person, configure):
    configure(url="")
    SignOn.objects.update(issuer="https://former.example", subject="one")
    assert [finding.level for finding in examine() if finding.part == "sign-on"] == ["warn"]
    configure(url="http://inbox.test")
    assert who(signs_on("one", **ANA)) == ""
    root.sends(PEOPLE, do="email", person=person.model.pk, email=ANA["email"])
    assert who(signs_on("one", **ANA)) == "ana"


def test_an_invitation_ends_with_its_makers_rights(signs_on, root, admin, new_person):
    new_person("second", "admin")
    root.sends(PEOPLE, do="invite", name="spare", role="admin", email="root@home.example")
    root.sends(PEOPLE, do="role", person=admin.model.pk, role="viewer")
    assert who(signs_on("home", email="root@home.example", email_verified=True)) == ""
    assert who(signs_on("one", **ANA)) == "ana"


def test_a_refusal_by_the_provider_is_a_page_without_the_secret(
    signs_on, provider, client, configure, caplog
):
    denied = client.get(provider.answers(client.get("/sign-on").url, action="deny"))
    assert (denied.status_code, "cancelled" in denied.text) == (403, True)
    configure(oidc_client_secret="swordfish")
    page = signs_on("one", **ANA)
    assert (page.status_code, "invalid_client" in page.text, "invalid_client" in caplog.text) == (
        502,
        True,
        True,
    )
    assert "swordfish" not in page.text + caplog.text + repr(current())


def test_a_provider_that_hangs_or_is_down_leaves_links_working(
    provider, configure, client, person, monkeypatch
):
    monkeypatch.setattr(oidc, "READ_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        configure(url="", oidc_issuer=f"http://127.0.0.1:{silent.getsockname()[1]}")
        hung = client.get("/sign-on")
    for page in (hung, client.get("/sign-on")):
        assert (page.status_code, "does not answer" in page.text) == (503, True)
    assert [finding.level for finding in examine() if finding.part == "sign-on"] == ["FAIL"]
    assert who(by_link(person)) == "ana"


def test_passwords_are_off_only_while_that_provider_is_set(signs_on, root, admin, person, configure):
    def password_works():
        return Client().post("/sign-in", {"username": "ana", "password": "a long phrase"}).status_code == 302

    person.model.set_password("a long phrase")
    person.model.save()
    assert "Link your own account first" in words(root.sends(PEOPLE, do="passwords-off"))
    signs_on("boss", client := by_link(admin).client, linking_address(client.get("/")))
    root.sends(PEOPLE, do="passwords-off")

    assert not password_works()
    assert 'type="password"' not in Client().get("/sign-in").text
    page = by_link(person)
    assert ("Link your account" in page.text, 'type="password"' in page.text) == (True, False)
    assert (
        root.sends(
            "/settings", do="password", password="a new phrase", password_again="a new phrase"
        ).status_code
        == 409
    )
    assert welcome("http://inbox.test").admin is None

    configure(oidc_issuer="https://next.example")
    assert password_works()
    configure(oidc_issuer="", oidc_client_id="", oidc_client_secret="")
    assert password_works()
    assert welcome("http://inbox.test").link_token
    assert root.sends(PEOPLE, do="passwords-off").status_code == 409


def test_signing_on_in_a_browser(provider, site, configure, open_page):
    configure(**provider.settings_for(site))
    provider.knows("one", **ANA)
    page = open_page(None, "/history")
    # The provider's page names a style sheet on the internet.
    page.route("https://**", lambda route: route.abort())
    page.get_by_role("link", name="Use single sign-on").click()
    page.get_by_placeholder("sub").fill("one")
    page.get_by_role("button", name="Authorize").click()
    page.wait_for_url(f"{site}/history")
    assert "ana" in page.locator("#menu").text_content()
