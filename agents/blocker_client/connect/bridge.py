"""Carries MCP between a coding agent's standard streams and the inbox's `/mcp`.

With it, no settings file holds the token. It also keeps the inbox from being the blocker: during an outage
the agent still gets its tools, and `report_blocker` goes to the spool.
"""

from __future__ import annotations

import json
import threading
import time
import uuid
from contextlib import suppress
from typing import IO

from blocker_client import filing
from blocker_client.client import Client
from blocker_client.connect import openings, rpc
from blocker_client.connect.rpc import Message, params_of
from blocker_client.errors import BlockerError, Unreachable
from blocker_client.settings import REQUEST_TIMEOUT
from blocker_client.spool import Spool
from blocker_client.transport import Cancellation, Transport, json_object

_LONGEST_WAIT = 50
_OTHER_PATIENCE = 4.0
_PARSE_ERROR, _INTERNAL_ERROR = -32700, -32603


class Bridge:
    def __init__(self, client: Client, output: IO[bytes]) -> None:
        self._settings = client.settings
        self._transport = Transport(client.settings, timeout=REQUEST_TIMEOUT)
        self._spool = Spool(self._transport)
        self._openings = openings.Openings(client.settings)
        self._output = output
        self._writing = threading.Lock()
        self._version: str | None = None
        self._running: dict[str, Cancellation] = {}

    def serve(self, lines: IO[bytes]) -> None:
        """Each request gets a thread, so a waiting `check_blocker` holds up no other."""
        workers: list[threading.Thread] = []
        for line in filter(bytes.strip, lines):
            message = json_object(line)
            if message is None or not isinstance(message.get("params") or {}, dict):
                self._write({"id": None, **_error(_PARSE_ERROR, "That is not a JSON-RPC message.")})
            elif message.get("method") == "notifications/cancelled":
                if cancellation := self._running.pop(repr(params_of(message).get("requestId")), None):
                    cancellation.cancel()
            elif "id" in message and "method" in message:  # a stateless server has no use for notifications
                cancellation = self._running[repr(message["id"])] = Cancellation()
                workers = [worker for worker in workers if worker.is_alive()]
                workers.append(
                    threading.Thread(target=self._answer, args=(message, cancellation), daemon=True)
                )
                workers[-1].start()
        leaving_at = time.monotonic() + self._transport.timeout
        for worker in workers:
            worker.join(max(0.0, leaving_at - time.monotonic()))

    def _answer(self, request: Message, cancellation: Cancellation) -> None:
        try:
            try:
                reply = self._forward(request, cancellation)
            except Unreachable as outage:
                cancellation.sleep(0)
                reply = self._stand_in(request, outage)
        except (BlockerError, OSError) as error:
            reply = _failure(request, str(error))
        if request["method"] == "initialize" and "result" in reply:
            self._version = reply["result"].get("protocolVersion")
        if self._running.pop(repr(request["id"]), None):
            self._write({**reply, "id": request["id"]})

    def _forward(self, request: Message, cancellation: Cancellation) -> Message:
        if request["method"] in openings.METHODS:
            return self._openings.reply_to(request, self._version_of(request))
        timeout = _OTHER_PATIENCE
        if request["method"] == "tools/call":
            waits = params_of(request).get("name") == "check_blocker"
            timeout = self._transport.timeout + _LONGEST_WAIT * waits
            if outage := self._spool.flush().outage:
                raise outage
        version = self._version_of(request)
        return rpc.send(self._transport, request, version, timeout=timeout, cancellation=cancellation)

    def _stand_in(self, request: Message, outage: Unreachable) -> Message:
        """The reply to give while the inbox is away."""
        method, params = request["method"], params_of(request)
        if method == "ping":
            return {"result": {}}
        if method != "tools/call" or params.get("name") != "report_blocker":
            return _failure(request, f"{outage} Take other work, and try again later.")
        arguments = params.get("arguments")
        body = filing.tidy(arguments if isinstance(arguments, dict) else {})
        self._spool.keep(filing.Filing(body, self._settings.instance, uuid.uuid4().hex), because=outage)
        unpaged = " It is URGENT and NOBODY HAS BEEN PAGED: tell a person some other way." * bool(
            body.get("urgent")
        )
        # Marked as an error, since a success would have to be a row, and there is none yet.
        return _failure(
            request,
            f"{outage} Your report is kept on this machine and the next call sends it, so do not file it "
            f"again. Take only work that does not depend on it.{unpaged}",
        )

    def _version_of(self, request: Message) -> str | None:
        params = params_of(request)
        if request["method"] == "initialize":
            return str(params.get("protocolVersion"))
        meta = params.get("_meta")
        version = meta.get(rpc.VERSION_IN_META) if isinstance(meta, dict) else None
        return str(version) if version else self._version

    def _write(self, message: Message) -> None:
        with self._writing, suppress(OSError, ValueError):  # the agent has gone
            self._output.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self._output.flush()


def _failure(request: Message, words: str) -> Message:
    """A failed tool call is a result, because only that reaches the model."""
    if request["method"] == "tools/call":
        return {
            "result": {
                "resultType": "complete",
                "isError": True,
                "content": [{"type": "text", "text": words}],
            }
        }
    return _error(_INTERNAL_ERROR, words)


def _error(code: int, words: str) -> Message:
    return {"error": {"code": code, "message": words}}
