"""The replies that open a conversation: either handshake, and the list of tools.

A coding agent that does not get them in time has no tools until it is restarted, so they never depend on the
inbox. They come from a cache, which each request refreshes, or else from what the client itself knows.
"""

from __future__ import annotations

import threading
from contextlib import suppress
from queue import Empty, SimpleQueue

from blocker_client import __version__, state
from blocker_client.connect import basic_tools, rpc
from blocker_client.connect.rpc import Message
from blocker_client.errors import BlockerError, Unreachable
from blocker_client.settings import Settings
from blocker_client.transport import Transport

METHODS = ("initialize", "server/discover", "tools/list")
_WITH_INITIALIZE = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
_WITH_DISCOVER = "2026-07-28"
_CLIENT = {"name": "blocker-client", "version": __version__}
_GRACE = 0.2  # a healthy inbox answers within it, so new rules and tools count from the next start
_PATIENCE_WITHOUT_CACHE = 2.0
_REQUEST_TIMEOUT = 20.0  # an inbox loads its MCP code at the first request that it ever gets
_RATE_LIMITED, _UNSUPPORTED_VERSION = -32000, -32022


class Openings:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._transport = Transport(settings, timeout=_REQUEST_TIMEOUT)
        self._is_slow = False

    def fill(self) -> None:
        """Ask as coding agents of every known protocol version will."""
        meta = {
            rpc.VERSION_IN_META: _WITH_DISCOVER,
            "io.modelcontextprotocol/clientInfo": _CLIENT,
            "io.modelcontextprotocol/clientCapabilities": {},
        }
        for method in ("server/discover", "tools/list"):
            self._refresh(rpc.request_for(method, {"_meta": meta}), _WITH_DISCOVER)
        for version in _WITH_INITIALIZE:
            hello = {"protocolVersion": version, "capabilities": {}, "clientInfo": _CLIENT}
            self._refresh(rpc.request_for("initialize", hello), version)
            self._refresh(rpc.request_for("tools/list", {}), version)

    def reply_to(self, request: Message, version: str | None) -> Message:
        outcomes = SimpleQueue[Message | BlockerError]()

        def ask() -> None:
            try:
                outcomes.put(self._refresh(request, version))
            except BlockerError as error:
                outcomes.put(error)

        cached = self._cached(request["method"], version)
        threading.Thread(target=ask, daemon=True).start()
        try:
            outcome = outcomes.get(timeout=_GRACE if cached or self._is_slow else _PATIENCE_WITHOUT_CACHE)
        except Empty:
            self._is_slow = True
        else:
            if isinstance(outcome, dict) and _error_code(outcome) != _RATE_LIMITED:
                return outcome
            if isinstance(outcome, BlockerError) and not isinstance(outcome, Unreachable):
                raise outcome  # such as a wrong token, which the user must be shown
        return cached or self._nearest(request["method"], version)

    def _refresh(self, request: Message, version: str | None) -> Message:
        reply = rpc.send(self._transport, request, version)
        if "result" in reply:
            with suppress(OSError):
                state.write_json(self._path(request["method"], version), {"reply": reply}, durable=False)
        return reply

    def _cached(self, method: str, version: str | None) -> Message | None:
        with suppress(state.UnreadableState, OSError):
            reply = (state.read_json(self._path(method, version)) or {}).get("reply")
            if isinstance(reply, dict) and isinstance(reply.get("result"), dict):
                return reply
        return None

    def _nearest(self, method: str, version: str | None) -> Message:
        """Both handshakes let a server name another version than the one that was asked for."""
        if method == "server/discover" and version != _WITH_DISCOVER:
            data = {"supported": [_WITH_DISCOVER], "requested": version}
            return {"error": {"code": _UNSUPPORTED_VERSION, "message": "Unsupported version", "data": data}}
        others = (self._cached(method, each) for each in (_WITH_DISCOVER, *reversed(_WITH_INITIALIZE)))
        result = next((reply["result"] for reply in others if reply), basic_tools.RESULTS[method])
        if method == "initialize":
            agreed = version if version in _WITH_INITIALIZE else _WITH_INITIALIZE[-1]
            return {"result": {**result, "protocolVersion": agreed}}
        if method == "server/discover":
            result = {"supportedVersions": [_WITH_DISCOVER], **result}
        return {"result": {"resultType": "complete", "ttlMs": 0, "cacheScope": "private", **result}}

    def _path(self, method: str, version: str | None) -> str:
        return self._settings.token_path("mcp", f"{state.digest(method, str(version))}.json")


def _error_code(reply: Message) -> object:
    return reply["error"].get("code") if isinstance(reply.get("error"), dict) else None
