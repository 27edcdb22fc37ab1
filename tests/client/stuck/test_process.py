"""`blocker run` as a process: whatever goes in or comes out of the job passes through."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.processes import eventually

RUN = [sys.executable, "-m", "blocker_client", "run", "--name", "job"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}

pytestmark = pytest.mark.usefixtures("bot")


def start(script, flags=(), **how):
    """In a session of its own, as under cron: there is no terminal."""
    return subprocess.Popen([*RUN, *flags, "--", "sh", "-c", script], start_new_session=True, **PIPES | how)


def test_bytes_streams_and_the_exit_status_pass_through_unchanged():
    data = bytes(range(256)) * 40_000
    with start('cat; printf "$BLOCKER_MODE" >&2; exit 7') as job:
        assert job.communicate(data) == (data, b"normal")
    assert job.returncode == 7


def test_joined_streams_keep_their_order():
    with start("for n in $(seq 50); do echo out; echo err >&2; done", stderr=subprocess.STDOUT) as job:
        assert job.communicate()[0] == b"out\nerr\n" * 50


def test_output_arrives_while_the_job_runs_and_an_overlapping_run_is_skipped():
    with start("echo started; read line") as first:
        assert first.stdout.readline() == b"started\n"
        with start("echo second") as second:
            assert second.communicate() == (b"", b"blocker: Skipped job: its last run has not ended.\n")
        first.communicate(b"go\n")
    assert (first.returncode, second.returncode) == (0, 75)


@pytest.mark.slow
def test_the_job_may_handle_a_signal_and_its_death_by_one_is_passed_on():
    with start("trap 'echo heard' INT HUP; echo ready; while :; do sleep 0.05; done") as job:
        assert job.stdout.readline() == b"ready\n"
        for number in (signal.SIGINT, signal.SIGHUP):
            job.send_signal(number)
            assert job.stdout.readline() == b"heard\n"
        job.terminate()
    assert job.returncode == -signal.SIGTERM


def test_a_reader_that_leaves_ends_the_job_as_in_any_pipeline():
    with start("exec yes") as job:
        job.stdout.readline()
        job.stdout.close()
        assert job.wait() == -signal.SIGPIPE


def test_something_left_running_holds_up_nothing_and_can_still_print():
    script = "(for n in $(seq 1200); do [ -e go ] && break; sleep 0.05; done; echo late) &"
    with Path("log").open("wb") as log, start(script, stdout=log, stderr=log) as job:
        assert job.wait() == 0
    Path("go").touch()
    eventually(lambda: Path("log").read_text() == "late\n")
