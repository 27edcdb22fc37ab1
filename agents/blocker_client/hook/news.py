"""What the inbox has to tell a conversation: the brief at its start, and each answer and message once.

All conversations of one agent share one record of the answers, refreshed at most every ten seconds. Each
keeps its own list of those that it has been told.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress

from blocker_client import settings, state
from blocker_client.errors import SettingsError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from blocker_client.hook.asking import News

ASK_EVERY = 10.0
MESSAGE = "message/"  # begins the stamp of a question back
_ASK_EVERY_WHEN_SILENT = 30.0  # an inbox that hangs costs a wait each time; one that is down costs nothing
_DAYS_KEPT = 7
_ROOM_FOR_ANSWERS = 6000  # Claude Code takes 10,000 characters in all
_WHILE_AWAY = (
    "Blocker Inbox gave no brief: {reason} If you meet a refusal, or something that only a person can do, "
    "stop and report it with report_blocker, or else tell the user. Never work around a refusal."
)
_LEAVE_OTHERS = "Leave another conversation's rows alone."
_HOW_TO_ACT = (
    "If the work is yours, act on the answer once, then close the row with close_blocker or "
    f"`blocker close ID`. {_LEAVE_OTHERS}"
)


def brief(payload: dict[str, Any]) -> str:
    try:
        current = settings.load()
    except SettingsError as error:
        return _WHILE_AWAY.format(reason=error)
    path = _conversation_path(current, payload)
    record = _read(path)
    if "brief" in record and not _is_due(record):
        return str(record["brief"])
    from blocker_client.hook.asking import ask_inbox

    news = ask_inbox(current, with_brief=True)
    text = news.brief or _WHILE_AWAY.format(reason=news.failure)
    with suppress(OSError):
        state.write_json(path, {"asked_at": time.time(), "brief": text, "told": news.in_brief}, durable=False)
        _keep_answers(current, news)
        state.forget_old(os.path.dirname(path), days=_DAYS_KEPT)
    return text


def new_answers(payload: dict[str, Any]) -> str | None:
    if payload.get("agent_id"):
        return None  # a subagent and its parent must not both act on one approval
    try:
        current = settings.load()
    except SettingsError:
        return None
    answers = _answers(current)
    path = _conversation_path(current, payload)
    if not answers or not answers.keys() - _read(path).get("told", ()):
        return None
    # Parallel tool calls end together. Whichever hook gets the lock tells the news.
    with suppress(state.Busy), state.locked(os.path.join(os.path.dirname(path), "lock"), timeout=0.2):
        record = _read(path)
        told, lines = set(record.get("told", ())), dict[str, str]()
        for stamp, line in answers.items():
            if stamp not in told and sum(map(len, lines.values())) + len(line) <= _ROOM_FOR_ANSWERS:
                lines[stamp] = line
        if lines:
            state.write_json(path, {**record, "told": sorted({*told, *lines})}, durable=False)
            advice = _LEAVE_OTHERS if all(stamp.startswith(MESSAGE) for stamp in lines) else _HOW_TO_ACT
            return "\n".join(["Blocker Inbox has news:", *lines.values(), advice])
    return None


def is_worth_waking_for(current: settings.Settings, payload: dict[str, Any], stamps: list[str]) -> bool:
    """True once, and not for what the conversation has been told."""
    path = _conversation_path(current, payload)
    with state.locked(os.path.join(os.path.dirname(path), "lock")):
        record = _read(path)
        woken = record.get("woken", [])
        if new := set(stamps).difference(record.get("told", ()), woken):
            state.write_json(path, {**record, "woken": [*woken, *new]}, durable=False)
    return bool(new)


def _answers(current: settings.Settings) -> dict[str, str]:
    """A line for each answer that is not closed yet, by a stamp that changes if the row is answered anew."""
    path = _answers_path(current)
    record = _read(path)
    if _is_due(record):
        with suppress(state.Busy), state.locked(current.agent_path("hook", "lock"), timeout=0):
            if _is_due(record := _read(path)):
                record = _refresh(current, path)
    return dict(record.get("answers", {}))


def _refresh(current: settings.Settings, path: str) -> dict[str, Any]:
    # Noted first, so that a hook that dies or cannot write does not ask after every tool call. The old
    # answers go: one of them may have been used since.
    state.write_json(path, {"asked_at": time.time()}, durable=False)
    from blocker_client.hook.asking import ask_inbox

    return _keep_answers(current, ask_inbox(current, with_brief=False))


def _keep_answers(current: settings.Settings, news: News) -> dict[str, Any]:
    record = {"asked_at": time.time(), "answers": news.answers, "silent": news.silent}
    state.write_json(_answers_path(current), record, durable=False)
    return record


def _answers_path(current: settings.Settings) -> str:
    return current.agent_path("hook", "answers.json")


def _is_due(record: dict[str, Any]) -> bool:
    pause = _ASK_EVERY_WHEN_SILENT if record.get("silent") else ASK_EVERY
    return not 0 <= time.time() - float(record.get("asked_at", 0)) < pause


def _conversation_path(current: settings.Settings, payload: dict[str, Any]) -> str:
    return current.agent_path("hook", "conversations", f"{state.digest(str(payload.get('session_id')))}.json")


def _read(path: str) -> dict[str, Any]:
    try:
        return state.read_json(path) or {}
    except state.UnreadableState:
        return {}  # all of it can be asked for again
