"""What holds for every form: a redirect after success, secrets shown once, and errors beside their field."""

import pytest
from django.contrib.sessions.models import Session

from inbox.models import Event, Person
from tests.support.visitors import Visitor, hidden, shown

PEOPLE, AGENTS = "/settings/people", "/settings/agents"


@pytest.fixture(params=["token", "invite", "link", "reactivate", "add", "rotate"])
def secret_form(request, root, person, agent):
    """The address and fields of a form that makes a secret, and the id of the element that shows it."""
    do, one_agent = request.param, f"{AGENTS}/{agent.model.pk}"
    Person.objects.filter(pk=person.model.pk).update(is_active=do != "reactivate")
    address = {"token": "/settings", "add": AGENTS, "rotate": one_agent}.get(do, PEOPLE)
    fields = {"do": do, "name": "Zoë", "role": "viewer", "person": person.model.pk}
    fields["replaces"] = hidden(root.opens(one_agent), "replaces")
    return address, fields, "link" if address == PEOPLE else "token"


def test_a_secret_survives_one_redirect_and_a_reload_repeats_nothing(root, admin, secret_form):
    address, fields, element = secret_form
    redirect = root.client.post(address, fields)
    [key] = (cookie for name, cookie in redirect.cookies.items() if name.startswith("inbox_once"))
    assert (redirect.status_code, key["max-age"], key["httponly"]) == (302, 60, True)
    in_transit = f"{redirect.url} {redirect.cookies} {[s.get_decoded() for s in Session.objects.all()]}"
    events, key_cookie = Event.objects.count(), {key.key: key.value}
    other_browser = Visitor(admin)
    other_browser.client.cookies.load(key_cookie)
    elsewhere = other_browser.opens(redirect.url).text + root.opens("/settings/phone").text
    root.client.head(redirect.url)

    page = root.opens(redirect.url)
    secret = shown(page, element).rpartition("/")[2]
    root.client.cookies.load(key_cookie)
    reloaded = root.opens(redirect.url)

    assert page.cookies[key.key]["max-age"] == 0
    assert secret not in in_transit + elsewhere + reloaded.text
    assert secret.encode().hex() not in in_transit
    assert (reloaded.status_code, Event.objects.count()) == (200, events)


def test_a_secret_whose_cookie_has_expired_is_dropped(root):
    redirect = root.client.post("/settings", {"do": "token"})
    for name in redirect.cookies:
        if name.startswith("inbox_once"):
            del root.client.cookies[name]
    assert "Your new token" not in root.reads("/settings")
    assert root.client.session.get("once /settings") is None


def test_every_bad_field_has_its_error_beside_it_and_keeps_what_was_typed(root, admin):
    root.sends("/rota", do="add", person=admin.model.pk)
    typed = {"length": "2 days", "handover_date": "03/04/2027", "handover_time": "off"}
    page = root.sends("/rota", do="schedule", time_zone="UTC", **typed)

    assert page.status_code == 422
    assert "Each shift lasts 1 week" in page.text
    assert 'name="length" value="2 days"' in page.text
    assert 'id="id_length_error"' not in page.text
    for name in ("handover_date", "handover_time"):
        beside = f'aria-describedby="id_{name}_error"><ul class="errorlist" id="id_{name}_error">'
        assert f'value="{typed[name]}" required aria-invalid="true" {beside}' in page.text
