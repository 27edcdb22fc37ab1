"""Jobs under `blocker run`: several that share one token, and one whose files are elsewhere."""

from pathlib import Path

import pytest

from blocker_client import Client
from blocker_client.cli import main


@pytest.fixture
def job(agent, capfd):
    def run(name, *flags, status=0):
        """The mode and root causes that the job was given, or nothing if it was skipped."""
        told = Path("told")
        told.write_text("")
        script = f'echo "$BLOCKER_MODE $BLOCKER_UPSTREAM" > told; exit {status}'
        main(["run", "--name", name, *flags, "--", "sh", "-c", script])
        return told.read_text().strip()

    return run


def test_a_lone_job_answers_to_its_own_name_and_its_agents(job, agent, account):
    job("fetch", "--every", "1h")
    job("fetch", "--every", "1h")
    pulse = Client(instance="other").heartbeat(waits_on=[account.name, "fetch"])
    assert pulse.unknown == ()


def test_jobs_wait_on_each_other_by_name_and_no_beat_hides_anothers_trouble(job, agent, account):
    job("fetch", "--every", "1h")
    assert job("write", "--every", "1h", "--waits-on", "fetch") == "normal"
    for _ in range(3):
        job("fetch", "--every", "1h", status=1)
    job("tidy")
    assert job("write", "--every", "1h", "--waits-on", "fetch") == f"degraded {account.name}/fetch"
    assert job("publish", "--every", "1h", "--waits-on", "write") == f"degraded {account.name}/fetch"
    assert len(agent.list()) == 1


def test_a_later_jobs_row_is_the_agents_own_and_holds_up_the_first_job(job, agent, account):
    job("publish", "--every", "1h", "--waits-on", "write")
    for _ in range(3):
        job("write", "--every", "1h", status=1)
    assert job("publish", "--every", "1h", "--waits-on", "write") == f"degraded {account.name}/write"
    (row,) = agent.list()
    assert "The job write" in row.action

    assert main(["resume", "write"]) == 0
    assert job("publish", "--every", "1h", "--waits-on", "write") == "normal"


def test_an_instance_of_the_users_choosing_is_kept(job, account, monkeypatch):
    job("fetch", "--every", "1h")
    monkeypatch.setenv("BLOCKER_INSTANCE", "night")
    job("write", "--every", "1h")
    assert Client(instance="other").heartbeat(waits_on=["night", "write"]).unknown == ("write",)


def test_an_output_pattern_that_matches_nothing_is_pointed_out(job, capfd):
    job("write", "--output", "told")
    assert capfd.readouterr().err == ""
    job("write", "--output", "posts/*.md")
    assert "--output matches no file" in capfd.readouterr().err


def test_a_first_job_that_the_inbox_knows_only_as_the_agent_is_found(job, agent, account, monkeypatch):
    with monkeypatch.context() as older:
        beat = Client.heartbeat
        older.setattr(Client, "heartbeat", lambda client, job, **fields: beat(client, **fields))
        for _ in range(3):
            job("fetch", "--every", "1h", status=1)
    assert job("write", "--every", "1h", "--waits-on", "fetch") == f"degraded {account.name}"
