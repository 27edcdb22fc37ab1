"""`blocker mcp`, started as the settings say and driven by the MCP SDK's own client."""

import asyncio
import json
import os
import tomllib

import mcp
import pytest
from mcp import StdioServerParameters

from tests.client.shell import run_shell
from tests.mcp.clients import post, tool_call

REPORT = {"action": "Approve the price change", "kind": "policy", "options": ["ship", "hold"]}


def connect(server, mode):
    """With neither the address nor the token in its environment, as when an editor starts it."""
    env = {"HOME": os.environ["HOME"]}
    return mcp.Client(
        StdioServerParameters(command=server["command"], args=server["args"], env=env), mode=mode
    )


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_a_report_is_answered_and_an_outage_loses_none(blocker, agent, person, front, home, mode, account):
    # The server loads its MCP code at the first call, which can outlast the bridge's patience at opening.
    post(account, tool_call("get_brief", "{}")).raise_for_status()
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
