"""One JSON-RPC request to the inbox's `/mcp`."""

from __future__ import annotations

from typing import Any

from blocker_client.errors import Unreachable
from blocker_client.transport import Cancellation, Transport, header_value, json_object

Message = dict[str, Any]

VERSION_IN_META = "io.modelcontextprotocol/protocolVersion"


def request_for(method: str, params: Message) -> Message:
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def params_of(message: Message) -> Message:
    return message.get("params") or {}


def send(
    transport: Transport,
    request: Message,
    version: str | None = None,
    *,
    timeout: float | None = None,
    cancellation: Cancellation | None = None,
) -> Message:
    method = str(request["method"])
    headers = {"Accept": "application/json, text/event-stream", "Mcp-Method": header_value(method)}
    if version and method != "initialize":
        headers["Mcp-Protocol-Version"] = header_value(version)
    if method == "tools/call":
        headers["Mcp-Name"] = header_value(str(params_of(request).get("name")))
    response, content = transport.exchange(
        "POST", "/mcp", request, headers, timeout=timeout, cancellation=cancellation
    )
    reply = json_object(content)
    if reply is None or "jsonrpc" not in reply:
        transport.interpret(response, content)
        raise Unreachable(f"{transport.settings.url}/mcp did not answer as an MCP server does.")
    return reply
