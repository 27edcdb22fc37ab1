"""What the bridge offers when the inbox is away and has never been reached, as in a new checkout.

These are the tools that one blocker needs from start to end, with their main arguments.
"""

from __future__ import annotations

from typing import Any

from blocker_client import __version__

_TEXT, _FLAG, _NUMBER = {"type": "string"}, {"type": "boolean"}, {"type": "integer"}
_TEXTS = {"type": "array", "items": _TEXT}
_INSTRUCTIONS = (
    "Stop and call report_blocker for a refusal or for what only a person can do; never work around it. "
    "Silence is never consent. get_brief has your answers and the whole rules."
)


def _tool(name: str, description: str, required: dict[str, Any], **optional: object) -> dict[str, Any]:
    return {
        "name": name,
        "description": description,
        "inputSchema": {"type": "object", "properties": required | optional, "required": list(required)},
        "annotations": {"readOnlyHint": False, "destructiveHint": False, "openWorldHint": False},
    }


TOOLS = [
    _tool(
        "report_blocker",
        "Hand a person what only a person can do, or report a refusal (kind `refusal`). Say what they must "
        "do, what you attempted, what is missing, and one-word options with your pick. Put a draft or a diff "
        "in `body`. Then take work that does not depend on it.",
        {"action": _TEXT},
        kind=_TEXT,
        attempted=_TEXTS,
        missing=_TEXT,
        options=_TEXTS,
        recommended=_TEXT,
        body=_TEXT,
        urgent=_FLAG,
    ),
    _tool(
        "check_blocker",
        "Read one of your blockers and its answer, waiting up to `wait` seconds (at most 50) for one.",
        {"id": _NUMBER},
        wait={"type": "number"},
    ),
    _tool("get_brief", "The answers that wait for you, your open blockers, and the rules.", {}),
    _tool(
        "send_message", "Reply to what a person asked you on an open blocker.", {"id": _NUMBER, "text": _TEXT}
    ),
    _tool(
        "report_check",
        "Report whether a blocker's obstacle is gone. Never repeat a refused action as a check.",
        {"id": _NUMBER, "passed": _FLAG},
        output=_TEXT,
    ),
    _tool(
        "close_blocker",
        "Close a blocker once you have acted on its answer, or withdraw an open one.",
        {"id": _NUMBER},
        note=_TEXT,
    ),
]
_HANDSHAKE = {"capabilities": {"tools": {}}, "instructions": _INSTRUCTIONS}
RESULTS: dict[str, dict[str, Any]] = {
    "initialize": {**_HANDSHAKE, "serverInfo": {"name": "blocker-inbox", "version": __version__}},
    "server/discover": _HANDSHAKE,
    "tools/list": {"tools": TOOLS},
}
