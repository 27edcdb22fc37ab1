"""`blocker run` and `blocker resume` as cron would call them, against a real inbox."""

import json
import time
from pathlib import Path

import pytest
import time_machine

from blocker_client import Client
from blocker_client.cli import main
from blocker_client.jobs.judging import is_status_line
from tests.client.stuck.samples import ARTICLE, fresh_writing, reworded, stamp


def run(script, *flags, name="job"):
    return main(["run", "--name", name, *flags, "--", "sh", "-c", script])


def publish(text, script="cat draft", *flags):
    Path("draft").write_text(text)
    return run(script, *flags)


@pytest.fixture
def held(bot):
    """The row of a job that has been stopped for repeating itself."""
    assert [publish(ARTICLE) for _ in range(4)] == [0, 0, 0, 75]
    return bot.lists()[0]


@pytest.mark.parametrize(("article", "turns", "written"), [(lambda n: ARTICLE, 7, 3), (reworded, 47, 4)])
def test_of_47_articles_no_sixth_is_written(article, turns, written, bot):
    Path("posts").mkdir()
    statuses = [
        publish(f"{stamp(n)}\n{article(n)}", f"cp draft posts/{n}.md; echo OK", "--output", "posts/*.md")
        for n in range(turns)
    ]
    assert statuses == [0] * written + [75] * (turns - written)
    assert len(list(Path("posts").iterdir())) == written
    [row] = bot.lists(status="all")
    assert (row.kind, row.urgent, row.thin) == ("stuck", False, False)
    assert f"Its last run wrote posts/{written - 1}.md. Sending this row back switches" in row.action
    assert "weekly reports" in row.attempted[2]["output"]


def test_only_what_a_run_adds_to_a_growing_file_is_compared(bot):
    Path("log").write_text(ARTICLE * 50)
    append = ("cat draft >> log", "--output", "log")
    assert [publish(fresh_writing(n), *append) for n in range(6)] == [0] * 6
    assert [publish(ARTICLE, *append) for _ in range(4)] == [0, 0, 0, 75]


@pytest.mark.parametrize(
    "script",
    ["echo OK", "true", "echo Moved the file number $(ls | wc -l) to the archive; mktemp -p . >/dev/null"],
)
def test_a_constant_ok_silence_and_batch_work_are_no_loop(script, bot):
    assert [run(script, "--every", "1h") for _ in range(7)] == [0] * 7
    assert bot.lists(status="all") == []


@pytest.mark.parametrize(
    ("text", "is_status"),
    [
        ("[2026-05-10 09:00:00] Database backup completed successfully in 12s", True),
        ("Checked the mailbox of the support team: no new messages to answer", True),
        ("Wrote article about AI agents", False),
        ("小团队应该把每周的报告自动化。" * 3, False),
    ],
)
def test_a_status_line_is_told_from_a_piece_of_work(text, is_status):
    assert is_status_line(text) is is_status


def test_three_failed_runs_in_a_row_are_no_progress_whatever_they_print(bot):
    statuses = [run(f"echo {9 - n} left; exit {status}") for n, status in enumerate([3, 3, 0, 3, 4, 3, 0])]
    assert statuses == [3, 3, 0, 3, 4, 3, 75]
    [row] = bot.lists(status="all")
    assert row.attempted[1]["output"] == "5 left\n[exit 4]"


@pytest.fixture
def failing(bot):
    """The row of a job whose next turn is a try."""
    assert [run("exit 1") for _ in range(4)] == [1, 1, 1, 75]
    return bot.lists()[0]


def test_a_failing_job_is_tried_less_and_less_often_but_every_hour(failing, bot):
    assert [run("exit 1") for _ in range(10)] == [1, 75, 75, 1, 75, 75, 75, 75, 1, 75]
    assert bot.lists(status="all") == [failing]
    with time_machine.travel(time.time() + 3590):
        assert run("true") == 0
    assert "recovered" in bot.reads(failing).close_note
    assert [run("exit 1") for _ in range(5)] == [1, 1, 1, 75, 1]


def test_a_stop_that_comes_just_before_the_recovery_holds(failing, ana, monkeypatch):
    def answered_first(client, *arguments, close=Client.close):
        monkeypatch.setattr(Client, "close", close)
        ana.answers(failing, "stop")
        return close(client, *arguments)

    monkeypatch.setattr(Client, "close", answered_first)
    assert [run("true") for _ in range(4)] == [0, 75, 75, 75]


@pytest.mark.parametrize(("word", "then"), [(None, 0), ("stop", 75)])
def test_a_recovery_with_the_inbox_away_is_reported_later(word, then, line, failing, bot, ana):
    line.is_cut = True
    assert [run("true") for _ in range(2)] == [0, 0]
    if word:
        ana.answers(failing, word)
    line.is_cut = False
    assert run("true") == then
    assert [row.status for row in bot.lists(status="all")] == ["closed"]


def test_a_job_that_an_older_client_held_for_failing_waits_for_its_answer(failing, state_dir, ana):
    [record] = (state_dir / "jobs").glob("*.json")
    newer = ("back_off", "recovered", "unwritten", "last_result")
    record.write_text(json.dumps({k: v for k, v in json.loads(record.read_text()).items() if k not in newer}))
    assert [run("true") for _ in range(3)] == [75] * 3
    ana.answers(failing, "rethink")
    assert run("true") == 0


@pytest.mark.parametrize(
    ("scripts", "last"),
    [
        (["true"] * 4, 75),
        ([": > out"] * 4, 75),
        (["true", "true", "echo 1 >> out", "true", "true", "true"], 0),
    ],
)
def test_must_write_counts_runs_in_a_row_that_write_nothing(scripts, last, bot):
    statuses = [run(script, "--output", "out", "--must-write") for script in scripts]
    assert statuses == [0] * (len(scripts) - 1) + [last]


@pytest.mark.parametrize(
    ("flags", "last"),
    [
        (["--probe", "wc -l < log"], 0),
        (["--probe", "wc -l < log", "--expect", "up"], 0),
        (["--probe", "test -s log"], 0),
        (["--probe", "wc -l < log", "--expect", "down"], 75),
        (["--probe", "cat log", "--expect", "up"], 75),
        (["--probe", "echo 0 visitors"], 75),
        (["--probe", "echo 404 Not Found, request $$"], 75),
        (["--probe", "test -e page"], 75),
    ],
)
def test_a_probe_decides_whether_a_run_had_its_effect(flags, last, bot):
    Path("log").touch()
    assert [publish(ARTICLE, "cat draft; echo line >> log", *flags) for _ in range(4)] == [0, 0, 0, last]


def test_continue_restarts_the_job_and_allows_the_pattern(held, bot, ana):
    ana.answers(held, "continue")
    assert [publish(ARTICLE) for _ in range(6)] == [0] * 6
    assert [row.status for row in bot.lists(status="all")] == ["closed"]


@pytest.mark.parametrize("word", ["retry", "rethink"])
def test_retry_hands_the_note_to_one_run_and_keeps_watching(word, held, bot, ana):
    ana.answers(held, word, note="Pick a new topic")
    script = 'cat draft; echo "$BLOCKER_VERDICT:$BLOCKER_NOTE" >> heard'
    assert [publish(ARTICLE, script) for _ in range(4)] == [0, 0, 0, 75]
    assert Path("heard").read_text().splitlines() == ["rethink:Pick a new topic", ":", ":"]
    assert [row.id > held.id for row in bot.lists()] == [True]


@pytest.mark.parametrize(
    "answer", [lambda ana, row: ana.answers(row, "stop"), lambda ana, row: ana.sends_back(row, "Wait")]
)
def test_after_stop_or_a_send_back_resume_restarts_it(answer, held, bot, ana, capfd):
    answer(ana, held)
    assert [publish(ARTICLE) for _ in range(3)] == [75] * 3
    assert "blocker resume job" in capfd.readouterr().err
    assert bot.reads(held).status == "closed"
    assert main(["resume", "job"]) == 0
    assert publish(ARTICLE) == 0


def test_resume_withdraws_an_open_row_and_names_the_stopped_jobs_on_a_typo(held, bot, ana, capfd):
    for name in ("off", "flaky"):
        assert [run("exit 1", name=name) for _ in range(3)] == [1] * 3
    ana.answers(next(row for row in bot.lists() if row.action.startswith("The job off")), "stop")
    assert (run("true", name="off"), main(["resume", "jbo"])) == (75, 1)
    hint = "Stopped jobs: off. Waiting for an answer: job. Failing, and tried again later: flaky."
    assert hint in capfd.readouterr().err
    assert main(["resume", "job"]) == 0
    assert bot.reads(held).close_reason == "withdrawn"
    assert publish(ARTICLE) == 0


def test_a_hold_belongs_to_one_job_of_one_agent(held, bot, live, monkeypatch):
    assert run("true", name="other") == 0
    monkeypatch.setenv("BLOCKER_TOKEN", live.agent().token)
    assert run("true") == 0
    monkeypatch.setenv("BLOCKER_TOKEN", bot.token)
    assert run("true") == 75


def test_a_job_without_a_name_is_known_by_its_command(bot):
    assert [main(["run", "--", "false", stamp(n)]) for n in range(4)] == [1, 1, 1, 75]
    assert main(["resume", "false"]) == 0
    assert main(["run", "false", stamp(5)]) == 1


def test_with_the_inbox_away_the_job_runs_then_is_held_and_its_row_arrives_once(line, bot, ana):
    line.is_cut = True
    assert [publish(ARTICLE) for _ in range(5)] == [0, 0, 0, 75, 75]
    line.is_cut = False
    assert publish(ARTICLE) == 75
    [row] = bot.lists(status="all")
    ana.answers(row, "continue")
    assert publish(ARTICLE) == 0


def test_a_row_that_was_resumed_during_an_outage_does_not_stay_open(line, bot):
    line.is_cut = True
    assert [run("exit 1") for _ in range(3)] == [1] * 3
    assert main(["resume", "job"]) == 0
    line.is_cut = False
    assert run("true") == 0
    assert [row.status for row in bot.lists(status="all")] == ["closed"]


def test_a_refused_token_or_a_damaged_record_does_not_stop_the_job(bot, state_dir, monkeypatch, capfd):
    run("true")
    [record] = (state_dir / "jobs").glob("*.json")
    record.write_text("{")
    assert run("exit 9") == 9
    assert "starts with no history" in capfd.readouterr().err
    monkeypatch.setenv("BLOCKER_TOKEN", "revoked")
    assert run("exit 9") == 9
    assert "BLOCKER_TOKEN" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "no job to run"),
        (["--output", "a.md", "b.md", "--", "true"], "Quote the pattern"),
        (["--expect", "up", "--", "true"], "needs --probe"),
        (["--must-write", "--", "true"], "needs --output"),
        (["--impact", "huge", "--", "true"], "not CRITICAL"),
        (["--every", "soon", "--", "true"], "not a duration"),
        (["--", "no-such-program"], "Cannot run no-such-program"),
    ],
)
def test_a_mistake_is_named(arguments, cause, bot, capfd):
    assert main(["run", *arguments]) != 0
    assert cause in capfd.readouterr().err
