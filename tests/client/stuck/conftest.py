import os

import pytest

from tests.client.stuck.line import Line
from tests.support.processes import free_port


@pytest.fixture(scope="package")
def ana(live):
    return live.person()


@pytest.fixture
def state_dir(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("BLOCKER_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("BLOCKER_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "state"


@pytest.fixture
def bot(live, state_dir, monkeypatch):
    """A new agent of the live inbox, as whom the client and the command act."""
    agent = live.agent()
    monkeypatch.setenv("BLOCKER_URL", live.url)
    monkeypatch.setenv("BLOCKER_TOKEN", agent.token)
    return agent


@pytest.fixture
def line(live, bot, monkeypatch):
    """The way to the inbox, at one address, which a test can cut and mend."""
    with Line(free_port(), live.port) as connection:
        monkeypatch.setenv("BLOCKER_URL", f"http://127.0.0.1:{connection.port}")
        yield connection
