"""What a `PermissionRequest` hook is given, and where the call would run."""

from __future__ import annotations

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from blocker_client.hook.payloads import CLAUDE_CODE, program_of


@dataclass(frozen=True)
class Prompt:
    program: str
    tool: str
    arguments: dict[str, Any]
    folder: Path
    #: Claude Code runs in a terminal.
    attended: bool = False
    of_a_subagent: bool = False

    @property
    def is_on_screen(self) -> bool:
        """The program shows its own prompt while the hook waits. A subagent's comes only after the hook."""
        return self.attended and not self.of_a_subagent

    @classmethod
    def read(cls, payload: dict[str, Any]) -> Self:
        tool, arguments, folder = (payload.get(name) for name in ("tool_name", "tool_input", "cwd"))
        if not (tool and isinstance(tool, str) and isinstance(arguments, dict) and isinstance(folder, str)):
            raise ValueError("The prompt lacks `tool_name`, `tool_input` or `cwd`.")
        program = program_of(payload)
        attended = program == CLAUDE_CODE and os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "1"
        return cls(program, tool, arguments, Path(folder), attended, bool(payload.get("agent_id")))


def place_of(folder: Path) -> str:
    """The repository, the folder in it and the branch as they are now, such as `shop/src (branch main)`."""
    shared = _git(folder, "rev-parse", "--git-common-dir")
    if not shared:
        return str(folder)
    # A linked worktree has its repository's name.
    git_folder = (folder / shared).resolve()
    name = git_folder.parent.name if git_folder.name.startswith(".") else git_folder.name.removesuffix(".git")
    name = f"{name}/{_git(folder, 'rev-parse', '--show-prefix')}".removesuffix("/")
    if branch := _git(folder, "symbolic-ref", "--quiet", "HEAD"):
        return f"{name} (branch {branch.removeprefix('refs/heads/')})"
    return f"{name} (commit {_git(folder, 'rev-parse', '--short', 'HEAD')})"


def _git(folder: Path, *words: str) -> str:
    """Empty outside a repository, or without git."""
    try:
        ran = subprocess.run(["git", *words], cwd=folder, capture_output=True, timeout=10)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    return "" if ran.returncode else ran.stdout.decode(errors="replace").strip()
