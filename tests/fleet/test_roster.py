"""The Agents page."""

import re

from axe_playwright_python.sync_playwright import Axe
from django.db import connection
from django.test.utils import CaptureQueriesContext

from inbox.models import Event
from inbox.models.heartbeats import Heartbeat


def lines_of(client):
    """The words of each line of the table."""
    body = client.get("/agents").text.partition("<tbody>")[2].partition("</tbody>")[0]
    return [" ".join(re.sub("<[^>]*>", "", line).split()) for line in body.split("</tr>")[:-1]]


def forget_address(name):
    return f"/agents/{Heartbeat.objects.get(agent__name=name).pk}/forget"


def test_it_shows_states_last_beats_open_rows_and_who_waits_on_whom(crew, outage, new_person, client):
    rows = [crew["quiet"].files(f"Question {n}").id for n in range(5)]
    crew.add("unused")
    crew.beat("gamma", "beta", "<i>ghost")
    client.force_login(new_person("vera", "viewer").model)
    lines = [re.sub(r"\d+s ago", "0s ago", line) for line in lines_of(client)]
    assert lines == [
        f"alpha Silent #{outage.id} 3m ago every 1m page 7 beta, gamma #{outage.id}",
        "beta Degraded by alpha 1m ago every 1m alpha",
        "gamma Degraded by alpha 0s ago every 1m beta, &lt;i&gt;ghost unknown",
        f"quiet No heartbeat #{rows[0]} #{rows[1]} #{rows[2]} 2 more",
        "unused No heartbeat",
    ]


def test_it_takes_no_more_queries_for_more_agents_and_has_pages(crew, outage, person, client):
    def queries():
        with CaptureQueriesContext(connection) as seen:
            client.get("/agents")
        return len(seen)

    client.force_login(person.model)
    few = queries()
    model, now = crew["atlas"].model, crew.clock.now
    Heartbeat.objects.bulk_create(
        Heartbeat(agent=model, instance=str(n), at=now, waits_on=["gamma"]) for n in range(120)
    )
    assert queries() <= few
    assert "101 to 123 of 123" in client.get("/agents?page=" + "9" * 30).text


def test_only_a_responder_forgets_and_only_by_a_post(crew, outage, person, new_person, client):
    address = forget_address("alpha")
    assert [client.get("/agents").status_code, client.post(address).status_code] == [302, 302]
    client.force_login(new_person("vera", "viewer").model)
    assert client.post(address).status_code == 403
    client.force_login(person.model)
    assert client.get(address).status_code == 405
    assert "already been forgotten" in client.post(f"/agents/{10**30}/forget", follow=True).text
    assert person.lists() == [outage]


def test_forgetting_a_copy_closes_its_outage_and_leaves_the_others_degraded(open_page, crew, outage, person):
    page = open_page(person, "/agents")
    assert Axe().run(page).response["violations"] == []
    page.on("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Forget alpha").click()
    page.get_by_text("alpha is no longer watched").wait_for()
    crew.work(1, beta="alpha", gamma="beta")
    assert (person.lists(), crew.beat("gamma", "beta").mode) == ([], "degraded")
    assert Event.objects.filter(actor="ana", detail="forgot the heartbeat of alpha").exists()


def test_an_old_beat_is_not_shown_as_work(crew, person, client):
    crew.beat("alpha")
    crew.beat("beta", every=None)
    client.force_login(person.model)
    assert [line.split()[1] for line in lines_of(client)] == ["Working", "Working"]
    crew.clock.skip(minutes=6)
    assert [line.split()[1] for line in lines_of(client)] == ["Late", "Unwatched"]


def test_the_open_page_follows_a_death_and_keeps_the_focus(open_page, crew, person):
    crew.beat("alpha")
    page = open_page(person, "/agents")
    page.get_by_role("button", name="Forget alpha").focus()
    crew.work(3)
    page.get_by_text("1 silent").wait_for()
    assert page.locator(":focus").get_attribute("aria-label") == "Forget alpha"
    assert page.locator("#roster").count() == 1
