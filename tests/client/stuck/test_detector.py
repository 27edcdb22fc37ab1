"""Waits, probes, the progress score, saved state and awkward input."""

import json
import stat
from datetime import UTC, datetime

import pytest
import time_machine
from hypothesis import given
from hypothesis import strategies as st

from blocker_client import BlockerError, StuckDetector
from tests.client.stuck.samples import ARTICLE, PAGE_404, reworded, stamp


def test_20_declared_polls_raise_nothing_until_the_deadline():
    with time_machine.travel(datetime(2026, 5, 10, tzinfo=UTC), tick=False) as clock:
        detector = StuckDetector()
        detector.declare_wait("deploy status", seconds=600)
        for _ in range(20):
            detector = StuckDetector.from_dict(detector.to_dict())
            assert detector.observe("deploy status --id 7", "pending") is None
            assert detector.observe("sleep 30", "") is None
            clock.shift(30)
        alarms = [detector.observe("deploy status --id 7", "pending") for _ in range(3)]
    assert [bool(alarm) for alarm in alarms] == [False, False, True]


def test_a_declared_wait_does_not_excuse_another_loop():
    detector = StuckDetector()
    detector.declare_wait("deploy status", seconds=600)
    assert [detector.observe("git push", "rejected") for _ in range(3)][-1].pattern == "repeat"


@pytest.mark.parametrize(
    ("expect", "miss", "hit"),
    [("change", ("a", "a"), ("a", "b")), ("up", (5, 4), ("9", "10")), ("down", (5, 5), (5, 4))],
)
def test_three_actions_in_a_row_without_the_expected_effect_are_an_alarm(expect, miss, hit):
    detector = StuckDetector()
    readings = [miss, miss, hit, miss, miss, miss]
    alarms = [detector.observe_effect("tune", before=b, after=a, expect=expect) for b, a in readings]
    assert alarms[:5] == [None] * 5
    assert alarms[5].pattern == "no_effect"
    assert alarms[5].steps == [("tune", f"before: {miss[0]}\nafter: {miss[1]}")] * 3


def test_progress_is_the_share_of_recent_steps_that_were_new():
    detector = StuckDetector()
    assert detector.progress == 1
    for n in range(5):
        detector.observe(f"mv {n}.txt done/", "")
    assert detector.progress == 1
    for n in range(3):
        detector.observe("", reworded(n))
    assert detector.progress == 3 / 5


def test_a_loop_is_seen_across_runs_that_share_a_private_file(tmp_path):
    path, alarms = tmp_path / "state" / "detector.json", []
    for n in range(4):
        detector = StuckDetector.load(path)
        alarms.append(bool(detector.observe("", f"{stamp(n)} {reworded(n)}")))
        detector.save(path)
    assert alarms == [False, False, False, True]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


STEP = st.tuples(
    st.sampled_from(["", "ls", "curl https://a.example/x", "mv 1 2"]) | st.text(max_size=20),
    st.sampled_from(["", "OK", PAGE_404, ARTICLE, "3 failed", "2 failed", "² failed"]) | st.text(max_size=40),
)


@given(st.lists(STEP, max_size=15), st.integers(2, 7))
def test_saving_and_restoring_after_every_step_changes_no_alarm(steps, window):
    kept, restored = StuckDetector(window=window), StuckDetector(window=window)
    for action, output in steps:
        assert kept.observe(action, output) == restored.observe(action, output)
        restored = StuckDetector.from_dict(json.loads(json.dumps(restored.to_dict())))
        assert 0 <= kept.progress == restored.progress <= 1


def test_state_stops_growing():
    detector, sizes = StuckDetector(), []
    for n in range(1000, 3000):
        detector.observe(f"get {n}", f"row {n}")
        detector.declare_wait(f"job {n}", seconds=60)
        if n % 1000 == 999:
            sizes.append(len(json.dumps(detector.to_dict())))
    assert sizes[1] < sizes[0] * 1.05


def test_huge_outputs_are_told_apart_by_their_middles_and_kept_small():
    filler = "a line of the build log\n" * 200_000
    different, same = StuckDetector(), StuckDetector()
    for n, word in enumerate(["alpha", "beta", "gamma", "delta", "epsilon"]):
        assert different.observe("make", f"{filler}{word}\n{filler}") is None
        stuck = same.observe("make", f"{filler}{stamp(n)}\n{filler}")
    assert stuck.pattern == "repeat"
    assert len(json.dumps(same.to_dict())) < 100_000


@pytest.mark.parametrize(
    "output", [None, b"\xff\x00", "\ud800", {"b": [1, None], "a": 2}, 17, ValueError("x")]
)
def test_whatever_a_tool_returns_can_be_observed_and_saved(output, tmp_path):
    detector = StuckDetector()
    assert [detector.observe({"tool": "t"}, output) for _ in range(3)][-1].pattern == "repeat"
    detector.save(tmp_path / "state.json")
    assert StuckDetector.load(tmp_path / "state.json").observe({"tool": "t"}, output)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: StuckDetector(threshold=85), "threshold"),
        (lambda: StuckDetector(threshold=float("nan")), "threshold"),
        (lambda: StuckDetector(window=1), "window"),
        (lambda: StuckDetector().declare_wait(seconds=float("inf")), "seconds"),
        (lambda: StuckDetector().observe_effect("a", before=1, after=2, expect="more"), "change, up or down"),
        (lambda: StuckDetector().observe_effect("a", before="x", after=2, expect="up"), "must be numbers"),
        (lambda: StuckDetector.from_dict({"version": 1}), "'threshold' is missing"),
        (lambda: StuckDetector.from_dict({"version": 2}), "version is 2"),
    ],
)
def test_a_bad_value_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "state.json").write_text("{")
    with pytest.raises(BlockerError, match=r"state\.json"):
        StuckDetector.load(tmp_path / "state.json")
