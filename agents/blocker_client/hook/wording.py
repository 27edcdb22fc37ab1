"""One line of news. Texts are quoted as JSON, so that they are exact and none can pass for another line."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from blocker_client.filing import cut
from blocker_client.retelling import note_command, print_command
from blocker_client.row import Row

# With five values and their commands, a line stays within the room that the hook has for news.
_ROOM_FOR_A_NAME, _ROOM_FOR_A_VALUE, _ROOM_FOR_A_NOTE, _ROOM_FOR_A_MESSAGE = 330, 300, 2200, 4500


def answer(row: Row, *, asked: str, has_check: bool) -> str:
    def command(part: str) -> str:
        return f"`{print_command(row, part, asked=asked)}`"

    verdict = f"was answered `{row.verdict}`" if row.verdict else "was sent back with no verdict"
    # Several rows may differ only in this.
    missing = f" (missing: {fitted(row.missing, _ROOM_FOR_A_NAME)})" if row.missing else ""
    parts = [f"- {_name(row)}{missing} {verdict} by {row.answerers}."]
    if has_check and row.fixed:
        parts.append("Do not close it: run `blocker verify`.")
    if row.edited:
        parts.append(f"The body was EDITED: use only the text that {command('body')} prints.")
    for name, value in row.values.items():
        if value is None:
            parts.append(
                f"Secret {name}: before you close the row, pipe {command(name)} to where it is needed."
            )
        elif len(exact := quoted(value)) <= _ROOM_FOR_A_VALUE:
            parts.append(f"Value {name}: {exact}.")
        else:
            parts.append(f"Value {name}: run {command(name)}.")
    if row.note:
        if (note := fitted(row.note, _ROOM_FOR_A_NOTE)) != f'"{row.note}"':
            parts.append(f"`{note_command(row, asked=asked)}` prints the note whole.")
        parts.append(f"Note: {note}")
    return " ".join(parts)


def message(row: Row, sent: Mapping[str, Any]) -> str:
    text = fitted(sent["text"], _ROOM_FOR_A_MESSAGE)
    rest = "" if text == quoted(sent["text"]) else " `blocker brief` has all of it."
    return (
        f"- {_name(row)} has no verdict yet, and {sent['from']} asks: {text}{rest} "
        f"Reply with send_message or `blocker reply {row.id} TEXT`, and leave the row open."
    )


def _name(row: Row) -> str:
    return f"#{row.id} {fitted(row.action, _ROOM_FOR_A_NAME)}"


def fitted(text: str, room: int) -> str:
    """Quoted, and cut in the middle until that fits."""
    limit = room
    while len(shown := quoted(cut(text, limit))) > room:
        limit = limit * 3 // 4
    return shown


def quoted(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return "".join(each if each.isprintable() else json.dumps(each)[1:-1] for each in text)
