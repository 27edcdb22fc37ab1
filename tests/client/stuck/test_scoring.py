"""The script that scores detectors on recorded runs."""

import gzip
import json

import pytest

from bench import traces


def recorded(name, outcome, outputs):
    steps = [{"action": "look", "output": output} for output in outputs]
    return json.dumps({"id": name, "outcome": outcome, "steps": steps})


def test_only_the_first_alarm_counts_and_baselines_are_scored_beside_it(tmp_path, capsys):
    lines = [
        recorded("set/task/a", "failure", ["same"] * 10),
        recorded("set/task/b", "failure", [f"row {n}" for n in range(10)]),
        recorded("set/task/c", "success", ["one", "two"]),
    ]
    (tmp_path / "runs.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    (tmp_path / "baselines.py").write_text("def always(steps):\n    for _ in steps:\n        yield True\n")
    traces.main([str(tmp_path / "runs.gz"), str(tmp_path / "baselines.py")])
    table = capsys.readouterr().out
    assert "| StuckDetector | 0.0% (0 of 1) | 50.0% (1 of 2) | 35.0% (7 of 20) |" in table
    assert "| The guard's row | 0.0% (0 of 1) | 50.0% (1 of 2) | 25.0% (5 of 20) |" in table
    assert "| always | 100.0% (1 of 1) | 100.0% (2 of 2) | 90.0% (18 of 20) |" in table


def test_a_bad_line_is_named(tmp_path):
    (tmp_path / "runs").write_text(recorded("a/b/c", "success", []) + "\n" + recorded("a/b/d", "maybe", []))
    with pytest.raises(SystemExit, match="line 2"):
        traces.main([str(tmp_path / "runs")])
