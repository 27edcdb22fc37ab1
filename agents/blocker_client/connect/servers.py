"""Our entry under `mcpServers`, which has one shape in Claude Code, Cursor and Gemini CLI."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from blocker_client.connect.files import Edit, drop_if_empty, edit_json, member, prune_json
from blocker_client.connect.launch import Launch
from blocker_client.worktrees import SWITCH

SERVER = "blocker-inbox"
PURPOSE = "the MCP server"


def add(
    path: Path, launch: Launch, fields: Mapping[str, Any], variables: Mapping[str, str] | None = None
) -> Edit:
    """A user's own value for one of the `fields` or `variables` stays."""

    def merge(settings: dict[str, Any]) -> None:
        server = member(member(settings, "mcpServers", dict), SERVER, dict)
        server.update(type="stdio", command=launch.command, args=launch.arguments)
        for name in ("url", "httpUrl", "headers"):  # left by an earlier connection over HTTP
            server.pop(name, None)
        for name, value in fields.items():
            server.setdefault(name, value)
        had_none = "env" not in server
        env = member(server, "env", dict)
        had_switch = env.pop(SWITCH, None)
        env.update({**(variables or {}), **env, **launch.variables})
        if had_none or had_switch:
            drop_if_empty(server, "env")

    return edit_json(path, PURPOSE, merge)


def remove(path: Path) -> Edit:
    def prune(settings: dict[str, Any]) -> None:
        if entry(settings) is not None:
            del settings["mcpServers"][SERVER]
            drop_if_empty(settings, "mcpServers")

    return prune_json(path, PURPOSE, prune)


def entry(settings: dict[str, Any], under: str = "mcpServers") -> Any:
    servers = settings.get(under)
    return servers.get(SERVER) if isinstance(servers, dict) else None
