"""The SDK's own client, and bare requests for what it would never send."""

import contextlib
import json

from tests.support.callers import Row

PUBLIC_HOST = "inbox.example.org"
JSON_HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


class Session:
    def __init__(self, client):
        self.client = client

    async def uses(self, tool, **arguments):
        """What the tool returned, which its first text must say too."""
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        if result.structured_content is None:
            return result.content[0].text
        data = dict(result.structured_content)
        self.next_step = data.pop("next_step", None)
        first, *rest = (each.text for each in result.content)
        assert (json.loads(first), rest) == (data, [self.next_step] if self.next_step else [])
        return Row(data)

    async def is_refused(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.content
        return result.content[0].text


@contextlib.asynccontextmanager
async def connected(url, caller, mode="auto"):
    import httpx2  # Collecting the other tests should not pay for these.
    import mcp
    from mcp.client.streamable_http import streamable_http_client

    headers = caller.headers | {"Host": PUBLIC_HOST}
    limits = httpx2.Limits(max_connections=None)
    async with (
        httpx2.AsyncClient(headers=headers, timeout=90, limits=limits, trust_env=False) as http,
        mcp.Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield Session(client)


def tool_call(tool, arguments="{}"):
    """`arguments` is JSON as text, so that it can be faulty."""
    params = f'{{"name": "{tool}", "arguments": {arguments}}}'
    return f'{{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {params}}}'


def post(caller, body, **headers):
    return caller.http.post("/mcp", content=body, headers=JSON_HEADERS | caller.headers | headers)
