import json
import os
import time
from textwrap import dedent

import pytest

from blocker_client.cli import main
from tests.support.callers import Row


class StateFile:
    """A state file, edited as an agent edits it and synced by the command."""

    def __init__(self, path, capsys):
        self.path, self._capsys = path, capsys

    @property
    def text(self):
        return self.path.read_bytes().decode()

    def write(self, text):
        self.path.parent.mkdir(exist_ok=True)
        self.path.write_bytes(text if isinstance(text, bytes) else dedent(text).encode())
        return self

    def line(self, words):
        (line,) = [line for line in self.text.splitlines() if words in line]
        return line

    def replace(self, old, new):
        assert old in self.text
        self.write(self.text.replace(old, new).encode())

    def delete(self, words):
        self.replace(self.line(words) + "\n", "")

    def insert(self, line, *, after):
        self.replace(self.line(after), f"{self.line(after)}\n{line}")

    def sibling(self, name):
        return StateFile(self.path.parent / name, self._capsys)

    def sync(self, *flags, status=0):
        if self.path.exists():
            # Sync would otherwise wait to see whether the save that it found has finished.
            os.utime(self.path, (time.time() - 5,) * 2)
        exit_status = main(["sync", str(self.path), "--json", *flags])
        out, err = self._capsys.readouterr()
        assert exit_status == status, err
        return Row(json.loads(out or "{}"), stderr=err)

    def sync_twice(self, *flags):
        """Syncs, and insists that another run finds nothing to do."""
        report = self.sync(*flags)
        data = self.path.read_bytes()
        again = self.sync(*flags)
        assert (again.changes, again.written, self.path.read_bytes()) == ([], False, data)
        return report


@pytest.fixture
def bot(live, tmp_path, monkeypatch):
    """A new agent of the running inbox, whose settings the command will use."""
    agent = live.agent()
    monkeypatch.setenv("BLOCKER_URL", live.url)
    monkeypatch.setenv("BLOCKER_TOKEN", agent.token)
    monkeypatch.setenv("BLOCKER_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.delenv("BLOCKER_INSTANCE", raising=False)
    return agent


@pytest.fixture(scope="session")
def responder(live):
    return live.person("noor")


@pytest.fixture
def file(bot, tmp_path, capsys):
    return StateFile(tmp_path / "work" / "STATE.md", capsys)


@pytest.fixture
def table(file):
    """A file with two rows, not yet synced."""
    return file.write("""\
        # State

        ## Pending Human Actions
        | # | Action | Impact | Filed | Options | Urgent |
        |---|---|---|---|---|---|
        | 1 | Sign the lease | HIGH | 2026-05-10 | | |
        | 2 | Refund order 12 | PREREQ | Open | approve, deny | no |

        ## Log
        """)


@pytest.fixture
def blockers(bot):
    """Every blocker of the agent, oldest first."""
    return lambda: sorted(bot.lists(status="all", limit=200), key=lambda row: row.id)
