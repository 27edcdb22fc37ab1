"""The API passes through every middleware, and tells a fault of ours from an outage."""

import pytest
from django.db import connection
from django.test import Client

from inbox.core.logs import SafeFormatter


def last_middleware(get_response):
    def middleware(request):
        response = get_response(request)
        response["X-Reached"] = "yes"
        return response

    return middleware


def test_a_middleware_that_is_added_last_sees_the_api(settings, agent):
    settings.MIDDLEWARE = [*settings.MIDDLEWARE, f"{__name__}.last_middleware"]
    reply = agent.post("/blockers/", {"action": "Pay"})
    assert (reply.status_code, reply.headers["X-Reached"]) == (201, "yes")
    assert (reply.headers["Cache-Control"], "Set-Cookie" in reply.headers) == ("no-store", False)


@pytest.mark.parametrize("path", ["/api/v1/blockers", "/history", "/healthz"])
def test_a_missing_column_is_a_500_whose_log_has_its_cause(person, client, caplog, path):
    def misspell(execute, sql, parameters, *rest):
        if "inbox_" in sql and "inbox_person" not in sql:
            sql, parameters = "SELECT no_such_column", None
        return execute(sql, parameters, *rest)

    client.force_login(person.model)
    client.raise_request_exception = False
    with connection.execute_wrapper(misspell):
        assert client.get(path, headers=person.headers).status_code == 500
    cause, effect = SafeFormatter().format(caplog.records[0]).split("That led to:")
    assert "no_such_column" in cause
    assert "in misspell" in effect


@pytest.mark.parametrize(("path", "status"), [("openapi.json", 200), ("/", 404), ("nothing", 404)])
def test_no_route_of_the_api_asks_for_a_csrf_token(db, path, status):
    reply = Client(enforce_csrf_checks=True).post(f"/api/v1/{path}")
    assert (reply.status_code, "json" in reply["Content-Type"]) == (status, True)


def test_the_spec_names_fields_as_the_replies_do(agent):
    schemas = agent.get("/openapi.json").json()["components"]["schemas"]
    assert "from" in schemas["Message"]["required"]
    assert "for" in schemas["InputField"]["required"]
