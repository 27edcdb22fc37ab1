"""The systemd units behind nginx under a path prefix, and the Compose services behind Caddy."""

import re
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urljoin, urlsplit

import httpx
import pytest

from tests.deploy.files import DOMAIN, run
from tests.deploy.stack import Stack
from tests.support.live import ROOT
from tests.support.processes import eventually
from tests.support.services import Redis

ORIGIN = f"https://{DOMAIN}"
PASSWORD = "correct horse battery"
SET_PASSWORD = f"""
from django.contrib.auth.hashers import make_password
from inbox.models import Person
Person.objects.filter(username="ana").update(password=make_password({PASSWORD!r}))
"""

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=["units", "compose"])
def stack(request, tmp_path_factory, postgres):
    folder = tmp_path_factory.mktemp(request.param)
    with (
        Redis(folder) as redis,
        Stack(
            folder, kind=request.param, database_url=postgres.new_database(), redis_url=redis.url
        ) as running,
    ):
        yield running


def submit(visitor, url, *, headers=None, **fields):
    """Fetches a form and posts it, as a browser would."""
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', visitor.get(url).text)[1]
    data = {"csrfmiddlewaretoken": token, **fields}
    return visitor.post(url, data=data, headers={"Origin": ORIGIN, **(headers or {})})


def test_processes_that_start_together_migrate_once(stack):
    eventually(lambda: all("Using PostgreSQL" in process.output for process in stack.roles.values()))
    assert sum("now migrated" in process.output for process in stack.roles.values()) == 1
    assert all(process.is_running for process in stack.roles.values())


def test_the_worker_and_beat_take_over_and_the_health_checks_say_so(stack):
    eventually(lambda: stack.http.get("/healthz").json().get("scheduler") == "running")
    if stack.services:
        assert all(stack.is_healthy(role) for role in stack.roles)


def test_djangos_deployment_check_passes(stack):
    check = ["check", "--deploy", "--fail-level", "WARNING"]
    result = run(sys.executable, ROOT / "manage.py", *check, env=stack.env)
    assert (result.returncode, result.stdout) == (0, "System check identified no issues (0 silenced).\n")


def test_a_link_signs_in_with_secure_cookies_and_every_address_on_the_page_works(stack):
    row = stack.agent().files("Approve the release")
    link = stack.command("user", "link", "admin")
    assert link.startswith(f"{stack.public_url}/link/")
    with stack.visitor() as visitor:
        reply = submit(visitor, link)
        assert urljoin(link, reply.headers["Location"]) == f"{stack.public_url}/"
        assert {
            cookie.name.split("_")[1]: cookie.secure
            for cookie in visitor.cookies.jar
            if "inbox_" in cookie.name
        } == {
            "session": True,
            "csrftoken": True,
        }
        assert "max-age=" in reply.headers["Strict-Transport-Security"]

        pages = [visitor.get(url).raise_for_status().text for url in (f"{stack.public_url}/", row.url)]
        found = {urljoin(row.url, path) for path in re.findall(r'(?:href|src)="(/[^"]*)"', "".join(pages))}
        assert any(url.endswith(".css") for url in found)
        assert {url: status for url in found if (status := visitor.get(url).status_code) >= 400} == {}
        forms = re.findall(r'(?:action|hx-get|hx-post)="(/[^"]*)"', "".join(pages))
        assert [path for path in forms if not path.startswith(urlsplit(stack.public_url).path + "/")] == []


def test_other_hosts_and_origins_are_refused(stack):
    with stack.visitor() as visitor:
        elsewhere = {"Origin": "https://other.example"}
        assert submit(visitor, "/sign-in", headers=elsewhere, username="a", password="b").status_code == 403
    with httpx.Client(base_url=stack.url, trust_env=False) as direct:
        assert direct.get("/sign-in", headers={"Host": "other.example"}).status_code == 400
        plain = direct.get("/sign-in", headers={"Host": DOMAIN, "X-Forwarded-Proto": "http"})
        assert plain.headers["Location"] == f"{stack.public_url}/sign-in"


def test_a_wait_is_held_through_the_proxy_and_wakes_with_the_word(stack):
    agent, person = stack.agent(), stack.person()
    row = agent.files("Ship it?", options=["ship", "hold"])
    assert row.url == f"{stack.public_url}/b/{row.id}"
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(agent.reads, row, wait=50)
        eventually(lambda: "inbox_waiters 1" in person.http.get("/metrics", headers=person.headers).text)
        person.answers(row, "ship")
        assert waiting.result(30).verdict == "ship"


def test_the_limit_on_a_body_is_the_inboxs_own(stack):
    agent = stack.agent()
    assert agent.post("/blockers", {"action": "Large", "attempted": ["x " * 495_000]}).status_code == 201
    refused = agent.post("/blockers", {"action": "Too large", "attempted": ["x " * 550_000]})
    assert (refused.status_code, refused.json()["status"]) == (413, 413)


def test_throttling_sees_the_real_client_whatever_it_claims(stack):
    stack.command("user", "add", "ana")
    stack.python(SET_PASSWORD)

    def signs_in(source, password, claims, *, past_the_proxy=False):
        with stack.visitor(source, past_the_proxy=past_the_proxy) as visitor:
            headers = {"X-Forwarded-For": claims, "X-Real-IP": claims, "Forwarded": f"for={claims}"}
            return submit(visitor, "/sign-in", headers=headers, username="ana", password=password).status_code

    guesses = [signs_in("127.0.0.2", "guess", claims=f"127.0.0.{3 + number}") for number in range(5)]
    assert guesses == [200, 200, 200, 200, 429]
    assert signs_in("127.0.0.2", PASSWORD, claims="127.0.0.9") == 429
    assert signs_in("127.0.0.2", PASSWORD, claims="127.0.0.9", past_the_proxy=True) == 429
    assert signs_in("127.0.0.3", PASSWORD, claims="127.0.0.2") == 302


def test_all_stop_cleanly_and_no_log_of_the_proxy_holds_a_sign_in_link(stack):
    """It ends the stack, so it comes last."""
    link = stack.command("user", "link", "admin")
    assert stack.http.get(link).status_code == 200
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda process: process.stop(), stack.roles.values())) == [0, 0, 0]
    assert stack.http.get(link).status_code == 502
    assert stack.http.get("/static/inbox.css", headers={"Referer": link}).status_code == 502
    if stack.services:
        assert not stack.is_healthy("web")

    eventually(lambda: len(re.findall(r'"status":502|" 502 ', stack.proxy.logs)) == 2)
    assert link.rpartition("/")[2] not in stack.proxy.logs
