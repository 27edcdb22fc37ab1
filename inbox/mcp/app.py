"""The MCP server, put together. It is stateless, so any web process can take any request."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import ASGIApp

from inbox.mcp.calls import Host
from inbox.mcp.gate import CALL, Gate
from inbox.mcp.tools import TOOLS, call_tool


@asynccontextmanager
async def serving(host: Host) -> AsyncIterator[ASGIApp]:
    # The low-level server, because the API's bodies read the arguments, and word their own refusals.
    server: Server[Any] = Server(
        "blocker-inbox",
        title="Blocker Inbox",
        version=version("blocker-inbox"),
        on_list_tools=_list_tools,
        on_call_tool=_call_tool,
        get_tool_input_schema=lambda _: None,  # No argument is mirrored in a header.
    )
    sdk = StreamableHTTPSessionManager(server, stateless=True, json_response=True)
    async with sdk.run():
        yield Gate(host, sdk)


async def _list_tools(_: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
    return types.ListToolsResult(tools=[tool.listing for tool in TOOLS.values()])


async def _call_tool(
    context: ServerRequestContext[Any], params: types.CallToolRequestParams
) -> types.CallToolResult:
    assert context.request is not None  # The request is None only on the stdio transport.
    return await call_tool(params.name, context.request.scope[CALL])
