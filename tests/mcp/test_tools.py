"""The tools, through the SDK's real client on both generations of the protocol."""

import json
import subprocess
import sys

import jsonschema
import pytest

from blocker_client.connect import basic_tools
from tests.mcp.clients import PUBLIC_HOST, connected
from tests.support.live import ROOT

pytestmark = pytest.mark.anyio

REFUND = {
    "action": "Decide whether to refund order 5512",
    "impact": "HIGH",
    "kind": "policy",
    "item": "SHOP-88",
    "attempted": [{"command": "shop refund 5512", "output": "too late"}, "read the terms"],
    "missing": "Authority to refund after 30 days",
    "options": [{"word": "refund", "meaning": "Pay back all 120 EUR"}, "deny"],
    "recommended": "refund",
}


async def test_it_offers_the_current_rules_and_tools_that_any_client_can_read(inbox, bot, mode):
    inbox.python(
        "from inbox.core.state import update_inbox_state; "
        f"update_inbox_state(team_instructions='Never deploy on a {mode} Friday.')"
    )
    async with connected(inbox.url, bot, mode) as session:
        assert (session.client.protocol_version >= "2026") == (mode == "auto")
        assert session.client.instructions == bot.get("/rules").text
        assert f"{mode} Friday" in session.client.instructions
        tools = {tool.name: tool for tool in (await session.client.list_tools()).tools}
    assert {name: tool.input_schema.get("required", []) for name, tool in tools.items()} == {
        "report_blocker": ["action"],
        "check_blocker": ["id"],
        "get_brief": [],
        "preview_brief": [],
        "send_message": ["text", "id"],
        "report_check": ["passed", "id"],
        "close_blocker": ["id"],
        "record_decision": ["chose", "rejected"],
        "heartbeat": [],
    }
    assert [name for name, tool in tools.items() if tool.annotations.read_only_hint] == ["preview_brief"]
    for basic in basic_tools.TOOLS:  # what the bridge offers before it has seen these
        ours, theirs = tools[basic["name"]].input_schema, basic["inputSchema"]
        assert set(theirs["required"]) == set(ours.get("required", []))
        assert theirs["properties"].keys() <= ours["properties"].keys()
    for tool in tools.values():
        assert 50 < len(tool.description) < 2000
        assert "$ref" not in json.dumps(tool.input_schema)
        assert all(field["description"] for field in tool.input_schema["properties"].values())
    jsonschema.validate(REFUND, tools["report_blocker"].input_schema)


async def test_a_blocker_from_its_report_to_its_close(inbox, bot, ana, mode):
    async with connected(inbox.url, bot, mode) as session:
        row = await session.uses("report_blocker", **REFUND)
        assert row == bot.reads(row) | {"asked_digest": row.digest}
        assert row.url == f"https://{PUBLIC_HOST}/b/{row.id}"
        assert (await session.uses("report_blocker", **REFUND, key=None)).repeats == 1
        assert (await session.uses("check_blocker", id=row.id)).status == "open"
        assert "silence is not consent" in session.next_step
        ana.answers(row, "deny", note="Offer a voucher")
        assert "Offer a voucher" in await session.uses("get_brief")
        assert ana.reads(row).collected_at
        assert (await session.uses("check_blocker", id=row.id, wait=3600)).verdict == "deny"
        closed = await session.uses("close_blocker", id=row.id, note="Sent one", claim="mine")
        assert (closed.close_reason, closed.close_note) == ("acted", "Sent one")
        assert "already closed" in await session.is_refused("close_blocker", id=row.id, claim="other")


async def test_an_edit_and_values_arrive_exactly_and_a_secret_does_not(inbox, bot, ana):
    inputs = '["id", {"name": "key", "type": "secret"}]'  # quoted, as some models send a list
    body, edit = '["a long list"]' + " " * 2000, '[\n\t"src/__init__.py"\n]\n'
    async with connected(inbox.url, bot) as session:
        row = await session.uses(
            "report_blocker", action="Run it", body=body, body_format="json", editable=True, inputs=inputs
        )
        assert "body" not in row
        ana.answers(row, "done", body=edit, values={"id": "007", "key": "swordfish"})
        answered = await session.uses("check_blocker", id=row.id)
        assert (answered.body, answered.edited_body) == (body, edit)
        assert answered["values"] == {"id": "007", "key": None}
        assert "use `edited_body`" in session.next_step
        assert f"blocker wait {row.id} --print key" in session.next_step
        assert "swordfish" not in str(answered) + await session.uses("get_brief")


async def test_checks_decisions_and_heartbeats(inbox, bot, ana, mode):
    async with connected(inbox.url, bot, mode) as session:
        row = await session.uses("report_blocker", action="Rotate the key", kind="infra", colour="red")
        assert "`colour`" in row.advice[-1]
        await session.uses("heartbeat", every="1h", blocked_by=row.id)
        async with connected(inbox.url, bot.as_instance("n%C3%BAmero-2"), mode) as copy:
            pulse = await copy.uses("heartbeat", waits_on=[bot.name, "ghost"], progress=3)
            assert (pulse.mode, pulse.upstream, pulse.unknown) == ("degraded", [bot.name], ["ghost"])
            decision = await copy.uses("record_decision", chose="Tabs", rejected="Spaces")
            assert decision.agent == f"{bot.name}/número-2"
            assert "not yours" in await copy.is_refused("check_blocker", id=row.id)
        ana.answers(row, "done")
        await session.uses("check_blocker", id=row.id)
        assert "call report_check" in session.next_step
        assert (await session.uses("report_check", id=row.id, passed=False, output="401")).status == "open"
        assert (await session.uses("report_check", id=row.id, passed=True)).close_reason == "check"


async def test_values_that_a_model_has_quoted_are_read_and_text_stays_text(inbox, bot):
    async with connected(inbox.url, bot) as session:
        quoted = {"urgent": "False", "options": '["Ship", "hold"]', "attempted": "[ -f key ] || exit"}
        row = await session.uses("report_blocker", action="[1, 2]", item="88", depends_on="", **quoted)
        assert (row.action, row.item, row.urgent) == ("[1, 2]", "88", False)
        assert [option["word"] for option in row.options] == ["Ship", "hold"]
        assert row.attempted[0]["command"] == quoted["attempted"]
        assert (await session.uses("check_blocker", id=f"#{row.id}", wait="0.01")).id == row.id
        assert (await session.uses("heartbeat", waits_on="ghost", progress="007")).unknown == ["ghost"]
        assert "true or false" in await session.is_refused("report_check", id=row.id, passed="yes")
        assert "whole number" in await session.is_refused("close_blocker", id="the last one")


async def test_errors_say_what_to_do(inbox, bot, mode):
    foreign = inbox.agent().files("Not for you")
    async with connected(inbox.url, bot, mode) as session:
        for tool, arguments, advice in [
            ("report_blocker", {}, "`action` is required. Nothing was stored. Correct that"),
            ("report_blocker", {"action": "x", "impact": "dire"}, "must be one of CRITICAL, HIGH"),
            ("report_blocker", {"action": "x", "options": ["two words"]}, "`options[0].word`"),
            ("check_blocker", {"id": foreign.id}, "not yours. get_brief lists"),
            ("close_blocker", {"id": foreign.id}, "not yours"),
            ("check_blocker", {"id": 10**30}, "`id` is NaN, infinite or too large"),
            ("check_blocker", {"id": 1, "wait": -1}, "`wait` must be"),
            (
                "record_decision",
                {"chose": "a", "rejected": "b", "changes_scope": True},
                "call report_blocker",
            ),
            ("heartbeat", {"every": 30}, "such as 30s"),
            ("give_verdict", {"id": foreign.id}, "The tools are report_blocker"),
        ]:
            assert advice in await session.is_refused(tool, **arguments)
    async with connected(inbox.url, inbox.agent(None, "--strict"), mode) as strict:
        said = await strict.is_refused("report_blocker", action="Push to main", kind="refusal")
        assert said.count("Do not try it again.") == 1
    assert bot.lists(status="all") == []


def test_the_manual_s_example(inbox, bot, ana):
    env = inbox.env | {"BLOCKER_URL": inbox.url, "BLOCKER_TOKEN": bot.token}
    argv = [sys.executable, ROOT / "docs/examples/mcp_agent.py"]
    with subprocess.Popen(argv, env=env, stdout=subprocess.PIPE, text=True) as example:
        try:
            number = int(example.stdout.readline().rpartition("/")[2])
            ana.answers(number, "refund")
            assert example.communicate(timeout=60)[0] == "Refunding order 5512\n"
        finally:
            example.kill()
    assert bot.reads(number).close_reason == "acted"


async def test_a_preview_names_an_answer_without_showing_or_collecting_it(inbox, bot, ana):
    async with connected(inbox.url, bot) as session:
        row = await session.uses("report_blocker", **REFUND)
        await session.uses("report_blocker", action="Renew the certificate")
        ana.answers(row.id, "deny", note="Past the deadline")
        preview = await session.uses("preview_brief")
        assert f"waiting for you in get_brief: #{row.id}." in preview
        assert ("Renew the certificate" in preview, "Past the deadline" in preview) == (True, False)
        assert ana.get(f"/blockers/{row.id}").json()["collected_at"] is None
        assert "Past the deadline" in await session.uses("get_brief")
