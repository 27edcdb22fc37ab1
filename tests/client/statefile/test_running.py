"""Sync as a process of its own: watching, racing, and the documented cron loop."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.live import ROOT
from tests.support.processes import eventually

SYNC = [sys.executable, "-m", "blocker_client", "sync"]


@pytest.mark.slow
def test_watching_carries_rows_and_answers_and_outlives_a_missing_file(table, blockers, responder, tmp_path):
    text, log = table.text, tmp_path / "watch.log"
    table.path.unlink()
    with log.open("w") as output:
        watcher = subprocess.Popen(
            [*SYNC, table.path, "--watch", "--every", "0.2s"], stdout=output, stderr=output
        )
    try:
        eventually(lambda: "does not exist" in log.read_text())
        table.write(text)
        eventually(lambda: "Inbox status" in table.text)
        responder.answers(blockers()[1], "approve")
        eventually(lambda: "answered: approve" in log.read_text())
    finally:
        watcher.kill()
        watcher.wait()
    assert "answered: approve" in table.line("Refund")
    assert log.read_text().count("does not exist") == 1


def test_syncs_that_start_together_file_each_row_once(table, blockers):
    runs = [subprocess.Popen([*SYNC, table.path], stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert [row.repeats for row in blockers()] == [0, 0]
    assert table.text.count(" open <!--") == 2


def test_the_cron_example_asks_and_acts_on_the_answer(bot, blockers, responder, tmp_path):
    folder = shutil.copytree(ROOT / "docs" / "examples" / "cron-loop", tmp_path / "shop")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def turn():
        done = subprocess.run(
            ["sh", "loop.sh"], cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert (done.returncode, "blocker:" in done.stderr) == (0, False), done.stderr
        return done.stdout

    assert "Asked a person." in turn()
    (row,) = blockers()
    assert (row.kind, row.recommended) == ("policy", "publish")
    responder.answers(row, "publish")
    output = turn()
    assert "Price list published." in output
    assert "normal" in output
    assert [(row.status, row.close_reason) for row in blockers()] == [("closed", "acted")]
