import codecs
import json
import os
import stat
import subprocess
import tomllib
from pathlib import Path

import pytest

from blocker_client import Client
from tests.client.prompting import git
from tests.client.shell import run_shell
from tests.support.services import installed

AGENTS = ["claude-code", "codex", "cursor", "gemini"]
HOOKS = {"claude-code": ".claude/settings.json", "codex": ".codex/hooks.json"}
OTHER_HOOK = {"matcher": "Edit", "hooks": [{"type": "command", "command": "./format.sh"}]}


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize("flags", [[], ["--project"]])
@pytest.mark.parametrize("name", AGENTS)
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
    assert json.loads(servers.read_text())["mcpServers"]["blocker-inbox"]["alwaysLoad"] is True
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
    as_someone = [
        installed("git", package="git"),
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.com",
    ]
    subprocess.run([*as_someone, "init", "-q"], check=True)
    Path("src").mkdir()
    monkeypatch.chdir("src")
    blocker("setup", "claude-code", *flags).ok()
    for step in (
        ["add", "-A"],
        ["commit", "-qm", "Start", "--allow-empty"],
        ["worktree", "add", "-q", home / "new"],
    ):
        subprocess.run([*as_someone, *step], check=True)
    Client(instance="work:new").file("Rotate the signing key")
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


def our_hooks(home, name):
    events = json.loads((home / HOOKS[name]).read_text())["hooks"]
    hooks = ((event, hook) for event, groups in events.items() for each in groups for hook in each["hooks"])
    return {event: hook for event, hook in hooks if "blocker hook" in hook["command"]}


def with_hooks(home, name, command="blocker hook", **events):
    hook = {"type": "command", "command": command}
    groups = {event: [{"hooks": [hook | fields]}] for event, fields in events.items()}
    return put(home / HOOKS[name], json.dumps({"hooks": groups}))


@pytest.mark.parametrize(
    ("name", "quick", "background"),
    [
        (
            "claude-code",
            ["SessionStart", "PostToolUse", "PostToolUseFailure", "PostToolBatch"],
            "asyncRewake",
        ),
        ("codex", ["SessionStart", "PostToolUse"], "async"),
    ],
)
def test_no_hook_holds_the_terminal_unasked(blocker, agent, home, name, quick, background):
    with_hooks(home, name, Stop={"timeout": 5}, PermissionRequest={})
    assert "Took out an older PermissionRequest hook" in blocker("setup", name).err
    hooks = our_hooks(home, name)
    timeouts = {event: hook["timeout"] for event, hook in hooks.items()}
    assert timeouts == {**dict.fromkeys(quick, 10), "Stop": 86400}
    assert hooks["Stop"][background] is True


@pytest.mark.parametrize("name", HOOKS)
def test_prompts_stay_on_until_they_are_turned_off(blocker, agent, home, name):
    blocker("setup", name).ok()
    without = our_hooks(home, name)
    blocker("setup", name, "--prompts").ok()
    assert our_hooks(home, name)["PermissionRequest"]["timeout"] == 86400
    put(home / HOOKS[name], (home / HOOKS[name]).read_text().replace("86400", "300"))
    for flags in ([], ["--prompts"]):
        assert "Wrote" not in blocker("setup", name, *flags).err
    blocker("setup", name, "--no-prompts").ok()
    assert our_hooks(home, name).keys() == without.keys()


@pytest.mark.parametrize("flags", [[], ["--project"]])
def test_the_delay_reaches_the_hook_as_a_variable(blocker, agent, home, flags):
    for delay in ("0", "1m40s"):
        blocker("setup", "claude-code", "--prompts", "--prompt-delay", delay, *flags).ok()
    blocker("setup", "claude-code", *flags).ok()
    command = our_hooks(Path.cwd() if flags else home, "claude-code")["PermissionRequest"]["command"]
    assert command.count("DELAY") == 1
    assert "BLOCKER_PROMPT_DELAY=100s " in command


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("gemini --prompts", "only with claude-code and codex"),
        ("codex --prompts --prompt-delay 5", "only with claude-code"),
        ("claude-code --prompt-delay 5", "--prompts"),
        ("codex --remove --prompts", "--no-prompts"),
        ("cursor --worktrees", "BLOCKER_INSTANCE"),
    ],
)
def test_flags_that_do_not_fit_are_refused(blocker, line, cause):
    assert cause in blocker("setup", *line.split()).failed(1)


def test_commands_are_not_taken_for_denied_when_a_matcher_hides_them(blocker, agent, home):
    group = {"matcher": "Edit|Write", "hooks": [{"type": "command", "command": "blocker hook"}]}
    put(home / HOOKS["claude-code"], json.dumps({"hooks": {"PostToolUse": [group]}}))
    assert "Add Bash" in blocker("setup", "claude-code").err
    assert "PostToolBatch" not in our_hooks(home, "claude-code")


@pytest.mark.parametrize("name", AGENTS)
def test_a_project_must_be_trusted_first(blocker, agent, name):
    assert "trust" in blocker("setup", name, "--project").err


def test_setup_warns_when_this_user_can_read_the_data_folder(blocker, agent, front, live, monkeypatch):
    said = blocker("setup", "cursor").err
    assert ("can read the inbox's data folder" in said, str(live.folder) in said) == (True, False)
    monkeypatch.setattr("socket.gethostname", lambda: "another-machine")
    assert "data folder" not in blocker("setup", "cursor").err
    front.fault = (503, {"Retry-After": "0"}, b"")
    monkeypatch.setenv("INBOX_DATA_DIR", live.env["INBOX_DATA_DIR"])
    assert "data folder" in blocker("setup", "cursor").err


@pytest.mark.parametrize("flags", [[], ["--project"]])
@pytest.mark.parametrize("name", AGENTS)
def test_removal_needs_no_login_and_leaves_no_file(blocker, agent, home, tmp_path, monkeypatch, name, flags):
    blocker("setup", name, *flags, *["--prompts"] * (name in HOOKS)).ok()
    (home / ".local").rename(tmp_path / "gone")
    monkeypatch.delenv("BLOCKER_TOKEN")
    before = snapshot(tmp_path)
    assert "Would remove" in blocker("setup", name, "--remove", "--dry-run", *flags).err
    assert "Removed" not in blocker("setup", name, "--remove", *["--project"] * (not flags)).err
    assert snapshot(tmp_path) == before
    blocker("setup", name, "--remove", *flags).ok()
    assert snapshot(home) | snapshot(Path.cwd()) == {}


def test_removal_leaves_the_users_settings_as_they_were(blocker, agent, home):
    mine = {"hooks": {"Stop": [OTHER_HOOK]}, "permissions": {"allow": ["Bash(ls)"], "deny": []}}
    put(home / ".claude/settings.json", json.dumps(mine, indent=2) + "\n")
    put(home / ".claude.json", json.dumps({"mcpServers": {"docs": {"url": "u"}}}, indent=4) + "\n")
    put(home / ".codex/config.toml", '# mine\r\nmodel = "o3"  # fast\r\n')
    before = snapshot(home)
    for name in HOOKS:
        blocker("setup", name, "--prompts").ok()
        blocker("setup", name, "--remove").ok()
    assert {path: text for path, text in snapshot(home).items() if ".local" not in path.parts} == before


def test_removal_takes_the_released_entries_and_names_a_changed_hook(blocker, home):
    ours = {"type": "command", "command": "'/old venv/python' -P -m blocker_client hook --state-dir '/a;b'"}
    changed = {"hooks": [{"type": "command", "command": "./log.sh; blocker hook"}]}
    hooks = {"SessionStart": [{"hooks": [ours, *OTHER_HOOK["hooks"]]}], "PostToolUse": [changed]}
    settings = put(home / ".claude/settings.json", json.dumps({"hooks": hooks}))
    assert "./log.sh; blocker hook" in blocker("setup", "claude-code", "--remove").err
    hooks["SessionStart"][0]["hooks"].remove(ours)
    assert json.loads(settings.read_text()) == {"hooks": hooks}

    theirs = "\n# The docs\n[mcp_servers.blocker-inbox-docs]\nurl = 'u'\n"
    table = '[mcp_servers."blocker-inbox"]\ncommand = "blocker"\nargs = [\n  "mcp",\n]\n'
    config = put(home / ".codex/config.toml", table + theirs)
    blocker("setup", "codex", "--remove").ok()
    assert config.read_text() == theirs
    put(config, 'mcp_servers = {blocker-inbox = {command = "blocker"}}')
    assert "by hand" in blocker("setup", "codex", "--remove").failed(1)


@pytest.fixture
def worktree(home):
    git("init --quiet")
    git("-c user.name=Test -c user.email=test@example.com commit --quiet --allow-empty --message Start")
    git(f"worktree add --quiet {home}/fix")
    return home / "fix"


def brief_in(folder, home, name, **variables):
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": os.urandom(4).hex()})
    prefix = "".join(f"export {variable}={value}; " for variable, value in variables.items())
    return run_shell(
        prefix + our_hooks(home, name)["SessionStart"]["command"], cwd=folder, input=event
    ).stdout


def test_a_linked_worktree_is_an_instance_unless_one_is_named(blocker, agent, account, home, worktree):
    blocker("setup", "claude-code").ok()
    (module := worktree / "vendor").mkdir()
    put(module / ".git", f"gitdir: {Path.cwd()}/.git/worktrees/fix/modules/vendor\n")
    for folder, variables, instance in [
        (Path.cwd(), {}, ""),
        (module, {}, "/work:fix"),
        (home, {"CLAUDE_PROJECT_DIR": worktree}, "/work:fix"),
        (worktree, {"BLOCKER_INSTANCE": "mine"}, "/mine"),
    ]:
        assert f"for {account.name}{instance}\\n" in brief_in(folder, home, "claude-code", **variables)


@pytest.mark.parametrize("name", HOOKS)
def test_an_agent_that_was_set_up_before_keeps_hearing_its_rows(blocker, agent, home, worktree, name):
    put(home / ".claude.json", '{"mcpServers": {"blocker-inbox": {"command": "blocker"}}}')
    put(home / ".codex/config.toml", '[mcp_servers.blocker-inbox]\ncommand = "blocker"\n')
    agent.file("Rotate the signing key")
    assert "--worktrees" in blocker("setup", name).err
    blocker("setup", name, "--project").ok()
    assert not any(b"WORKTREES" in text for text in (snapshot(home) | snapshot(Path.cwd())).values())
    assert "Rotate the signing key" in brief_in(worktree, home, name)
    blocker("setup", name, "--worktrees").ok()
    blocker("setup", name).ok()
    assert "Rotate the signing key" not in brief_in(worktree, home, name)
    blocker("setup", name, "--no-worktrees").ok()
    assert not any(b"WORKTREES" in text for text in snapshot(home).values())
