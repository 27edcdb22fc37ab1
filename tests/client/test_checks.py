import json
import signal
from pathlib import Path

import psutil
import pytest

from blocker_client import Client
from blocker_client.checks import Check
from tests.client.shell import start
from tests.support.processes import eventually

ROTATE = ("Rotate the key", "--kind", "infra", "--check", "cat key.pem")


def is_dead(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_row_closes_itself_when_the_thing_was_quietly_fixed(blocker, agent, front, monkeypatch, home):
    filed = blocker("file", *ROTATE)
    assert "already passes" not in filed.err
    assert "failed; the row is open" in blocker("verify").ok()
    Path("key.pem").touch()
    monkeypatch.chdir(home)
    assert "passed; the row is closed" in blocker("verify").ok()
    assert agent.verify() == []
    assert not any(b"cat key.pem" in request.body for request in front.requests)


def test_a_done_that_did_not_work_reopens_the_row_with_the_output(blocker, agent, person):
    number = int(blocker("file", *ROTATE).ok())
    person.answers(number, "done")
    verified = blocker("verify", "--json")
    (result,) = json.loads(verified.ok())["checks"]
    assert "reopened" in verified.err
    assert (result["passed"], result["row"]["status"], result["row"]["verdict"]) == (False, "open", None)
    assert "No such file" in result["row"]["last_check"]["output"]


@pytest.mark.parametrize("passes", [True, False])
def test_a_check_waits_until_a_typed_value_has_been_taken(blocker, agent, person, passes):
    number = blocker("file", *ROTATE, "--input", "id").ok()
    person.answers(int(number), "done", values={"id": "007"})
    if passes:
        Path("key.pem").touch()
    assert "did not run; the row is answered: done, id=007" in blocker("verify").ok()
    assert blocker("wait", number, "--close", "--print", "id").ok() == "007"
    assert [result.row.status for result in agent.verify()] == ["closed" if passes else "open"]


def test_ask_leaves_a_fixed_row_for_verify_and_still_gives_it_to_one_caller(agent, person):
    row = agent.file("Rotate the key", kind="infra", check="cat key.pem")
    person.answers(row.id, "done")
    assert [agent.take(row).verdict for _ in range(2)] == ["done", None]
    (reopened,) = [result.row for result in agent.verify()]
    Path("key.pem").touch()
    person.answers(row.id, "done", revision=reopened.revision)
    assert agent.take(row).verdict == "done"
    assert [result.row.status for result in agent.verify()] == ["closed"]


def test_a_passing_check_does_not_settle_a_decision(blocker, agent):
    row = agent.file("Publish the post", kind="policy")
    assert "already passes" in blocker("check", str(row.id), "--cmd", "true").err
    assert [(result.passed, result.row.status) for result in agent.verify()] == [(True, "open")]


def test_a_check_can_be_reported_by_hand(blocker, agent):
    number = blocker("file", "Rotate the key").ok()
    assert "open" in blocker("check", number, "--failed", "--output", "still 401").err
    assert agent.get(int(number)).last_check["output"] == "still 401"
    assert "closed" in blocker("check", number, "--passed").err
    assert "nothing to check" in blocker("check", number, "--cmd", "false").failed(1)


def test_an_empty_check_is_refused_before_anything_is_filed(blocker, agent):
    assert "always pass" in blocker("file", "Rotate the key", "--check", " ").failed(1)
    assert agent.list() == []


def test_a_spooled_filing_keeps_its_check(agent, front):
    front.go_away()
    Client(retries=0).file("Rotate the key", check="cat key.pem")
    front.come_back()
    Path("key.pem").touch()
    assert [result.row.status for result in agent.verify()] == ["closed"]


def test_a_check_that_cannot_start_is_not_reported_as_a_failed_fix(blocker, agent, person, monkeypatch, home):
    Path("worktree").mkdir()
    with monkeypatch.context() as patch:
        patch.chdir("worktree")
        gone = agent.file("Rotate the key", check="false")
    Path("worktree").rmdir()
    person.answers(gone.id, "done")
    agent.file("Sign the lease", check="true")
    result = blocker("verify")
    assert (result.status, "could not start" in result.err) == (1, True)
    assert [row.status for row in agent.list(status="all")] == ["answered", "closed"]


def test_instances_do_not_run_each_others_checks(agent):
    agent.file("Rotate the key", check="false")
    assert Client(instance="other").verify() == []
    assert len(agent.verify()) == 1


@pytest.mark.slow
def test_the_time_limit_fails_the_check_and_kills_all_that_it_started():
    outcome = Check("trap '' TERM; sleep 600 & echo $!; wait").run(time_limit=1)
    pid, ending = outcome.output.splitlines()
    assert (outcome.passed, ending) == (False, "[timed out after 1 s]")
    eventually(lambda: is_dead(pid))


@pytest.mark.slow
def test_a_check_does_not_outlive_a_verify_that_is_terminated(agent):
    agent.file("Rotate the key", check="test -f armed && { echo $$ > pid.tmp; mv pid.tmp pid; sleep 600; }")
    Path("armed").touch()
    with start("blocker", "verify") as verifying:
        eventually(Path("pid").exists)
        verifying.terminate()
        assert verifying.wait(30) == -signal.SIGTERM
    eventually(lambda: is_dead(Path("pid").read_text()))


@pytest.mark.parametrize(
    ("command", "passed", "output"),
    [
        (r"printf 'caf\351'", True, "caf\ufffd"),
        ("echo out; echo err >&2; exit 2", False, "out\nerr\n[exit 2]"),
        ("read answer", False, "[exit 1]"),
        ("sleep 600 & echo started", True, "started"),
        ("kill -9 $$", False, "[exit -9]"),
    ],
)
def test_only_exit_0_passes(command, passed, output):
    outcome = Check(command).run()
    assert (outcome.passed, outcome.output) == (passed, output)


def test_of_a_huge_output_the_head_and_tail_are_kept():
    output = Check("echo first; head -c 30000000 /dev/zero; echo last").run().output
    assert (output[:5], output[-4:]) == ("first", "last")
    assert len(output) < 15_000
    assert "bytes cut" in output
