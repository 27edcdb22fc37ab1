"""Here `agent` is the real client, talking to a real server through a proxy that can misbehave."""

import io
import os
import sys
import sysconfig
import threading
import uuid
from concurrent.futures import Future
from dataclasses import dataclass

import pytest

from blocker_client import Client
from blocker_client.cli import main
from tests.client.front import Front
from tests.client.prompting import Hooks, end_keepers, git
from tests.support.callers import Caller
from tests.support.processes import eventually


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty home and working folder, and none of the developer's own settings."""
    theirs = ("BLOCKER_", "CLAUDE_", "CODEX_", "GIT_", "LANGCHAIN_", "LANGSMITH_", "OPENAI_", "XDG_")
    for name in list(os.environ):
        if name.startswith(theirs) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name in ("home", "work"):
        (tmp_path / name).mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "home"


@pytest.fixture
def front(live):
    proxy = Front(live.url)
    yield proxy
    proxy.close()


@pytest.fixture
def account(live):
    return live.agent(None, "--project", uuid.uuid4().hex)


@pytest.fixture
def agent(account, front, home, monkeypatch):
    monkeypatch.setenv("BLOCKER_URL", front.url)
    monkeypatch.setenv("BLOCKER_TOKEN", account.token)
    return Client()


class Responder(Caller):
    def sees(self, count):
        """The numbers of the test's open rows, once there are this many."""

        def numbers():
            rows = self.lists(agent=self.name)
            return len(rows) == count and sorted(row.id for row in rows)

        return eventually(numbers, what=f"{count} open rows")


@pytest.fixture(scope="session")
def responders_token(live):
    return live.person().token


@pytest.fixture
def person(live, responders_token, account):
    return Responder(live.http, responders_token, name=account.name)


@dataclass
class Result:
    status: int
    out: str
    err: str

    def ok(self):
        assert self.status == 0, self.err
        return self.out.strip()

    def failed(self, status):
        """What was said on standard error. A failure prints no result."""
        assert (self.status, self.out) == (status, ""), self.err
        return self.err


@pytest.fixture
def blocker(capsys, monkeypatch):
    """Runs the command in this process."""

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()), newline=""))
        capsys.readouterr()
        return Result(main(list(arguments)), *capsys.readouterr())

    return run


@pytest.fixture
def meanwhile():
    """Runs a function beside the test, and returns its future. Its failure fails the test."""
    futures = []

    def start(work):
        def run():
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)

        future = Future()
        futures.append(future)
        threading.Thread(target=run, daemon=True).start()
        return future

    yield start
    for future in futures:
        future.result(timeout=30)


@pytest.fixture
def answered(agent, person, meanwhile):
    """Has the person answer the test's one row, once it is there and `after()` is true."""

    def answer(word, after, fields):
        (number,) = person.sees(1)
        eventually(after)
        return person.answers(number, word, **fields)

    return lambda word, after=lambda: True, **fields: meanwhile(lambda: answer(word, after, fields))


@pytest.fixture
def hooks(agent, home):
    """Of a conversation in a repository named `work`."""
    git("init --quiet --initial-branch main")
    yield (conversation := Hooks())
    conversation.end()
    end_keepers(home)
