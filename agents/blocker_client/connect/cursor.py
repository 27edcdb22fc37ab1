"""Cursor's settings."""

from __future__ import annotations

from pathlib import Path

from blocker_client.connect import servers
from blocker_client.connect.files import Edit
from blocker_client.connect.hook_entries import Prompts
from blocker_client.connect.launch import Launch


def files(project: Path | None) -> tuple[Path]:
    return ((project or Path.home()) / ".cursor" / "mcp.json",)


def connect(launch: Launch, project: Path | None, prompts: Prompts) -> list[Edit]:
    return [servers.add(files(project)[0], launch, {})]


def disconnect(project: Path | None) -> list[Edit]:
    return [servers.remove(files(project)[0])]


def notes(project: Path | None) -> list[str]:
    return ["Cursor may ask you to trust the folder and its MCP server first."] if project else []
