"""Agents and people as the API sees them, in this process or over a socket."""

import socket

import httpx
from django.test import Client


class Row(dict):
    """A reply whose fields read as attributes."""

    def __getattr__(self, name):
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class InProcess(httpx.BaseTransport):
    """Carries requests to Django without a socket, inside the test's transaction."""

    def __init__(self):
        self._client = Client()

    def handle_request(self, request):
        self._client.cookies.clear()
        headers = {name.decode(): value.decode("latin-1") for name, value in request.headers.raw}
        content_type = headers.pop("Content-Type", "application/octet-stream")
        reply = self._client.generic(
            request.method, request.url.raw_path.decode(), request.read(), content_type, headers=headers
        )
        return httpx.Response(reply.status_code, headers=list(reply.headers.items()), content=reply.content)


class Caller:
    """`get`, `post` and `patch` return the response. The verbs return the row, and insist on success."""

    def __init__(self, http, token, *, name="", headers=None):
        self.http, self.token, self.name = http, token, name
        self.headers = {"Authorization": f"Bearer {token}", **(headers or {})}

    def as_instance(self, instance):
        return Caller(
            self.http, self.token, name=f"{self.name}/{instance}", headers={"Blocker-Instance": instance}
        )

    def request(self, method, path, *, headers=None, **how):
        return self.http.request(method, f"/api/v1{path}", headers=self.headers | (headers or {}), **how)

    def get(self, path, **params):
        return self.request("GET", path, params=params)

    def post(self, path, json=None, **how):
        return self.request("POST", path, json=json, **how)

    def patch(self, path, json):
        return self.request("PATCH", path, json=json)

    def files(self, action, **fields):
        """The row, which compares equal to a later reading of it. `asked_digest` is an attribute only."""
        row = _row(self.post("/blockers", {"action": action, **fields}))
        row.asked_digest = row.pop("asked_digest", None)
        return row

    def reads(self, row, **params):
        return _row(self.get(f"/blockers/{_id(row)}", **params))

    def lists(self, **params):
        return [Row(row) for row in _row(self.get("/blockers", **params))["items"]]

    def edits(self, row, **fields):
        return _row(self.patch(f"/blockers/{_id(row)}", fields))

    def checks(self, row, *, passed, output=""):
        return _row(self.post(f"/blockers/{_id(row)}/checks", {"passed": passed, "output": output}))

    def closes(self, row, **fields):
        return _row(self.post(f"/blockers/{_id(row)}/close", fields))

    def answers(self, row, word, **fields):
        revision = {"revision": row["revision"]} if isinstance(row, dict) else {}
        return _row(self.post(f"/blockers/{_id(row)}/verdict", {"verdict": word, **revision, **fields}))

    def sends_back(self, row, note):
        return _row(self.post(f"/blockers/{_id(row)}/return", {"note": note}))

    def says(self, row, text):
        return _row(self.post(f"/blockers/{_id(row)}/messages", {"text": text}))

    def uploads(self, content):
        return _row(self.post("/attachments", content=content)).id

    def brief(self):
        return self.get("/brief").raise_for_status().text


def _id(row):
    return getattr(row, "id", row)


def _row(response):
    assert response.is_success, f"{response.status_code}: {response.text}"
    return Row(response.json())


def problem(response):
    """A refusal's status, and the field that it names."""
    return response.status_code, response.json().get("field")


def open_wait(port, agent, row):
    """A wait on a bare socket, which a test can read later or drop."""
    connection = socket.create_connection(("127.0.0.1", port), timeout=40)
    headers = f"Host: localhost\r\nConnection: close\r\nAuthorization: Bearer {agent.token}"
    connection.sendall(f"GET /api/v1/blockers/{row.id}?wait=9999 HTTP/1.1\r\n{headers}\r\n\r\n".encode())
    return connection
