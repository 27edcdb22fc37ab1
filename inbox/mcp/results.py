"""What a tool gives back. The first text is always the API's own JSON; a second says what to do next."""

import json
import logging
from collections.abc import Mapping
from typing import Any

from mcp.types import CallToolResult, ContentBlock, TextContent

from inbox.blockers.queries.serializers import Row
from inbox.blockers.rules.advice import print_command
from inbox.blockers.rules.repeats import Match
from inbox.core.connection import first_line_of, is_outage
from inbox.core.errors import Invalid, NotFound, NotSignedIn, Refused, TooMany, Unavailable
from inbox.core.vocabulary import Status

logger = logging.getLogger(__name__)

_LONGEST_ECHO = 2000  # A longer body would fill the model's context, so it comes only with a verdict.
_AFTER_A_REFUSAL: dict[type[Refused], str] = {
    Invalid: "Nothing was stored. Correct that, and call the tool again.",
    NotFound: "get_brief lists your blockers with their numbers.",
    NotSignedIn: "Stop, and tell a person. Do not look for another token.",
    TooMany: "Nothing was stored. Meanwhile, take only work that does not depend on this.",
    Unavailable: "Meanwhile, take only work that does not depend on this.",
}


def text_result(*texts: str, data: Mapping[str, Any] | None = None, failed: bool = False) -> CallToolResult:
    content: list[ContentBlock] = [TextContent(type="text", text=text) for text in texts]
    return CallToolResult(content=content, structured_content=data and dict(data), is_error=failed)


def data_result(data: Mapping[str, Any], next_step: str | None = None) -> CallToolResult:
    text = json.dumps(data, ensure_ascii=False)
    if next_step is None:
        return text_result(text, data=data)
    # Where there is structured content, Claude Code shows its model nothing else.
    return text_result(text, next_step, data={"next_step": next_step, **data})


def row_result(row: Row) -> CallToolResult:
    if row["status"] != Status.ANSWERED and row["body_length"] > _LONGEST_ECHO:
        row = {name: value for name, value in row.items() if name != "body"}
    return data_result(row, " ".join([f"#{row['id']} {_next_step(row)}", *_about_additions(row)]))


def failure(refusal: Refused) -> CallToolResult:
    advice = [sentence for sentence in refusal.advice if sentence not in refusal.detail]
    then = _AFTER_A_REFUSAL.get(type(refusal), "")
    if refusal.code == "file_a_blocker":
        then = "Nothing was recorded. Do not go ahead: call report_blocker."
    return text_result(" ".join(filter(None, (refusal.detail, *advice, then))), failed=True)


def as_refusal(error: Exception) -> Refused:
    if isinstance(error, Refused):
        return error
    if is_outage(error):
        logger.error("The database failed an MCP call: %s", first_line_of(error))
        return Unavailable("The inbox's database is away or full. Make the same call again shortly.")
    logger.error("An MCP call failed", exc_info=error)
    return Refused("The inbox failed on this call. Its log has the cause: tell a person.", status=500)


def _about_additions(row: Row) -> list[str]:
    if row["status"] != Status.ANSWERED:
        return []
    said = ["The person edited the body: use `edited_body`, and not your own."] * row["edited"]
    return said + [
        f"`{name}` is a secret, which no tool shows: before you close the blocker, pipe "
        f"{print_command(row['id'], name, verdict=row['verdict'])} to where it belongs."
        for name, value in row["values"].items()
        if value is None
    ]


def _next_step(row: Row) -> str:
    if row["guidance"] == "reply":
        return "has no answer yet, and a person asks you something in `messages`. Reply with send_message."
    if row["status"] == Status.OPEN and row.get("match") == Match.PARTIAL:
        return "is open, and states more than you did. Its answer will be to all of it, so read it first."
    if row["status"] == Status.OPEN:
        return "has no answer yet, and silence is not consent. Take work that does not depend on it."
    if row["status"] == Status.RETURNED:
        return "was sent back, which approves nothing. Follow its note, then call close_blocker."
    if row["status"] == Status.CLOSED:
        return "is closed. It permits nothing further."
    if any(option["fixes"] and option["word"] == row["verdict"] for option in row["options"]):
        return "is said to be fixed. Check that it is, and call report_check with the result."
    return f'was answered "{row["verdict"]}". Act on that once, then call close_blocker.'
