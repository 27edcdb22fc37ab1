"""A scripted model on loopback, which speaks the streaming APIs of Anthropic, OpenAI and Google.

A step is a text, a `Call`, a list of calls made together, or a function that returns one of these.
"""

import itertools
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.support.processes import eventually


class Call(NamedTuple):
    name: str
    arguments: dict | str  # Codex's `exec` takes JavaScript


class Model:
    def __init__(self):
        self.steps, self.requests = [], []
        self.ids = itertools.count(1)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def plays(self, *steps):
        self.steps += steps

    @property
    def heard(self):
        """Every text of the latest request, which holds the whole conversation."""
        return "\n".join(_texts(self.requests[-1])) if self.requests else ""

    def hears(self, words):
        eventually(lambda: words in self.heard, what=f"the model hears {words!r}")

    def reply_to(self, request):
        self.requests.append(request)
        step = self.steps.pop(0) if self.steps else "Finished."
        step = step() if callable(step) else step
        return step if isinstance(step, list) else [step]

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def _texts(value):
    if isinstance(value, str):
        return [value]
    members = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [text for member in members for text in _texts(member)]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model, path = self.server.model, self.path.partition("?")[0]
        events = {"messages": _anthropic, "responses": _openai, "streamGenerateContent": _google}.get(
            path.replace(":", "/").rpartition("/")[2]
        )
        if events is None:
            return self.send_error(404)
        # A request without tools asks for a title or a summary. Codex lists its tools in the input.
        is_a_turn = request.get("tools") or (events is _openai and "format" not in request.get("text", {}))
        parts = model.reply_to(request) if is_a_turn else ["A title"]
        with suppress(OSError):  # the program has been interrupted
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in events(parts, model.ids):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        return None

    def log_message(self, *_):
        pass


def _anthropic(parts, ids):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{next(ids)}", "type": "message", "role": "assistant", "model": "scripted"}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    for index, part in enumerate(parts):
        if isinstance(part, Call):
            block = {"type": "tool_use", "id": f"toolu_{next(ids)}", "name": part.name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(part.arguments)}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": part}
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "tool_use" if isinstance(parts[-1], Call) else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _openai(parts, ids):
    response = {"id": f"resp_{next(ids)}"}
    yield {"type": "response.created", "response": response}
    for part in parts:
        if not isinstance(part, Call):
            item = {
                "type": "message",
                "role": "assistant",
                "content": [{"type": "output_text", "text": part}],
            }
        elif isinstance(part.arguments, str):
            item = {"type": "custom_tool_call", "name": part.name, "input": part.arguments}
        else:
            item = {"type": "function_call", "name": part.name, "arguments": json.dumps(part.arguments)}
        yield {"type": "response.output_item.done", "item": {**item, "call_id": f"call_{next(ids)}"}}
    yield {"type": "response.completed", "response": response}


def _google(parts, _):
    content = [
        {"functionCall": {"name": part.name, "args": part.arguments}}
        if isinstance(part, Call)
        else {"text": part}
        for part in parts
    ]
    yield {"candidates": [{"content": {"role": "model", "parts": content}, "finishReason": "STOP"}]}
