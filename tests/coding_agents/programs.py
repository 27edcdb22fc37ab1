"""The real coding agents, each with an empty environment, an empty home and a made-up key."""

import json
import os
import shlex
import socket
import subprocess
import sysconfig
import time

from tests.coding_agents.model import Call
from tests.support.live import ROOT
from tests.support.processes import Process, eventually

INSTALLED = ROOT / ".venv/coding-agents/node_modules/.bin"
_OUTCOME = "(each) => each.value ?? String(each.reason)"
KEY = "made-up-key-for-a-scripted-model"


class Program:
    def __init__(self, model, *, home, folder, login):
        interfaces = [name for _, name in socket.if_nameindex()]
        assert interfaces == ["lo"], "These programs run only with no network: use `make test-agents`."
        self.model, self.home, self.folder, self.login = model, home, folder, login
        path = os.pathsep.join([str(INSTALLED), sysconfig.get_path("scripts"), os.environ["PATH"]])
        self.env = {"HOME": str(home), "PATH": path, "TERM": "xterm-256color", "LANG": "C.UTF-8"}
        self._started = []
        self.configure()

    def launch(self, *flags, text="Go"):
        """Starts it headless."""
        log = self.home.parent / f"program-{len(self._started)}.log"
        process = Process([*self.headless(text), *flags], log=log, env=self.env, cwd=self.folder).launch()
        self._started.append(process)
        return process

    def run(self, *flags, **how):
        return finished(self.launch(*flags, **how))

    def connect(self, *flags):
        """Runs `blocker setup` as its user would, and returns what that said."""
        command = ["blocker", "setup", self.NAME, *flags]
        done = subprocess.run(
            command, env=self.env | self.login, cwd=self.folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stderr

    def terminal(self, *flags):
        """Starts it as a person does."""
        self._started.append(terminal := Terminal([*self.attended(), *flags], self))
        terminal.shows(self.READY)
        return terminal

    def end(self):
        for each in self._started:
            each.kill()

    def write(self, name, text):
        (self.home / name).parent.mkdir(exist_ok=True)
        (self.home / name).write_text(text)


def finished(process):
    """What it printed."""
    eventually(lambda: not process.is_running, seconds=90, what="the program ends")
    assert process.child.returncode == 0, process.output
    return process.output


class ClaudeCode(Program):
    NAME, TITLE, READY = "claude-code", "Claude Code", "❯"

    def configure(self):
        off = ("TELEMETRY", "AUTOUPDATER", "ERROR_REPORTING")
        self.env |= {f"DISABLE_{name}": "1" for name in off}
        self.env |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        self.env |= {"ANTHROPIC_BASE_URL": self.model.url, "ANTHROPIC_API_KEY": KEY}
        onboarded = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": [KEY[-20:]]}}
        trusted = {"projects": {str(self.folder): {"hasTrustDialogAccepted": True}}}
        self.write(".claude.json", json.dumps(onboarded | trusted))

    def headless(self, text):
        return [*self.attended(), "-p", text, "--output-format", "stream-json", "--verbose"]

    def attended(self):
        return ["claude", "--permission-mode", "manual"]

    def runs(self, *commands):
        """A step in which each of these commands needs a permission."""
        return [Call("Bash", {"command": each, "description": "Tidy up a little"}) for each in commands]

    def calls(self, tool, **arguments):
        return Call(f"mcp__blocker-inbox__{tool}", arguments)


class Codex(Program):
    NAME, TITLE, READY = "codex", "Codex", "›"

    def configure(self):
        self.env["SCRIPTED_KEY"] = KEY
        self.write(
            ".codex/config.toml",
            f"""\
model_provider = "scripted"
check_for_update_on_startup = false
approval_policy = "on-request"
analytics.enabled = false
feedback.enabled = false
features = {{daemon_auto_start = false, daemon_updates = false}}

[model_providers.scripted]
name = "Scripted"
base_url = "{self.model.url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[projects.{json.dumps(str(self.folder))}]
trust_level = "trusted"
""",
        )

    def headless(self, text):
        return ["codex", "exec", "--json", "--dangerously-bypass-hook-trust", text]

    def attended(self):
        return ["codex", "--no-daemon", "--dangerously-bypass-hook-trust"]

    def runs(self, *commands):
        escalated = {"sandbox_permissions": "require_escalated", "justification": "Tidy up a little"}
        calls = (f"tools.exec_command({json.dumps({'cmd': each, **escalated})})" for each in commands)
        return Call("exec", f"text((await Promise.allSettled([{', '.join(calls)}])).map({_OUTCOME}))")

    def calls(self, tool, **arguments):
        return Call("exec", f"text(await tools.mcp__blocker_inbox__{tool}({json.dumps(arguments)}))")


class Gemini(Program):
    NAME, TITLE = "gemini", "Gemini CLI"

    def configure(self):
        self.env |= {"GOOGLE_GEMINI_BASE_URL": self.model.url, "GEMINI_API_KEY": KEY}
        self.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
        }
        self.write(".gemini/settings.json", json.dumps(settings))

    def headless(self, text):
        return ["gemini", "-m", "gemini-2.5-pro", "-p", text]

    def calls(self, tool, **arguments):
        return Call(f"mcp_blocker-inbox_{tool}", arguments)


class Terminal:
    """A program under a tmux server of its own."""

    def __init__(self, argv, program):
        self._program, self._tmux = program, ["tmux", "-u", "-L", f"test-{os.urandom(6).hex()}"]
        self._ask("new-session", "-d", "-x", "160", "-y", "60", f"exec {shlex.join(argv)}")
        self.pid = int(self._ask("display-message", "-p", "#{pane_pid}"))

    @property
    def screen(self):
        return self._ask("capture-pane", "-p", "-J")

    def shows(self, words):
        try:
            eventually(lambda: words in self.screen)
        except AssertionError:
            raise AssertionError(f"The screen lacks {words!r}:\n{self.screen}") from None

    def presses(self, key):
        self._ask("send-keys", key)

    def says(self, text):
        self._ask("send-keys", "-l", text)
        self.shows(text)
        time.sleep(0.5)  # Codex takes an Enter that follows at once for part of a paste.
        self.presses("Enter")
        self._program.model.hears(text)

    def kill(self):
        self._ask("kill-server", check=False)

    def _ask(self, *words, check=True):
        how = {"env": self._program.env, "cwd": self._program.folder, "check": check}
        return subprocess.run([*self._tmux, *words], capture_output=True, text=True, **how).stdout
