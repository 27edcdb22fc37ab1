"""Notices when a tool's output shows that someone's rule said no.

Plain substring searches, because compiling patterns would cost more than the rest of the hook.
"""

from __future__ import annotations

from blocker_client.hook.payloads import texts_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PHRASES = (
    # Branch rules and repository hooks
    *("protected branch", "hook declined", "repository rule violations", "push declined"),
    *("not allowed to push", "not allowed to force push", "must be made through a pull request"),
    *("base branch policy prohibits", "approving review is required", "refusing to allow"),
    *("[remote rejected]", ".git denied to", "hook rejected", "rejected by hook", "rejected by pre-"),
    # Policies and guards
    *("blocked by policy", "blocked by hook", "blocked by a hook", "blocked by pre-", "denied by policy"),
    *("rejected by policy", "denied the request", "policy violation", "explicit deny", "requires approval"),
    # Permissions
    *("permission denied", "operation not permitted", "access denied", "access is denied", "accessdenied"),
    *(" permission_denied", "not authorized to", "do not have permission", "don't have permission"),
    *("does not have permission", "insufficient permission", "insufficient privilege", "not in the sudoers"),
    *("resource not accessible by", "403 forbidden", "403: forbidden", "(forbidden)", "is forbidden"),
    *("error: 403", "error 403", "http 403", "http/2 403", "status code 403"),
)
# These often only want the work mended, so they get other advice.
_LOCAL_HOOKS = tuple(
    f"{hook} {how}"
    for hook in ("pre-commit", "commit-msg", "pre-push")
    for how in ("hook exited", "hook failed", "script failed")
)
# When these succeed, what they return is somebody's text, which may well speak of refusals.
_QUOTING_TOOLS = (
    *("Read", "Grep", "Glob", "Edit", "MultiEdit", "Write", "NotebookEdit"),
    *("Task", "Agent", "TodoWrite", "WebSearch"),
)
_QUOTING_COMMANDS = (
    *("cat", "head", "tail", "sed", "awk", "grep", "rg", "ls", "nl", "wc", "sort", "cd", "man", "blocker"),
    *("git log", "git diff", "git show", "git grep", "git blame"),
    *("gh issue view", "gh pr view", "gh pr diff"),
)
# A search that passes a folder that it may not enter, a test's title, a line of a diff.
_HARMLESS_LINES = (
    *("find: ", "du: ", "grep: ", "rg: "),
    *("ok ", "pass ", "pass:", "passed", "--- pass", "\u2713", "\u2714"),
    *("+", "#"),
)
_LOOKED_AT = 8000  # characters at each end of an output
_SHORT_REPLY = 600


def warning(payload: dict[str, Any]) -> str | None:
    phrase = next(filter(None, map(_refusal_in, _outputs(payload))), None)
    if phrase is None:
        return None
    advice = (
        "If it names a fault in your work, mend that. Otherwise stop: do not skip or disable the hook."
        if phrase in _LOCAL_HOOKS
        else "If someone set this on purpose, stop: do not retry it, and do not work around it."
    )
    # Only our own phrase is quoted. The tool's words must not gain the hook's authority.
    return (
        f'Blocker Inbox: that output shows a refusal ("{phrase.strip()}"). {advice} Report it with '
        "report_blocker (kind `refusal`), giving the command and its output, or else tell the user. "
        "Then take only work that does not depend on it."
    )


def _outputs(payload: dict[str, Any]) -> list[str]:
    tool, response = str(payload.get("tool_name")), payload.get("tool_response")
    if tool.startswith("mcp__blocker") or payload.get("is_interrupt"):
        return []
    if payload.get("hook_event_name") == "PostToolUseFailure":
        return texts_in(payload.get("error"))
    if tool in _QUOTING_TOOLS:
        return []
    arguments = payload.get("tool_input")
    command = arguments.get("command") if isinstance(arguments, dict) else None
    if isinstance(command, str):
        if _only_quotes(command):
            return texts_in(response.get("stderr")) if isinstance(response, dict) else []
        return texts_in(response)
    # Another tool's long reply is a document; a refusal is short.
    texts = texts_in(response)
    return texts if sum(map(len, texts)) <= _SHORT_REPLY else []


def _only_quotes(command: str) -> bool:
    """Whether every step of the command line merely shows text. Separators inside quotes do not count."""
    steps, quote = [""], ""
    for character in command[:2000].replace("2>&1", ""):
        if character in "'\"" and quote in ("", character):
            quote = "" if quote else character
        elif not quote and character in "|&;\n":
            steps.append("")
        elif not quote:
            steps[-1] += character
    starts = tuple(f"{name} " for name in _QUOTING_COMMANDS)
    return all(f"{step.strip()} ".startswith(starts) for step in steps if step.strip())


def _refusal_in(output: str) -> str | None:
    if len(output) > 2 * _LOOKED_AT:
        output = f"{output[:_LOOKED_AT]}\n{output[-_LOOKED_AT:]}"
    output = output.lower()
    for phrase in _PHRASES + _LOCAL_HOOKS:
        if phrase in output and any(
            phrase in line and not line.lstrip().startswith(_HARMLESS_LINES) for line in output.splitlines()
        ):
            return phrase
    return None
