"""What `blocker setup` gives the real programs: tools, rules and an instance, and how it takes them back."""

import json
import shutil
import sysconfig
from pathlib import Path

import pytest

from tests.client.front import HANG_UP, STAY_SILENT
from tests.client.prompting import git
from tests.coding_agents.model import Call

NEXT_STEP = "has no answer yet, and silence is not consent"
LAST_RULE = "Each loop, first read your brief"
BLOCKER = Path(sysconfig.get_path("scripts"), "blocker")  # Codex's login shell has its own PATH


@pytest.fixture
def worktree(home):
    git("-c user.name=Test -c user.email=test@example.com commit --quiet --allow-empty --message Start")
    git(f"worktree add --quiet {home}/fix")
    return home / "fix"


def agents_of_rows(person, account):
    return {row.action: row.agent.removeprefix(account.name) for row in person.lists(agent=account.name)}


@pytest.mark.parametrize("has_cache", [True, False], ids=["hanging", "down-without-a-cache"])
def test_the_tools_are_there_though_the_inbox_was_not(program, model, front, person, home, has_cache):
    program.connect()
    if not has_cache:
        shutil.rmtree(home / ".local/state/blocker/agents")
    front.fault = STAY_SILENT if has_cache else HANG_UP

    def report():
        front.come_back()
        return program.calls("report_blocker", action="Renew the certificate")

    model.plays(report)
    program.run()
    (number,) = person.sees(1)
    assert f"#{number} {NEXT_STEP}" in model.heard


def test_a_planning_agent_reads_its_brief_and_reports(claude, model, person, account):
    claude.connect("--prompts")
    model.plays(claude.calls("report_blocker", action="Choose a database"), claude.calls("get_brief"))
    claude.run("--permission-mode", "plan")
    assert "## Open rows" in model.heard
    assert [row.action for row in person.lists(agent=account.name, status="all")] == ["Choose a database"]


def test_claude_code_keeps_its_worktree_wherever_it_goes(claude, model, person, account, worktree, home):
    claude.connect()
    main, claude.folder = claude.folder, worktree
    model.plays(
        Call("Bash", {"command": f"cd {main} && blocker file 'By a command'"}),
        claude.calls("report_blocker", action="By a tool"),
        Call("EnterWorktree", {"name": "other"}),
        Call("Bash", {"command": "blocker file 'From another worktree'"}),
        Call("Bash", {"command": "touch made"}),
    )
    claude.run("--allowedTools", "Bash", "EnterWorktree", "--add-dir", str(main))
    assert set(agents_of_rows(person, account).values()) == {"/work:fix"}
    assert len(agents_of_rows(person, account)) == 3
    assert f"Blocker brief for {account.name}/work:fix" in model.heard
    # The hook keeps its records by instance.
    assert len(list(home.glob(".local/state/blocker/agents/*/*/hook"))) == 1


def test_codex_hears_the_rules_and_keeps_its_worktree(codex, model, person, account, worktree):
    assert "trust the hooks" in codex.connect()
    command = {"cmd": f"{BLOCKER} file 'By a command'", "workdir": str(codex.folder)}
    codex.folder = worktree
    model.plays(
        Call("exec", f"text(await tools.exec_command({json.dumps(command)}))"),
        codex.calls("report_blocker", action="By a tool"),
    )
    codex.run("--sandbox", "danger-full-access")
    assert agents_of_rows(person, account) == {"By a command": "/work:fix", "By a tool": "/work:fix"}
    assert LAST_RULE in model.heard
    assert "mcp__blocker_inbox: ## Stop and report a refusal" in model.heard


def test_gemini_hears_the_rules_and_files_from_its_worktree(gemini, model, person, account, worktree):
    gemini.connect()
    gemini.folder = worktree
    model.plays(
        gemini.calls("report_blocker", action="By a tool"),
        Call("run_shell_command", {"command": "blocker file 'By a command'"}),
    )
    gemini.run("--allowed-tools", "run_shell_command")
    assert agents_of_rows(person, account) == {"By a command": "/work:fix", "By a tool": "/work:fix"}
    assert LAST_RULE in model.heard
    assert NEXT_STEP in model.heard


def test_after_removal_the_program_starts_and_knows_nothing_of_the_inbox(program, model, front):
    program.connect("--prompts")
    program.connect("--remove")
    front.requests.clear()
    program.run()
    assert model.requests
    assert ("blocker_inbox" in model.heard.replace("-", "_"), front.requests) == (False, [])
