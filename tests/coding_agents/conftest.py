"""The real coding agents, a scripted model, and a real inbox behind a proxy that can misbehave."""

from pathlib import Path

import pytest

from tests.client.conftest import account, front, home, person, responders_token  # noqa: F401
from tests.client.prompting import end_keepers, git
from tests.coding_agents.model import Model
from tests.coding_agents.programs import ClaudeCode, Codex, Gemini


@pytest.fixture
def model():
    scripted = Model()
    yield scripted
    scripted.close()


@pytest.fixture
def install(model, home, front, account):  # noqa: F811
    """A fresh program in a repository named `work`. Its `connect` runs `blocker setup`."""
    programs = []

    def fresh(kind):
        login = {"BLOCKER_URL": front.url, "BLOCKER_TOKEN": account.token}
        programs.append(kind(model, home=home, folder=Path.cwd(), login=login))
        return programs[-1]

    git("init --quiet --initial-branch main")
    yield fresh
    for each in programs:
        each.end()
    end_keepers(home)


@pytest.fixture
def claude(install):
    return install(ClaudeCode)


@pytest.fixture
def codex(install):
    return install(Codex)


@pytest.fixture
def gemini(install):
    return install(Gemini)


@pytest.fixture(params=[ClaudeCode, Codex], ids=lambda kind: kind.NAME)
def program(request, install):
    """Each of those that have hooks."""
    return install(request.param)
