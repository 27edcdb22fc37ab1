"""An inbox from before rows carried things: it lacks their routes, and drops their fields."""

import json
from pathlib import Path

import pytest

from blocker_client import Client, Refused
from tests.client.carrying import picture

NEW_ROUTES = ("/attachments", "/messages", "/secrets/")
NEW_FIELDS = ("body", "body_format", "editable", "links", "attachments", "inputs", "values", "messages")
NO_ROUTE = (404, {"Content-Type": "application/problem+json"}, b'{"detail": "There is no such route."}')
PARTS = {
    "body": ["--body", "shot.txt"],
    "attachments": ["--attach", "shot.png"],
    "inputs": ["--input", "id"],
    "links": ["--link", "https://shop.example"],
    "declines": ["--option", "yes", "--option", "later", "--declines", "later"],
}


@pytest.fixture(autouse=True)
def older(agent, front):
    def without_new_fields(content):
        fields = json.loads(content)
        return json.dumps({name: fields[name] for name in fields if name not in NEW_FIELDS}).encode()

    def serve(request):
        if any(route in request.path for route in NEW_ROUTES):
            return NO_ROUTE
        if request.body:
            request.body = without_new_fields(request.body)
            request.headers.replace_header("Content-Length", str(len(request.body)))
        status, headers, content = request.ask_upstream(front.upstream)
        return status, headers, without_new_fields(content)

    Path("shot.txt").write_text("Draft")
    Path("shot.png").write_bytes(picture())
    front.fault = serve
    return serve


@pytest.mark.parametrize("part", PARTS)
def test_a_filing_goes_through_and_says_what_was_ignored(blocker, agent, part):
    result = blocker("file", "Look", *PARTS[part])
    assert f"too old for `{part}`: it ignored that on #{result.ok()}" in result.err


@pytest.mark.parametrize("command", [["ask"], ["file", "--exact"]])
@pytest.mark.parametrize("part", ["body", "attachments", "inputs"])
def test_nobody_is_asked_to_approve_what_they_cannot_see(blocker, agent, command, part):
    said = blocker(*command, "Look", *PARTS[part]).failed(1)
    assert f"too old for `{part}`" in said
    assert agent.list(status="all") == []


def test_a_plain_question_works_without_a_word_of_it(blocker, answered):
    answered("done", note="Go")
    result = blocker("ask", "Deploy", "--print", "note", "--until-message")
    assert (result.ok(), "too old" in result.err) == ("Go", False)


def test_a_question_that_an_old_server_took_during_an_upgrade_is_withdrawn(blocker, agent, front, older):
    front.fault = lambda request: None if request.path.endswith("/attachments") else older(request)
    assert "was withdrawn" in blocker("ask", "Look", *PARTS["body"]).failed(1)
    assert [row.close_reason for row in agent.list(status="all")] == ["withdrawn"]


def test_a_kept_question_is_set_aside(blocker, agent, front, older):
    front.go_away()
    Client(retries=0).file("Look", exact=True, body="Draft")
    front.fault = older
    assert "too old for `body`" in blocker("flush").failed(1)
    assert agent.list() == []


def test_the_new_calls_say_that_the_inbox_is_too_old(agent, caplog):
    number = agent.file("Look").id
    calls = {
        "pictures": lambda: agent.attach("shot.png"),
        "messages": lambda: agent.reply(number, "Zoë"),
        "secrets": lambda: agent.secret(number, "key"),
    }
    for what, call in calls.items():
        with pytest.raises(Refused, match=f"too old for {what}") as refusal:
            call()
        assert refusal.value.code == "older_inbox"
    agent.revise(number, body="Draft", attachments="shot.png")
    assert "too old for `body`, `attachments`" in caplog.text
