"""`blocker heartbeat`, and the beats that `blocker run` sends, against a real inbox."""

import json
from pathlib import Path

import pytest

from blocker_client.cli import main
from tests.client.stuck.test_process import start
from tests.support.processes import eventually


@pytest.fixture
def beat(bot, monkeypatch, capfd):
    """Runs the command as an agent, and returns what it printed."""

    def as_agent(agent, *flags):
        monkeypatch.setenv("BLOCKER_TOKEN", agent.token)
        capfd.readouterr()
        assert main(["heartbeat", *flags]) == 0
        return capfd.readouterr()

    return as_agent


def test_silence_in_a_chain_of_three_makes_one_row_and_degrades_the_others(beat, live):
    a, b, c = live.agent(), live.agent(), live.agent()
    beat(b, "--every", "1h", "--waits-on", a.name)
    assert beat(c, "--every", "1h", "--waits-on", b.name).out == "normal\n"
    beat(a, "--every", "1s")
    [row] = eventually(a.lists)
    assert all(agent.name in row.action for agent in (a, b, c))
    assert beat(b, "--waits-on", a.name).out == "degraded\n"
    assert json.loads(beat(c, "--waits-on", b.name, "--json").out)["upstream"] == [a.name]

    script = 'echo "$BLOCKER_MODE $BLOCKER_UPSTREAM" > mode; exit 1'
    assert [main(["run", "--waits-on", b.name, "--", "sh", "-c", script]) for _ in range(4)] == [1] * 4
    assert Path("mode").read_text() == f"degraded {a.name}\n"
    assert b.lists() == c.lists() == []

    beat(a, "--finished")
    assert a.reads(row).close_reason == "recovered"


def test_an_unknown_upstream_is_reported_beside_the_mode(beat, bot):
    said = beat(bot, "--every", "1h", "--waits-on", "nobody, no-one")
    assert said.out == "normal\n"
    assert "nobody and no-one" in said.err


def test_an_outage_of_the_inbox_does_not_fail_the_loop(line, beat, bot):
    line.is_cut = True
    said = beat(bot, "--every", "1h")
    assert said.out == "normal\n"
    assert "not delivered" in said.err


def test_a_failing_job_makes_one_row_and_degrades_those_that_wait_on_it(beat, bot, live):
    assert [main(["run", "--every", "1h", "--", "false"]) for _ in range(6)] == [1, 1, 1, 75, 1, 75]
    [row] = bot.lists(status="all")
    said = beat(live.agent(), "--every", "1h", "--waits-on", bot.name)
    assert said.out == "degraded\n"
    assert f"#{row.id}" in said.err


def test_a_run_that_hangs_stalls_and_its_row_closes_when_it_ends(bot):
    with start("read line", flags=["--every", "1s", "--waits-on", "another"]) as job:
        [row] = eventually(lambda: [row for row in bot.lists() if "stalled" in row.action])
        job.communicate(b"go\n")
    assert bot.reads(row).close_reason == "recovered"
    main(["heartbeat", "--finished"])
