"""`blocker mcp`, started as the settings say and driven by the MCP SDK's own client."""

import asyncio
import json
import os
import subprocess
import time
import tomllib

import mcp
import pytest
from mcp import StdioServerParameters

from tests.client.front import HANG_UP, STAY_SILENT
from tests.client.shell import run_shell
from tests.support.processes import eventually

REPORT = {"action": "Approve the price change", "kind": "policy", "options": ["ship", "hold"]}


def connect(server, mode):
    """With neither the address nor the token in its environment, as when an editor starts it."""
    env = {"HOME": os.environ["HOME"]}
    return mcp.Client(
        StdioServerParameters(command=server["command"], args=server["args"], env=env), mode=mode
    )


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_a_report_is_answered_and_an_outage_loses_none(blocker, agent, person, front, home, mode):
    blocker("setup", "codex").ok()
    server = tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"]["blocker-inbox"]

    async def online():
        async with connect(server, mode) as session:
            assert agent.rules().splitlines()[-1] in session.instructions
            tools = {tool.name for tool in (await session.list_tools()).tools}
            assert not (await session.call_tool("report_blocker", REPORT)).is_error
            (number,) = person.sees(1)
            waiting = asyncio.create_task(session.call_tool("check_blocker", {"id": number, "wait": 50}))
            assert "price change" in (await session.call_tool("get_brief", {})).content[0].text
            person.answers(number, "hold", note="Not before Monday")
            assert "Not before Monday" in (await waiting).content[0].text
            return tools, session.protocol_version

    async def offline():
        async with connect(server, mode) as session:
            tools = {tool.name for tool in (await session.list_tools()).tools}
            kept = await session.call_tool("report_blocker", {"action": "The shop is down", "urgent": True})
            assert "NOBODY HAS BEEN PAGED" in kept.content[0].text
            assert (await session.call_tool("get_brief", {})).is_error
            front.come_back()
            assert "The shop is down" in (await session.call_tool("get_brief", {})).content[0].text
            return tools, session.protocol_version

    tools, version = asyncio.run(online())
    assert "report_blocker" in tools
    assert (version >= "2026") == (mode == "auto")
    front.go_away()
    assert asyncio.run(offline()) == (tools, version)


def test_nonsense_and_a_wrong_token_get_answers_that_name_the_cause(agent):
    call = {"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": {"name": "get_brief"}}
    lines = run_shell("BLOCKER_TOKEN=wrong blocker mcp", input=f"nonsense\n\n{json.dumps(call)}\n").stdout
    nonsense, refused = map(json.loads, lines.splitlines())
    assert nonsense["error"]["code"] == -32700
    assert (refused["id"], refused["result"]["isError"]) == (7, True)
    assert "BLOCKER_TOKEN" in refused["result"]["content"][0]["text"]


def opening(version):
    """The protocol version, the instructions and the tools' names that a client of this version gets."""
    hello = {"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    with subprocess.Popen(
        ["blocker", "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as bridge:

        def ask(method, params):
            request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            print(json.dumps(request), file=bridge.stdin, flush=True)
            return json.loads(bridge.stdout.readline())["result"]

        agreed, tools = ask("initialize", hello), ask("tools/list", {})["tools"]
    return agreed["protocolVersion"], agreed["instructions"], {tool["name"] for tool in tools}


@pytest.mark.parametrize(("asked", "agreed"), [("2025-06-18", "2025-06-18"), ("2031-01-01", "2025-11-25")])
def test_after_setup_a_silent_inbox_does_not_delay_the_tools(blocker, agent, front, asked, agreed):
    blocker("setup", "cursor").ok()
    rules = agent.rules()
    front.fault, started = STAY_SILENT, time.monotonic()
    version, instructions, tools = opening(asked)
    assert (version, instructions, "heartbeat" in tools) == (agreed, rules, True)
    assert time.monotonic() - started < 8


def test_the_cache_follows_an_upgraded_inbox(blocker, agent, front, home):
    blocker("setup", "cursor").ok()
    for path in home.glob(".local/state/blocker/agents/*/mcp/*.json"):
        path.write_text(path.read_text().replace("heartbeat", "old_tool"))
    eventually(lambda: "heartbeat" in opening("2025-11-25")[2])
    front.go_away()
    assert "heartbeat" in opening("2025-11-25")[2]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_with_no_cache_and_no_inbox_a_report_is_still_kept(blocker, agent, front, person, mode):
    blocker("login", front.url).ok()
    front.fault = HANG_UP

    async def report():
        async with connect({"command": "blocker", "args": ["mcp"]}, mode) as session:
            assert (session.protocol_version >= "2026") == (mode == "auto")
            assert "report_blocker" in {tool.name for tool in (await session.list_tools()).tools}
            return (await session.call_tool("report_blocker", REPORT)).content[0].text

    assert "kept on this machine" in asyncio.run(report())
    front.come_back()
    blocker("flush").ok()
    assert len(person.sees(1)) == 1
