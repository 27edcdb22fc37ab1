"""Answers in the shapes that a `PermissionRequest` hook replies with."""

from __future__ import annotations

from typing import Any

from blocker_client.hook.payloads import ASKS_A_QUESTION, DENIED_IN_THE_INBOX, SENT_BACK, SHOWS_A_PLAN
from blocker_client.hook.wording import fitted, quoted
from blocker_client.prompts import choices
from blocker_client.prompts.prompt import Prompt
from blocker_client.prompts.questions import ALLOW, DENY
from blocker_client.row import Row

_ROOM_FOR_A_COMMAND = 3000


def refuses(row: Row) -> bool:
    """A row that was sent back has no verdict."""
    return row.verdict is None or (row.verdict == DENY and row.is_no(DENY))


def denying(prompt: Prompt, refusal: Row, rows: list[Row]) -> dict[str, Any]:
    """Only a denied call is final. After a plan, or a row that was sent back, the model may ask again."""
    who = f"{refusal.answered_by} (#{refusal.id})"
    if prompt.tool == SHOWS_A_PLAN:
        parts = [f"{SENT_BACK} {who} did not approve the plan. Revise it, and present it again."]
    elif refusal.verdict:
        parts = [f"{DENIED_IN_THE_INBOX} {who} denied it."]
    else:
        parts = [f"{SENT_BACK} {who} gave no verdict. Follow their note before you ask again."]
    for row in rows:
        if row is not refusal:
            parts.append(f"Already answered: {quoted(row.action)} with {quoted(choices.told(row))}.")
    if refusal.note:
        parts.append(f"Their note: {refusal.note}")
    return {"behavior": "deny", "message": " ".join(parts)}


def allowing(prompt: Prompt, rows: list[Row]) -> dict[str, Any]:
    if prompt.tool == ASKS_A_QUESTION:
        return {"behavior": "allow", "updatedInput": choices.answered(prompt.arguments, rows)}
    (row,) = rows
    if row.verdict != ALLOW:
        raise ValueError(f"#{row.id} was answered {row.verdict!r}, which it did not offer.")
    if row.edited:
        return {"behavior": "allow", "updatedInput": prompt.arguments | {"command": row.edited_body}}
    if prompt.tool == SHOWS_A_PLAN:  # the terminal ignores a plain allow
        return {"behavior": "allow", "updatedInput": prompt.arguments}
    return {"behavior": "allow"}


def afterword(prompt: Prompt, rows: list[Row]) -> str:
    """What the model must hear of an allowed call. Without it, it would think that its own command ran."""
    row = rows[0]
    if prompt.tool == ASKS_A_QUESTION or not (row.edited or row.note):
        return ""
    parts = [f"Blocker Inbox: {row.answerers} allowed that call (#{row.id})."]
    if row.edited_body:
        parts.append(
            f"They EDITED the command, and this ran instead: {fitted(row.edited_body, _ROOM_FOR_A_COMMAND)}"
        )
    if row.note:
        parts.append(f"Their note: {fitted(row.note, _ROOM_FOR_A_COMMAND)}")
    return " ".join(parts)
