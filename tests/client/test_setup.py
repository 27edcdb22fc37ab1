import codecs
import json
import stat
import subprocess
import tomllib
from pathlib import Path

import pytest

from tests.client.shell import run_shell
from tests.support.services import installed

OTHER_HOOK = {"matcher": "Edit", "hooks": [{"type": "command", "command": "./format.sh"}]}


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize("flags", [[], ["--project"]])
@pytest.mark.parametrize("name", ["claude-code", "codex", "cursor"])
def test_setup_can_run_twice_and_only_the_private_login_holds_the_token(
    blocker, agent, tmp_path, name, flags
):
    blocker("setup", name, *flags).ok()
    first = snapshot(tmp_path)
    assert "Wrote" not in blocker("setup", name, *flags).err
    assert snapshot(tmp_path) == first
    assert [path.name for path, text in first.items() if agent.settings.token.encode() in text] == [
        "login.json"
    ]
    assert any(f"{agent.settings.url}/mcp".encode() in text for text in first.values())


def test_claude_codes_settings_are_merged(blocker, agent, home):
    mine = {"model": "opus", "hooks": {"PostToolUse": [OTHER_HOOK]}, "permissions": {"allow": ["Bash(ls)"]}}
    settings = put(home / ".claude/settings.json", json.dumps(mine))
    servers = put(
        home / ".claude.json", '{"history": ["caf\\u00e9 \\ud83d"], "mcpServers": {"docs": {"url": "u"}}}'
    )
    blocker("setup", "claude-code").ok()
    merged = json.loads(settings.read_text())
    assert merged["model"] == "opus"
    assert merged["hooks"]["PostToolUse"][0] == OTHER_HOOK
    assert set(merged["hooks"]) == {
        "SessionStart",
        "PostToolUse",
        "PostToolUseFailure",
        "PostToolBatch",
        "Stop",
    }
    assert merged["permissions"]["allow"] == ["Bash(ls)", "mcp__blocker-inbox"]
    assert json.loads(servers.read_text())["history"] == ["caf\u00e9 \ud83d"]
    assert list(json.loads(servers.read_text())["mcpServers"]) == ["docs", "blocker-inbox"]


def test_a_hook_from_an_old_install_is_updated_and_one_that_the_user_changed_is_kept(blocker, agent, home):
    def group(command):
        return [{"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}]

    hooks = {"SessionStart": group("'/old venv/blocker' hook"), "PostToolUse": group("A=1 blocker hook")}
    settings = put(home / ".claude/settings.json", json.dumps({"hooks": hooks}))
    blocker("setup", "claude-code").ok()
    merged = json.loads(settings.read_text())["hooks"]
    assert merged["SessionStart"] == group(merged["PostToolUseFailure"][0]["hooks"][0]["command"])
    assert merged["PostToolUse"] == hooks["PostToolUse"]


@pytest.mark.parametrize(
    ("mark", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (b"", "utf-8")]
)
def test_a_file_keeps_its_encoding_line_ends_indent_mode_and_link(blocker, agent, home, mark, encoding):
    real = put(home / "dotfiles/mcp.json", mark + '{\r\n\t"name": "Zoë // ,}"\r\n}\r\n'.encode(encoding))
    real.chmod(0o640)
    (home / ".cursor").mkdir()
    (home / ".cursor/mcp.json").symlink_to(real)
    blocker("setup", "cursor").ok()
    assert real.read_bytes().startswith(
        mark + '{\r\n\t"name": "Zoë // ,}",\r\n\t"mcpServers"'.encode(encoding)
    )
    assert (home / ".cursor/mcp.json").is_symlink()
    assert stat.S_IMODE(real.stat().st_mode) == 0o640


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{\n  // mine\n  "a": 1\n}', "comments"),
        ('{"a": [1,]}', "trailing commas"),
        ('{"a": ', "line 1 column 7"),
        ("[]", "JSON object"),
        ('{"mcpServers": []}', "'mcpServers' is not an object"),
        ('{"a": 1, "a": 2}', "'a' twice"),
        (b'{"a": "caf\xe9"}', "not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_merged_stops_setup_before_anything_is_written(
    blocker, agent, home, content, cause
):
    put(home / ".claude.json", content)
    before = snapshot(home)
    message = blocker("setup", "claude-code").failed(1)
    assert cause in message
    assert ".claude.json" in message
    assert '"blocker-inbox"' in message
    assert snapshot(home) == before


def test_codex_keeps_its_comments_and_the_users_keys_when_the_address_changes(blocker, agent, home):
    text = (
        '# mine\r\nmodel = "o3"  # fast\r\n\r\n[mcp_servers.blocker-inbox]\r\ncommand = "old"\r\n'
        "tool_timeout_sec = 99  # patient\r\n\r\n[mcp_servers.docs]\r\nurl = 'u'"
    )
    config = put(home / ".codex/config.toml", text)
    blocker("setup", "codex").ok()
    merged = config.read_bytes().decode()
    assert merged.startswith('# mine\r\nmodel = "o3"  # fast\r\n')
    assert merged.endswith("tool_timeout_sec = 99  # patient\r\n\r\n[mcp_servers.docs]\r\nurl = 'u'")
    assert tomllib.loads(merged)["mcp_servers"]["blocker-inbox"]["args"][-1] == f"{agent.settings.url}/mcp"


@pytest.mark.parametrize(
    "content", ["model = ", 'mcp_servers = {docs = {url = "u"}}', '[mcp_servers.blocker-inbox]\nurl = "u"']
)
def test_a_codex_file_that_cannot_be_merged_is_left_alone(blocker, agent, home, content):
    config = put(home / ".codex/config.toml", content)
    assert "[mcp_servers.blocker-inbox]" in blocker("setup", "codex").failed(1)
    assert config.read_text() == content


@pytest.mark.parametrize("content", ["", "\n", '{"mcpServers": null}', '{"limit": NaN, "a": 1, "a": 1}'])
def test_an_empty_or_harmlessly_odd_file_is_merged(blocker, agent, home, content):
    servers = put(home / ".cursor/mcp.json", content)
    blocker("setup", "cursor").ok()
    assert list(json.loads(servers.read_text())["mcpServers"]) == ["blocker-inbox"]


def test_a_dry_run_writes_nothing(blocker, agent, tmp_path):
    assert "Would write" in blocker("setup", "claude-code", "--dry-run").err
    assert snapshot(tmp_path) == {}


def test_another_agents_saved_login_is_not_replaced(blocker, agent, home):
    login = put(
        home / ".local/state/blocker/login.json", '{"version": 1, "url": "https://a.example", "token": "t"}'
    )
    assert "Another login is saved" in blocker("setup", "cursor").err
    assert json.loads(login.read_text())["token"] == "t"


@pytest.mark.parametrize("flags", [[], ["--project"]])
@pytest.mark.slow
def test_the_hook_works_in_a_new_worktree_without_the_shells_variables(
    blocker, agent, home, flags, monkeypatch
):
    if not flags:
        monkeypatch.setenv("BLOCKER_STATE_DIR", str(home / "my state"))
    git = [installed("git", package="git"), "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run([*git, "init", "-q"], check=True)
    Path("src").mkdir()
    monkeypatch.chdir("src")
    blocker("setup", "claude-code", *flags).ok()
    for step in (
        ["add", "-A"],
        ["commit", "-qm", "Start", "--allow-empty"],
        ["worktree", "add", "-q", home / "new"],
    ):
        subprocess.run([*git, *step], check=True)
    agent.file("Rotate the signing key")
    settings = json.loads(((home / "new" if flags else home) / ".claude/settings.json").read_text())
    command = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    for name in ("BLOCKER_URL", "BLOCKER_TOKEN", "BLOCKER_STATE_DIR"):
        monkeypatch.delenv(name, raising=False)
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "s"})
    assert "Rotate the signing key" in run_shell(command, cwd=home / "new", input=event).stdout


def test_setup_says_that_an_instance_is_not_saved(blocker, agent, monkeypatch):
    assert "BLOCKER_INSTANCE" not in blocker("setup", "cursor").err
    monkeypatch.setenv("BLOCKER_INSTANCE", "worktree-3")
    assert "BLOCKER_INSTANCE=worktree-3" in blocker("setup", "cursor").err
