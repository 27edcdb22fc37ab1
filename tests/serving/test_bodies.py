"""Bodies that are large, slow or from nobody."""

import asyncio
import socket
from contextlib import ExitStack

import httpx
from django.conf import settings

from inbox.serving import bodies


def begin_upload(stack, site, token, size=990_000):
    connection = stack.enter_context(
        socket.create_connection(("127.0.0.1", httpx.URL(site).port), timeout=20)
    )
    headers = f"Host: localhost\r\nAuthorization: Bearer {token}\r\nContent-Length: {size}"
    connection.sendall(f"POST /api/v1/blockers HTTP/1.1\r\n{headers}\r\n\r\n{{".encode())
    return connection


def test_a_large_body_with_no_good_token_is_refused_before_it_is_sent(site):
    with ExitStack() as stack:
        assert begin_upload(stack, site, "bia_wrong").recv(100).startswith(b"HTTP/1.1 401")
    chunks = iter([b"x" * 50_000] * 4)
    assert httpx.post(f"{site}/api/v1/blockers", content=chunks, trust_env=False).status_code == 401


def test_a_body_that_stalls_is_timed_out(site, agent, monkeypatch):
    monkeypatch.setattr(bodies, "PAUSE_SECONDS", 0.05)
    with ExitStack() as stack:
        for size in (100, 990_000):
            assert begin_upload(stack, site, agent.token, size).recv(100).startswith(b"HTTP/1.1 408")


def test_a_signed_in_person_may_send_a_large_form(site, person, client):
    client.force_login(person.model)
    name, form = settings.SESSION_COOKIE_NAME, {"note": "x" * 100_000}
    cookies = {name: client.cookies[name].value, settings.CSRF_COOKIE_NAME: "a" * 32}
    with httpx.Client(
        base_url=site, cookies=cookies, headers={"X-CSRFToken": "a" * 32}, trust_env=False
    ) as http:
        assert http.post("/note-check", data=form).is_success


def test_one_senders_large_bodies_take_turns_and_hold_up_nobody_elses():
    async def scenario():
        senders, reading, released = iter(["a"] * 20 + ["b"]), [], asyncio.Event()

        async def sender(_):
            return next(senders)

        async def upload(number):
            async def receive():
                reading.append(number)
                await released.wait()
                return {"type": "http.request", "body": b"x" * 100_000}

            scope = {"path": "/api/v1/blockers", "headers": [(b"content-length", b"100000")]}
            async with reader.read(scope, receive) as body:
                return len(body)

        reader = bodies.BodyReader(sender)
        uploads = asyncio.gather(*map(upload, range(21)))
        await asyncio.sleep(0)
        at_first = list(reading)
        released.set()
        return at_first, await uploads

    assert asyncio.run(scenario()) == ([*range(bodies.LARGE_AT_ONCE), 20], [100_000] * 21)
