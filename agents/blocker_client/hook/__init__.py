"""The hook of Claude Code and Codex. What it does depends on the event.

It runs after every tool call, so it imports the client only when it is time to ask the inbox. Whatever goes
wrong, it prints one JSON object or nothing, and exits 0. Only to wake an idle conversation does it exit 2.
"""

from __future__ import annotations

import json
import sys

from blocker_client import settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from blocker_client.hook.payloads import Payload

    Step = Callable[[Payload], str | None]

_WAKE = 2


def run_hook(state_dir: str | None = None) -> int:
    settings.fall_back_on_state_dir(state_dir)
    if sys.stdin is None or sys.stdin.isatty():
        print(
            "blocker hook reads a coding agent's JSON on standard input. See `blocker setup`.",
            file=sys.stderr,
        )
        return 0
    try:
        payload = json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace"))
        if payload.get("hook_event_name") == "Stop":
            return _wait_while_idle(payload)
        if reply := respond(payload):
            print(json.dumps(reply), flush=True)
    except Exception as error:
        _complain(error)
    return 0


def respond(payload: Payload) -> dict[str, Any] | None:
    event = payload.get("hook_event_name")
    output: dict[str, object]
    if event == "PermissionRequest":
        from blocker_client.prompts.deciding import decide

        output = {"decision": decide(payload)}
    else:
        said = [_consult(step, payload) for step in _steps(event)]
        output = {"additionalContext": "\n\n".join(filter(None, said))}
    return {"hookSpecificOutput": {"hookEventName": event, **output}} if any(output.values()) else None


def _steps(event: object) -> tuple[Step, ...]:
    """Each may return words for the model."""
    from blocker_client.hook import denials
    from blocker_client.prompts import pending

    if event == "PostToolBatch":
        return (pending.after_batch, denials.warning)
    from blocker_client.hook import awaited, news, refusals

    if event in ("PostToolUse", "PostToolUseFailure"):
        notes = (denials.note_that_it_ran, awaited.note_call)
        return (*notes, pending.after_call, refusals.warning, _loop, news.new_answers)
    return (_name_the_worktree, news.brief, _tidy_up) if event == "SessionStart" else ()


def _consult(step: Step, payload: Payload) -> str | None:
    """One step's fault must not silence the others."""
    try:
        return step(payload)
    except Exception as error:
        _complain(error)
        return None


def _complain(error: Exception) -> None:
    print(f"blocker hook: {type(error).__name__}: {error}", file=sys.stderr)


def _wait_while_idle(payload: Payload) -> int:
    from blocker_client.hook.waking import wake_on_news

    if words := wake_on_news(payload):
        print(words, file=sys.stderr, flush=True)
    return _WAKE if words else 0


def _loop(payload: Payload) -> str | None:
    from blocker_client.hook import awaited
    from blocker_client.stuck.conversation import observe_tool_call

    if advice := observe_tool_call(payload):
        awaited.note_advice(payload, advice)
    return advice


def _name_the_worktree(payload: Payload) -> None:
    from blocker_client import worktrees

    worktrees.note_conversation(settings.find_state_dir(), str(payload.get("session_id")))


def _tidy_up(payload: Payload) -> None:
    from blocker_client.hook import denials, waking
    from blocker_client.prompts import keeper

    denials.forget_old()
    if payload.get("source") != "compact":  # the same conversation goes on
        waking.end_earlier_wait(payload)
    keeper.keep_abandoned()
