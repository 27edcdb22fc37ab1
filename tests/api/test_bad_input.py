import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inbox.blockers.rules.bodies import FilingBody
from inbox.models import Blocker, Dependency, Event


def refusal(reply):
    assert reply.headers["Content-Type"] == "application/problem+json"
    problem = reply.json()
    assert problem["status"] == reply.status_code
    return reply.status_code, problem.get("field", "")


@pytest.mark.parametrize(
    ("body", "status", "field"),
    [
        (b'{"action": ', 400, "body"),
        (b'{"action": "caf\xe9"}', 400, "body"),
        (b"[" * 100_000, 400, "body"),
        (b'{"action": "a", "x": ' + b"[" * 50 + b"]" * 50 + b"}", 422, "x"),
        (b'{"action": "a", "missing": "' + b"x" * 1_100_000 + b'"}', 413, "body"),
        (b'{"action": "a", "attempted": [{"output": NaN}]}', 422, "attempted[0].output"),
        (b'{"action": "a", "depends_on": [1e999]}', 422, "depends_on[0]"),
        (b'{"action": "a", "depends_on": [' + b"9" * 5000 + b"]}", 422, "depends_on[0]"),
        (b'{"action": "a", "depends_on": [9223372036854775808]}', 422, "depends_on[0]"),
        (b"[]", 422, "body"),
        (b"null", 422, "body"),
        (b"", 422, "body"),
        (b"{}", 422, "action"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_bad_body_is_refused_by_name_and_stores_nothing(agent, body, status, field):
    assert refusal(agent.post("/blockers", content=body)) == (status, field)
    assert not Blocker.objects.exists()


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"action": 5}, "action"),
        ({"action": " \n"}, "action"),
        ({"action": "x" * 1001}, "action"),
        ({"urgent": "yes"}, "urgent"),
        ({"impact": "SEVERE"}, "impact"),
        ({"kind": "misc"}, "kind"),
        ({"item": "x" * 256}, "item"),
        ({"attempted": "ls"}, "attempted"),
        ({"attempted": [3]}, "attempted[0]"),
        ({"options": ["two words"]}, "options[0].word"),
        ({"options": ["go", "ACK"]}, "options[1].word"),
        ({"options": ["x" * 25]}, "options[0].word"),
        ({"options": ["go\u202e"]}, "options[0].word"),
        ({"options": ["go", "GO"]}, "options"),
        ({"options": list("abcdefghij")}, "options"),
        ({"options": ["go"], "recommended": "stay"}, "recommended"),
        ({"depends_on": [True]}, "depends_on[0]"),
        ({"depends_on": [987654]}, "depends_on"),
        ({"filed_at": "10/05/2026"}, "filed_at"),
        ({"filed_at": "2999-01-01"}, "filed_at"),
        ({"filed_at": "0001-01-01T00:00:00+14:00"}, "filed_at"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_bad_value_is_refused_by_name_and_stores_nothing(agent, fields, field):
    reply = agent.post("/blockers", {"action": "Help", **fields})
    assert refusal(reply) == (422, field)
    assert f"`{field}`" in reply.json()["detail"]
    assert not Event.objects.filter(kind="filed").exists()
    assert not Blocker.objects.exists()


def test_a_circular_dependency_changes_nothing(agent):
    first = agent.files("First")
    second = agent.files("Second", depends_on=[first.id])
    third = agent.files("Third", depends_on=[second.id])
    for other in (first, third):
        reply = agent.post("/blockers", {"action": "First", "depends_on": [other.id], "missing": "new"})
        assert refusal(reply) == (422, "depends_on")
        assert "circular" in reply.json()["detail"]
    assert agent.reads(first) == first
    assert Dependency.objects.count() == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_is_read_as_curl_and_powershell_send_it(agent, encoding):
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    reply = agent.post(
        "/blockers/", content='{"action": "Café & 100%\nfree"}'.encode(encoding), headers=headers
    )
    assert (reply.status_code, reply.json()["action"]) == (201, "Café & 100%\nfree")


def test_messy_output_is_cleaned_and_never_refused(agent):
    messy = "\x1b[31mred\x1b[0m \x00 \ud800"
    body = {
        "action": messy,
        "item": messy,
        "key": messy,
        "attempted": [{"output": messy, messy: 1}],
        messy: 1,
    }
    row = agent.post("/blockers", content=json.dumps(body)).json()
    assert row["action"] == row["item"] == row["attempted"][0]["output"] == "red <U+0000> <U+D800>"


@pytest.mark.parametrize(
    ("path", "status", "field"),
    [
        ("/blockers?status=pending", 422, "status"),
        ("/blockers?limit=0", 422, "limit"),
        ("/blockers?limit=many", 422, "limit"),
        ("/blockers?cursor=%00", 422, "cursor"),
        ("/blockers/1?wait=nan", 422, "wait"),
        ("/blockers/1?wait=-1", 422, "wait"),
        ("/blockers/x", 422, "id"),
        ("/blockers/" + "9" * 30, 404, "id"),
        ("/readiness", 422, "item"),
        ("/nothing", 404, ""),
        ("/decisions", 405, ""),
    ],
)
def test_a_bad_query_is_refused_by_name(agent, path, status, field):
    assert refusal(agent.request("GET", path)) == (status, field)


def test_nul_in_a_filter_finds_nothing(person):
    assert person.lists(item="a\x00", agent="b\x00/c\x00") == []
    assert person.get("/readiness", item="a\x00", project="\x00").json()["ready"] is True


ANY_TEXT = st.text(st.characters(exclude_categories=()), max_size=12)
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | ANY_TEXT,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["word", "meaning", "output"]) | ANY_TEXT, inner, max_size=3)
    ),
    max_leaves=5,
)


@settings(max_examples=150)
@given(st.dictionaries(st.sampled_from(list(FilingBody.model_fields)), ANY_JSON, max_size=2))
def test_any_json_is_stored_or_refused(agent, fields):
    assert agent.post("/blockers", content=json.dumps({"action": "Help", **fields})).status_code in (
        200,
        201,
        422,
    )


def test_a_parameter_left_blank_is_absent(agent):
    row = agent.files("Rotate the key")
    assert [found.id for found in agent.lists(status="", item="", agent="", limit="", cursor="")] == [row.id]
    assert agent.reads(row, wait="").id == row.id
    assert refusal(agent.get("/readiness", item="")) == (422, "item")


def test_a_host_that_is_not_served_is_told_which_setting_admits_it(agent, settings):
    settings.ALLOWED_HOSTS = ["inbox.example"]
    reply = agent.get("/me")
    assert refusal(reply) == (400, "Host")
    assert "INBOX_EXTRA_HOSTS" in reply.json()["detail"]
