"""A prompt as the questions that a person is shown.

All that decides what would happen is in the question, so that an answer is bound to it. What the model says
of its own call is in the log.
"""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from blocker_client.adapters.calls import as_body
from blocker_client.filing import Fields
from blocker_client.hook.payloads import ASKS_A_QUESTION, CLAUDE_CODE, SHELLS, SHOWS_A_PLAN
from blocker_client.prompts import choices, edits
from blocker_client.prompts.prompt import Prompt, place_of

ALLOW, DENY = "allow", "deny"
_GLIMPSE = 80
_LONGEST_NAME = 160
_OF_A_COMMAND = {"command", "description", "timeout", "run_in_background", "dangerouslyDisableSandbox"}


class Question(NamedTuple):
    action: str
    fields: Fields


class _Shown(NamedTuple):
    deed: str  # follows "asks to", and ends with whatever the model wrote
    fields: Fields


def questions_of(prompt: Prompt) -> list[Question]:
    who = f"{prompt.program} in {_shortened(place_of(prompt.folder))}"
    common: Fields = {"exact": True, "impact": "HIGH"}
    if prompt.tool == ASKS_A_QUESTION:
        return [
            Question(f"{who} asks: {text}", common | fields | {"missing": f"An answer, for {prompt.folder}"})
            for text, fields in map(choices.shown, prompt.arguments["questions"])
        ]
    deed, fields = _shown(prompt)
    common |= {"kind": "policy", "options": [ALLOW, DENY], "recommended": ALLOW}
    return [
        Question(f"{who} asks to {deed}", common | {"missing": f"Permission, in {prompt.folder}"} | fields)
    ]


def _shown(prompt: Prompt) -> _Shown:
    """A call with an argument that is not known here is shown as JSON, so that nothing of it is hidden."""
    given = prompt.arguments

    def has(*texts: str, and_at_most: set[str]) -> bool:
        return all(isinstance(given.get(name), str) for name in texts) and given.keys() <= {
            *texts,
            *and_at_most,
        }

    if prompt.tool in SHELLS and has("command", and_at_most=_OF_A_COMMAND):
        return _command(prompt)
    if prompt.tool == "Edit" and has("file_path", "old_string", "new_string", and_at_most={"replace_all"}):
        return _change(prompt)
    if prompt.tool == "Write" and has("file_path", "content", and_at_most=set()):
        return _change(prompt)
    if prompt.tool == "apply_patch" and has("command", and_at_most={"description"}):
        return _patch(prompt)
    if prompt.tool == SHOWS_A_PLAN and has("plan", and_at_most={"planFilePath"}):
        title = given["plan"].strip().partition("\n")[0].lstrip("# ")
        return _Shown(
            f"carry out a plan: {glimpse(title)}", {"body": given["plan"], "body_format": "markdown"}
        )
    if prompt.tool == "Read" and has("file_path", and_at_most={"offset", "limit", "pages"}):
        return _Shown(f"read {_shortened(_named(prompt))}", as_body(given | {"file_path": _named(prompt)}))
    if prompt.tool == "WebFetch" and has("url", and_at_most={"prompt", "offset"}):
        return _Shown(f"fetch a page from {urlsplit(given['url']).hostname}", as_body(given))
    if prompt.tool.startswith("mcp__"):
        server, _, tool = prompt.tool.removeprefix("mcp__").partition("__")
        return _Shown(f"use {tool}, a tool of the MCP server {server}", as_body(given))
    return _Shown(f"use its tool {prompt.tool}", as_body(given))


def _command(prompt: Prompt) -> _Shown:
    given, is_claude = prompt.arguments, prompt.program == CLAUDE_CODE
    how = " in the background" * bool(given.get("run_in_background"))
    how += " outside its sandbox" * bool(given.get("dangerouslyDisableSandbox"))
    missing = f"Permission to run this in {prompt.folder}" + ", even outside its sandbox" * (not is_claude)
    # Codex asks to reach a host with the same payload, and names the host only here.
    if not is_claude and str(given.get("description")).startswith("network-access"):
        missing += f", with {given['description']}"
    fields: Fields = {
        "body": given["command"],
        "body_format": "text",
        "editable": is_claude,
        "missing": missing,
    }
    return _Shown(f"run{how}: {glimpse(given['command'])}", fields | _log(given))


def _change(prompt: Prompt) -> _Shown:
    given, name = prompt.arguments, _named(prompt)
    path = prompt.folder / name
    if prompt.tool == "Write":
        verb, diff = edits.write(path, name, content=given["content"])
    else:
        everywhere = bool(given.get("replace_all"))
        verb, diff = edits.edit(
            path, name, old=given["old_string"], new=given["new_string"], everywhere=everywhere
        )
    # An empty file, or the same text again, makes no diff.
    return _Shown(
        f"{verb} {_shortened(name)}", {"body": diff or f"--- {name}\n+++ {name}\n", "body_format": "diff"}
    )


def _patch(prompt: Prompt) -> _Shown:
    patch = prompt.arguments["command"]
    marks = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
    names = [line.partition(": ")[2] for line in patch.split("\n") if line.strip().startswith(marks)]
    what = _shortened(names[0]) if len(names) == 1 else glimpse(f"{len(names)} files: {', '.join(names)}")
    return _Shown(f"change {what}", {"body": patch, "body_format": "diff"} | _log(prompt.arguments))


def _named(prompt: Prompt) -> str:
    """The file that a call would really reach, through any links."""
    path, folder = (prompt.folder / prompt.arguments["file_path"]).resolve(), prompt.folder.resolve()
    name = str(path.relative_to(folder) if path.is_relative_to(folder) else path)
    if not name.isprintable():  # a line end in a name could pass for lines of the diff
        raise ValueError(f"The file's name has hidden characters: {json.dumps(name)}.")
    return name


def _log(arguments: dict[str, Any]) -> Fields:
    said = arguments.get("description")
    return {"attempted": [{"command": "The model's own description", "output": str(said)}]} if said else {}


def hides_only_tokens(sent: str, shown: str) -> bool:
    """Whether each mask in a body stands for one word, in which no shell or program would find more to do."""
    first, *rest = map(re.escape, f"{shown}\0".split("[masked]"))
    # Atomic groups, so that a body with many masks is compared in one pass.
    return bool(re.match(first + "".join(rf"(?>[\w+/=.,:@%~^-]+?{part})" for part in rest), f"{sent}\0"))


def _shortened(name: str) -> str:
    """A path says most at its end."""
    return name if len(name) <= _LONGEST_NAME else f"…{name[-_LONGEST_NAME:]}"


def glimpse(text: str) -> str:
    """The start of the first line, in whole words, since half of a credential would not be masked."""
    line = text.strip().partition("\n")[0]
    if len(line) > _GLIMPSE:
        line = line[:_GLIMPSE].rpartition(" ")[0]
    return line if line == text.strip() else f"{line} …".lstrip()
