"""Score the stuck detector on recorded runs: `python -m bench.traces RUNS.jsonl.gz [BASELINES.py]`.

RUNS has one run a line: {"id": "set/task/model", "outcome": "success" or "failure", "steps": [{"action",
"output"}]}. BASELINES is a Python file; each generator function in it that takes a run's steps and yields one
bool a step is scored too. Only the first alarm of a run counts.
"""

import argparse
import gzip
import inspect
import json
import runpy
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from blocker_client import Guard, StuckDetector
from blocker_client.stuck.report import OPEN, Report

Steps = list[dict[str, str]]
Detector = Callable[[Steps], Iterator[bool]]


@dataclass(frozen=True)
class Run:
    id: str
    succeeded: bool
    steps: Steps


@dataclass(frozen=True)
class Score:
    false_alarms: int
    successes: int
    caught: int
    failures: int
    steps_saved: int
    failed_steps: int

    def cells(self) -> list[str]:
        pairs = (
            (self.false_alarms, self.successes),
            (self.caught, self.failures),
            (self.steps_saved, self.failed_steps),
        )
        return [f"{part / whole:.1%} ({part} of {whole})" if whole else "none" for part, whole in pairs]


def stuck_detector(steps: Steps) -> Iterator[bool]:
    detector = StuckDetector()
    for step in steps:
        yield detector.observe(step["action"], step["output"]) is not None


class _UnconnectedGuard(Guard):
    def _ask(self, report: Report, *, only_file: bool = False) -> str:
        return OPEN


def guards_row(steps: Steps) -> Iterator[bool]:
    """A recorded agent never saw the nudge, so it cannot have heeded it."""
    guard = _UnconnectedGuard()
    for step in steps:
        advice = guard.observe(step["action"], step["output"])
        yield advice is not None and advice.kind == "filed"


def score(detector: Detector, runs: Sequence[Run]) -> Score:
    false_alarms = caught = steps_saved = 0
    for run in runs:
        first = next((number for number, alarm in enumerate(detector(run.steps), 1) if alarm), None)
        if first and run.succeeded:
            false_alarms += 1
        elif first:
            caught += 1
            steps_saved += len(run.steps) - first
    failed = [len(run.steps) for run in runs if not run.succeeded]
    return Score(false_alarms, len(runs) - len(failed), caught, len(failed), steps_saved, sum(failed))


def read_runs(path: Path) -> list[Run]:
    content = path.read_bytes()
    content = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
    runs = []
    for number, line in enumerate(content.splitlines(), 1):
        if line.strip():
            try:
                run = json.loads(line)
                steps = [{"action": step["action"], "output": step["output"]} for step in run["steps"]]
                runs.append(Run(run["id"], {"success": True, "failure": False}[run["outcome"]], steps))
            except (ValueError, KeyError, TypeError) as error:
                raise ValueError(f"{path}, line {number}: not a run ({error!r})") from error
    return runs


def read_baselines(path: Path) -> dict[str, Detector]:
    names = runpy.run_path(str(path))
    return {name: value for name, value in names.items() if inspect.isgeneratorfunction(value)}


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("runs", type=Path)
    parser.add_argument("baselines", type=Path, nargs="?")
    parser.add_argument("--set", default="", help="score only the runs whose ids start with this")
    args = parser.parse_args(argv)
    try:
        runs = [run for run in read_runs(args.runs) if run.id.startswith(args.set)]
        detectors = {
            "StuckDetector": stuck_detector,
            "The guard's row": guards_row,
            **(read_baselines(args.baselines) if args.baselines else {}),
        }
    except (OSError, EOFError, ValueError) as error:
        sys.exit(str(error))
    print("| Detector | Successful runs flagged | Failed runs flagged | Steps of failed runs saved |")
    print("|---|---|---|---|")
    for name, detector in detectors.items():
        print(f"| {' | '.join([name, *score(detector, runs).cells()])} |")
    started = time.process_time()
    steps = sum(len(list(stuck_detector(run.steps))) for run in runs)
    each = 1000 * (time.process_time() - started) / max(1, steps)
    print(f"\nobserve: {each:.2f} ms a step, over {steps} steps")


if __name__ == "__main__":
    main()
