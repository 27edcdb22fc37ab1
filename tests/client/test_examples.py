"""The manual's examples, run as they are."""

import sys
from pathlib import Path

import pytest

from tests.client.shell import start
from tests.support.processes import eventually
from tests.support.services import installed

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


@pytest.mark.slow
def test_the_curl_example_acts_only_on_its_own_verdict(agent, person):
    installed("curl", package="curl")

    def run_and_answer(word):
        with start("sh", EXAMPLES / "curl.sh") as script:
            person.answers(int(script.stderr.readline().removeprefix("Filed #")), word, note='Said "ok" }')
            return script.stdout.read()

    assert run_and_answer("refund") == "Refunding order 5512\n"
    assert run_and_answer("deny") == "Not refunding\n"


def test_the_python_example(agent, person):
    with start(sys.executable, EXAMPLES / "python_agent.py") as script:
        prices, refund = person.sees(2)
        Path("prices.csv").touch()
        person.answers(refund, "refund", note="A loyal customer")
        assert script.stdout.read().splitlines() == [
            "SHOP-87 is blocked",
            "SHOP-88 is ready",
            "Refunding order 5512 (A loyal customer)",
            f"#{prices} is closed",
        ]


@pytest.mark.parametrize(
    ("example", "output"),
    [("langgraph_agent.py", "Deployed 4.2 (Go)\n"), ("openai_agent.py", "Deployed 4.2\nFinished.\n")],
)
@pytest.mark.slow
def test_an_agent_that_was_killed_collects_its_answer_on_restart(agent, person, front, example, output):
    with start(sys.executable, EXAMPLES / example) as first:
        eventually(lambda: front.seen("wait=") or first.poll() is not None, seconds=120)
        first.kill()
    person.answers(person.sees(1)[0], "approve", note="Go")
    with start(sys.executable, EXAMPLES / example) as second:
        assert second.stdout.read() == output, second.stderr.read()
    assert [(row.status, row.repeats) for row in agent.list(status="all")] == [("closed", 0)]
