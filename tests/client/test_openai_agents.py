import asyncio
import contextlib
import json
import stat
from pathlib import Path

import pytest
from agents.testing import ScriptedModel, assistant_message, function_call

from agents import Agent, ModelBehaviorError, function_tool, set_tracing_disabled
from blocker_client import BlockerError
from blocker_client.adapters import StillOpen
from blocker_client.adapters.openai_agents import run
from tests.client.graphs import Reviewer

set_tracing_disabled(True)


class Releaser:
    """An agent whose model calls `deploy` once for each region, all at once, and then finishes."""

    def __init__(self, *regions):
        self.deployed = []

        @function_tool(needs_approval=True)
        def deploy(region: str) -> str:
            self.deployed.append(region)
            return "ok"

        calls = [function_call("deploy", {"region": r}, call_id=f"call_{n}") for n, r in enumerate(regions)]
        self.model = ScriptedModel([*([calls] if calls else []), [assistant_message("Finished.")]])
        self.agent = Agent(name="Releaser", tools=[deploy], model=self.model)

    def runs(self, **options):
        return asyncio.run(run(self.agent, "Ship it", **options))


def test_three_parallel_approvals_each_get_their_own_answer(agent, person, front, meanwhile):
    releaser = Releaser("eu", "us", "us")
    running = meanwhile(releaser.runs)
    eu, us, us_again = person.sees(3)
    person.answers(us_again, "reject", note="Once is enough")
    person.answers(us, "approve", note="Watch the error rate")
    agent.close(eu)
    history = str(running.result().to_input_list())
    assert releaser.deployed == ["us"]
    assert all(words in history for words in ("Once is enough", "Watch the error rate", "without a verdict"))
    keys = [
        request.headers["Idempotency-Key"] for request in front.requests if request.path.endswith("/blockers")
    ]
    assert keys == ["call_0", "call_1", "call_2"]


def test_a_run_that_gave_up_waiting_has_spent_no_answer(agent, person):
    with pytest.raises(StillOpen):
        Releaser("eu", "us").runs(state_file="run.json", timeout=0)
    assert stat.S_IMODE(Path("run.json").stat().st_mode) == 0o600
    eu, us = person.sees(2)
    person.answers(eu, "approve")
    with pytest.raises(StillOpen, match=f"No answer yet to #{us}"):
        Releaser().runs(state_file="run.json", timeout=0)
    person.answers(us, "approve")
    restarted = Releaser()
    assert restarted.runs(state_file="run.json").final_output == "Finished."
    assert sorted(restarted.deployed) == ["eu", "us"]
    assert not Path("run.json").exists()


def test_a_reused_call_id_never_inherits_an_approval(agent, person, meanwhile):
    meanwhile(lambda: person.answers(person.sees(1)[0], "approve"))
    first, replay = Releaser("eu"), Releaser("eu")
    first.runs()
    replay.runs()
    assert (first.deployed, replay.deployed) == (["eu"], [])
    for releaser, scope in [(Releaser("us"), ""), (Releaser("eu"), "tuesday")]:
        with pytest.raises(StillOpen):
            releaser.runs(timeout=0, scope=scope)
    assert len(agent.list()) == 2


def test_the_arguments_are_whole_in_a_body_that_cannot_be_edited(agent, person):
    region = "src/__init__.py\n" * 5000
    with pytest.raises(StillOpen) as raised:
        Releaser(region).runs(state_file="run.json", timeout=0, fields={"editable": True})
    (row,) = raised.value.rows
    assert (json.loads(row.body), row.body_format, row.editable) == ({"region": region}, "json", False)
    person.answers(row.id, "approve")
    restarted = Releaser()
    restarted.runs(state_file="run.json", timeout=0, fields={"editable": True})
    assert restarted.deployed == [region]


@pytest.mark.parametrize("arguments", ['{"region": "eu", "region": "us"}', '{"region": "eu", "n": 1e999}'])
def test_arguments_that_parsing_would_change_are_shown_as_the_model_wrote_them(agent, arguments):
    calling = [function_call("deploy", arguments, call_id="call_0")]
    with pytest.raises(StillOpen) as raised:
        asyncio.run(run(scripted("Lead", calling, tools=Releaser().agent.tools), "Go", timeout=0))
    assert [row.body for row in raised.value.rows] == [arguments]


def scripted(name, *turns, **options):
    return Agent(name=name, model=ScriptedModel([*turns, [assistant_message("Finished.")]]), **options)


def until_done(person, lead, **options):
    reviewer = Reviewer(person)
    reviewer.answers(lambda: asyncio.run(run(lead, "Go", state_file="run.json", timeout=0)), **options)
    return reviewer.saw


def releaser_named(name):
    releaser = Releaser("eu")
    releaser.agent.name = name
    return releaser


def test_nested_agents_that_make_the_same_call_each_get_their_own_row(agent, person):
    team = {name: releaser_named(name) for name in ("production", "staging")}
    lead = scripted(
        "Lead",
        [function_call(name, {"input": "Ship it"}, call_id=name) for name in team],
        tools=[releaser.agent.as_tool(name, "") for name, releaser in team.items()],
    )
    saw = until_done(person, lead, reject=["production"])
    assert saw == [f'Approve the call of deploy by {name} with {{"region":"eu"}}' for name in team]
    assert [releaser.deployed for releaser in team.values()] == [[], ["eu"]]


def test_a_row_names_the_agent_that_was_handed_the_run(agent, person):
    production = releaser_named("production")
    handing_off = [function_call("transfer_to_production", {}, call_id="over")]
    (action,) = until_done(person, scripted("Lead", handing_off, handoffs=[production.agent]))
    assert "deploy by production" in action
    assert production.deployed == ["eu"]


def test_calls_that_cannot_be_told_apart_are_refused_before_anyone_is_asked(agent):
    releaser = Releaser()
    deploying = [function_call("deploy", {"region": "eu"}, call_id="call_0")]
    worker = scripted("Worker", deploying, deploying, tools=releaser.agent.tools)
    twice = [function_call("work", {"input": name}, call_id=name) for name in "ab"]
    with pytest.raises(BlockerError, match="its own id"):
        asyncio.run(run(scripted("Lead", twice, tools=[worker.as_tool("work", "")]), "Go", timeout=0))
    assert agent.list() == []


@pytest.mark.parametrize("again", ["eu", "us"])
def test_an_id_that_is_reused_within_a_run_runs_nothing_more(agent, person, again):
    releaser = Releaser()
    turns = [[function_call("deploy", {"region": region}, call_id="call_0")] for region in ("eu", again)]
    with contextlib.suppress(ModelBehaviorError):
        until_done(person, scripted("Lead", *turns, tools=releaser.agent.tools), reject=["us"])
    assert releaser.deployed == ["eu"]


def test_a_state_file_keeps_its_own_row_under_another_scope(agent, person, caplog):
    with pytest.raises(StillOpen):
        Releaser("eu").runs(state_file="run.json", scope="monday", timeout=0)
    person.answers(person.sees(1)[0], "approve")
    other = Releaser()
    asyncio.run(run(other.agent, "Something else", state_file="run.json", scope="tuesday", timeout=0))
    assert other.deployed == ["eu"]
    assert len(agent.list(status="all")) == 1
    assert "a run with another input" in caplog.text
