"""What each coding agent's settings need.

By default they go in the user's own files, which hold in every folder and so in every new worktree. No file
gets the token: each starts `blocker`, which finds it in the environment or the saved login.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from blocker_client.connect import hook_entries as hooks
from blocker_client.connect.files import Edit, edit_json, edit_toml_table, member
from blocker_client.connect.launch import Launch

SERVER = "blocker-inbox"


@dataclass(frozen=True)
class Prompts:
    wanted: bool | None = None
    delay: str | None = None


def _prompts(settings: dict[str, Any], launch: Launch, prompts: Prompts) -> None:
    if prompts.wanted is False:
        hooks.remove(settings, hooks.PROMPTS)
    elif prompts.wanted or hooks.entries(settings, hooks.PROMPTS):
        delay = {hooks.DELAY: prompts.delay} if prompts.delay else {}
        hooks.add(settings, hooks.PROMPTS, launch, hooks.PATIENT, delay)


def project_root() -> Path:
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)


def claude_code(launch: Launch, project: Path | None, prompts: Prompts) -> list[Edit]:
    if project:
        folder, servers = project / ".claude", project / ".mcp.json"
    elif moved := os.environ.get("CLAUDE_CONFIG_DIR"):
        folder, servers = Path(moved), Path(moved, ".claude.json")
    else:
        folder, servers = Path.home() / ".claude", Path.home() / ".claude.json"

    def merge(settings: dict[str, Any]) -> None:
        for event in ("SessionStart", "PostToolUse", "PostToolUseFailure", "PostToolBatch"):
            hooks.add(settings, event, launch, hooks.QUICK)
        hooks.add(settings, "Stop", launch, {"asyncRewake": True, **hooks.PATIENT})
        _prompts(settings, launch, prompts)
        # An unattended agent cannot answer a permission prompt, and must still be able to report.
        allowed = member(member(settings, "permissions", dict), "allow", list)
        if f"mcp__{SERVER}" not in allowed:
            allowed.append(f"mcp__{SERVER}")

    purpose = "the hooks, and permission to use the inbox's tools"
    return [edit_json(folder / "settings.json", purpose, merge), _server_list(servers, launch)]


def codex(launch: Launch, project: Path | None, prompts: Prompts) -> list[Edit]:
    folder = project / ".codex" if project else Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    values = {
        "command": launch.command,
        "args": launch.arguments,
        # Codex hands a server only the variables that are named here.
        "env_vars": ["BLOCKER_URL", "BLOCKER_TOKEN", "BLOCKER_INSTANCE", "BLOCKER_STATE_DIR"],
    }

    def merge(settings: dict[str, Any]) -> None:
        for event in ("SessionStart", "PostToolUse"):
            hooks.add(settings, event, launch, hooks.QUICK)
        hooks.add(settings, "Stop", launch, {"async": True, **hooks.PATIENT})
        _prompts(settings, launch, prompts)

    server = edit_toml_table(folder / "config.toml", "the MCP server", ("mcp_servers", SERVER), values)
    return [server, edit_json(folder / "hooks.json", "the hooks", merge)]


def cursor(launch: Launch, project: Path | None, prompts: Prompts) -> list[Edit]:
    return [_server_list((project or Path.home()) / ".cursor" / "mcp.json", launch)]


CODING_AGENTS: dict[str, Callable[[Launch, Path | None, Prompts], list[Edit]]] = {
    "claude-code": claude_code,
    "codex": codex,
    "cursor": cursor,
}


def _server_list(path: Path, launch: Launch) -> Edit:
    def merge(settings: dict[str, Any]) -> None:
        server = member(member(settings, "mcpServers", dict), SERVER, dict)
        server.update(type="stdio", command=launch.command, args=launch.arguments)
        for name in ("url", "headers"):  # left by an earlier connection over HTTP
            server.pop(name, None)

    return edit_json(path, "the MCP server", merge)
