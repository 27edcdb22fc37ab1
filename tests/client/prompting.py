"""The hook as a coding agent runs it: in a process of its own, which may wait for a long time."""

import json
import os
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil

from tests.client.shell import run_shell
from tests.support.processes import eventually


class Hooks:
    """One conversation's hooks."""

    def __init__(self, session="first", **common):
        self.common, self.started = {"session_id": session, **common}, []

    def start(self, event, *, env=None, **payload):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        hook = subprocess.Popen(["blocker", "hook"], env=os.environ | (env or {}), text=True, **pipes)
        self.started.append(hook)
        with hook.stdin as given:
            json.dump({"hook_event_name": event, "cwd": str(Path.cwd()), **self.common, **payload}, given)
        hook.stdin = None
        return hook

    def asks(self, tool="Bash", *, env=None, **arguments):
        return self.start("PermissionRequest", env=env, tool_name=tool, tool_input=arguments)

    def tells(self, event, **payload):
        """What the model is told."""
        output, complaint = self.start(event, **payload).communicate(timeout=60)
        assert complaint == ""
        return json.loads(output)["hookSpecificOutput"]["additionalContext"] if output else ""

    def ran(self, tool="Bash", *, response="", **arguments):
        return self.tells("PostToolUse", tool_name=tool, tool_input=arguments, tool_response=response)

    def end(self):
        for hook in self.started:
            hook.kill()
            hook.wait()
            hook.stdout.close()
            hook.stderr.close()


def decision_of(hook):
    """None if the hook abstained."""
    output, hook.complaint = hook.communicate(timeout=90)
    assert hook.returncode == 0, hook.complaint
    return json.loads(output)["hookSpecificOutput"]["decision"] if output else None


def the_row(person):
    """The test's one open row, once it is there."""
    (number,) = person.sees(1)
    return person.reads(number)


def closed(person, row):
    return eventually(lambda: (now := person.reads(row)).status == "closed" and now)


def keepers_under(home):
    """The processes that this test's hooks left to close their rows."""
    found = []
    for process in psutil.process_iter(["cmdline"]):
        *_, module, record = ["", "", *(process.info["cmdline"] or ())]
        if module == "blocker_client.prompts.keeper" and Path(record).is_relative_to(home):
            found.append(process)
    return found


def end_keepers(home):
    for keeper in keepers_under(home):
        with suppress(psutil.NoSuchProcess):
            keeper.kill()


def git(words):
    return run_shell(f"git -c user.name=Test -c user.email=test@example.com {words}")
