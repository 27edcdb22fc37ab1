"""Our entries under `hooks`, which have one shape in Claude Code and Codex.

Settings reach the hook as variables, never as flags: a colleague's older client would exit 2 on a flag that
it does not know, and that denies a prompt or wakes a model.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from blocker_client.connect.files import drop_if_empty, member
from blocker_client.connect.launch import SHARED_HOOK, Launch
from blocker_client.hook.payloads import LONGEST_WAIT
from blocker_client.worktrees import SWITCH

Json = dict[str, Any]

PROMPTS = "PermissionRequest"
DELAY = "BLOCKER_PROMPT_DELAY"
SHARED = "BLOCKER_SHARED_HOOK"  # marks a project's prompts hook, which gives way to the user's own
QUICK = {"timeout": 10}
PATIENT = {"timeout": LONGEST_WAIT}
_VARIABLES = (SWITCH, DELAY, SHARED)
_WAITING = "Asking in Blocker Inbox"
_OUR_HOOK = re.compile(r"""(?:^|[\s/\\'"])blocker(?:_client|\.exe)?['"]? hook\b""")
_VALUE = r"""("[^"]*"|'[^']*'|[^\s;]*)"""


@dataclass(frozen=True)
class Prompts:
    """What was asked for on the command line. None leaves a setting as it is."""

    wanted: bool | None = None
    delay: str | None = None


def set_prompts(settings: Json, launch: Launch, prompts: Prompts, matcher: str | None = None) -> None:
    # An entry that `--prompts` did not write dates from when the hook ignored this event. It would now hold
    # prompts back that nobody asked it to.
    is_on = any(
        hook.get("statusMessage") == _WAITING or hook.get("timeout") == LONGEST_WAIT
        for hook in entries(settings, PROMPTS)
    )
    if not (is_on if prompts.wanted is None else prompts.wanted):
        remove(settings, PROMPTS)
        return
    fields = PATIENT if is_on else {**PATIENT, "statusMessage": _WAITING}
    variables = ({DELAY: prompts.delay} if prompts.delay else {}) | ({} if launch.own_hook else {SHARED: "1"})
    add(settings, PROMPTS, launch, fields, variables, matcher)
    for hook in entries(settings, PROMPTS):
        for name in ("async", "asyncRewake"):  # a hook in the background cannot decide
            hook.pop(name, None)


def add(
    settings: Json,
    event: str,
    launch: Launch,
    fields: Mapping[str, Any],
    variables: Mapping[str, str] | None = None,
    matcher: str | None = None,
) -> None:
    """Update our hook where it stands, keeping the user's matcher and timeout, or else add it."""
    groups = member(member(settings, "hooks", dict), event, list)
    wanted = {SWITCH: launch.variables.get(SWITCH, ""), **(variables or {})}
    if not entries(settings, event):
        group = {"hooks": [{"type": "command", "command": launch.hook(wanted), **fields}]}
        groups.append({"matcher": matcher, **group} if matcher else group)
    for hook in entries(settings, event):
        hook["command"] = _updated(hook["command"], launch, wanted)
        # One that lacks the field that puts it in the background would hold the terminal while it waits.
        if any(hook.get(name) != value for name, value in fields.items() if name != "timeout"):
            hook.update(fields)


def remove(settings: Json, event: str | None = None) -> None:
    """From one event or from all. A line that the user has changed stays."""
    for name, group, hook in list(_walk(settings)):
        if event in (None, name) and _is_as_we_wrote_it(hook["command"]):
            group["hooks"].remove(hook)
            if not group["hooks"]:
                settings["hooks"][name] = [each for each in settings["hooks"][name] if each is not group]
                drop_if_empty(settings, "hooks", name)


def entries(settings: Json, event: str | None = None) -> list[Json]:
    return [hook for name, _, hook in _walk(settings) if event in (None, name)]


def misses_commands(settings: Json) -> bool:
    """Whether the user's matchers keep shell commands from one of the hooks that follow a call."""
    for event in ("PostToolUse", "PostToolUseFailure"):
        matchers = [group.get("matcher") for name, group, _ in _walk(settings) if name == event]
        if matchers and not any(map(_matches_bash, matchers)):
            return True
    return False


def _matches_bash(matcher: object) -> bool:
    try:
        return matcher in (None, "", "*") or "Bash" in str(matcher) or bool(re.search(str(matcher), "Bash"))
    except re.error:
        return False


def _walk(settings: Json) -> Iterator[tuple[str, Json, Json]]:
    events = settings.get("hooks")
    for event, groups in events.items() if isinstance(events, dict) else ():
        for group in _objects(groups):
            for hook in _objects(group.get("hooks")):
                if isinstance(hook.get("command"), str) and _OUR_HOOK.search(hook["command"]):
                    yield event, group, hook


def _objects(value: object) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _updated(command: str, launch: Launch, wanted: Mapping[str, str]) -> str:
    """`wanted` has an empty value for a variable that must go. One that it does not name stays."""
    present = {name: found[1] for name in _VARIABLES if (found := _setting(name).search(command))}
    if _is_as_we_wrote_it(command):
        return launch.hook({**present, **wanted})
    for name, value in wanted.items():
        if present.get(name, "") != value:
            command = f"export {name}={value}; " * bool(value) + _setting(name).sub("", command)
    return command


def _setting(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?:export )?\b{name}={_VALUE};? +")


def _is_as_we_wrote_it(command: str) -> bool:
    """False for a line to which the user has added a variable, a redirection or another command."""
    for name in _VARIABLES:
        command = _setting(name).sub("", command).strip()
    unquoted = re.sub(r"'[^']*'|\"[^\"]*\"", "x", command)
    plain = r"[^\s;&|<>=]+( -P)?( -m blocker_client)? hook( --state-dir [^\s;&|<>]+)?"
    return command == SHARED_HOOK.format("") or bool(re.fullmatch(plain, unquoted))
