"""The coding agents that `setup` connects.

By default it writes the user's own files, which hold in every folder and so in every new worktree. No file
gets the token: each starts `blocker`, which finds it in the environment or the saved login.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from blocker_client.connect import claude_code, codex, cursor, gemini, hook_entries, servers
from blocker_client.connect.files import Edit, peek
from blocker_client.connect.launch import Launch
from blocker_client.worktrees import SWITCH


class CodingAgent(Protocol):
    """`project` is a repository's root, or None for the user's own settings."""

    def files(self, project: Path | None) -> Sequence[Path]: ...

    def connect(self, launch: Launch, project: Path | None, prompts: hook_entries.Prompts) -> list[Edit]: ...

    def disconnect(self, project: Path | None) -> list[Edit]: ...

    def notes(self, project: Path | None) -> list[str]:
        """What its user must know once it is connected."""


CODING_AGENTS: dict[str, CodingAgent] = {
    "claude-code": claude_code,
    "codex": codex,
    "cursor": cursor,
    "gemini": gemini,
}


def project_root() -> Path:
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)


def parts_worktrees(agent: CodingAgent, project: Path | None) -> bool:
    """True for a new connection. One that exists stays as it is, or it would stop hearing its rows."""
    for scope in (project, None if project else project_root()):
        found = []
        for settings in map(peek, agent.files(scope)):
            found += [servers.entry(settings), servers.entry(settings, "mcp_servers")]
            found += hook_entries.entries(settings)
        if any(found):
            return SWITCH in str(found)
    return True
