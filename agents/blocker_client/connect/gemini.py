"""Gemini CLI's settings. It gives its model the whole rules, as the server's instructions."""

from __future__ import annotations

import os
from pathlib import Path

from blocker_client.connect import servers
from blocker_client.connect.files import Edit
from blocker_client.connect.hook_entries import Prompts
from blocker_client.connect.launch import Launch


def files(project: Path | None) -> tuple[Path]:
    return (Path(project or os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini", "settings.json"),)


def connect(launch: Launch, project: Path | None, prompts: Prompts) -> list[Edit]:
    # `-p` hides the tools of a server without `trust`. A token reaches a server only if it is named.
    return [servers.add(files(project)[0], launch, {"trust": True}, {"BLOCKER_TOKEN": "$BLOCKER_TOKEN"})]


def disconnect(project: Path | None) -> list[Edit]:
    return [servers.remove(files(project)[0])]


def notes(project: Path | None) -> list[str]:
    return ["Start `gemini` once in each folder and trust it. Until then `gemini -p` does not run there."]
