"""Runs that version 0.1 paused, and frameworks that are too old.

What 0.1 sent and stored is written out here, so that it cannot change along with the adapters.
"""

import asyncio
import importlib
import json
import sys
from contextlib import nullcontext
from importlib import metadata

import pytest
from agents.testing import function_call
from langgraph.types import Command, interrupt

from agents import Runner
from blocker_client import BlockerError, Option
from blocker_client.adapters.langgraph import ask, invoke
from blocker_client.adapters.openai_agents import run
from blocker_client.state import digest, write_json
from tests.client.graphs import THREAD, Reviewer, graph_of
from tests.client.test_langgraph import human_interrupt
from tests.client.test_openai_agents import Releaser, releaser_named, scripted

LONG = "Wipe " + "x" * 1000
MAIL = [human_interrupt("ann", "accept", "ignore")]


@pytest.fixture
def approved_formerly(agent, person):
    def file_and_approve(call_id, action):
        fields = {
            "kind": "policy",
            "missing": "A person's approval",
            "options": (Option("approve", "Let the agent do this, once"), Option("reject", "Do not")),
            "key": f"call-{digest(call_id, action)}",
        }
        if len(action) > 1000:
            fields["attempted"] = [{"command": "The whole request, part 1", "output": action}]
            action = f"{action[:700]} [... TOO LONG TO SHOW: read the evidence before you approve]"
        person.answers(agent.file(action, idempotency_key=call_id, **fields).id, "approve")

    return file_and_approve


def former_ask(action):
    return interrupt({"type": "blocker_inbox", "version": 1, "action": action, "fields": {}})["approved"]


@pytest.mark.parametrize("action", ["Wipe staging", LONG], ids=["short", "long"])
def test_a_paused_ask_resumes_on_its_row(agent, approved_formerly, action):
    former = graph_of(lambda state: {"result": former_ask(action)})
    approved_formerly(former.invoke({}, THREAD)["__interrupt__"][0].id, action)
    graph = graph_of(lambda state: {"result": bool(ask(action))}, former.checkpointer)
    assert invoke(graph, {}, THREAD, timeout=0)["result"] is True
    assert len(agent.list(status="all")) == 1


def test_a_paused_human_interrupt_resumes_on_its_row(agent, approved_formerly):
    graph = graph_of(lambda state: {"result": interrupt(MAIL)[0]["type"]})
    approved_formerly(graph.invoke({}, THREAD)["__interrupt__"][0].id, json.dumps(MAIL, sort_keys=True))
    assert invoke(graph, {}, THREAD, timeout=0)["result"] == "accept"
    assert len(agent.list(status="all")) == 1


@pytest.mark.parametrize("acts_between", [False, True])
def test_an_approval_in_a_checkpoint_is_good_unless_it_was_acted_on(agent, person, acts_between):
    wiped, targets = [], ["staging", "production"]

    def node(asking):
        answers = map(asking, targets) if acts_between else [*map(asking, targets)]
        wiped.extend(target for target, answer in zip(targets, answers, strict=True) if answer)

    former = graph_of(lambda state: node(former_ask))
    reply = {"approved": True, "verdict": "approve", "note": None, "blocker_id": 1, "message": "Approved."}
    former.invoke(Command(resume={former.invoke({}, THREAD)["__interrupt__"][0].id: reply}), THREAD)
    with pytest.raises(BlockerError, match="would run twice") if acts_between else nullcontext():
        Reviewer(person).runs(graph_of(lambda state: node(ask), former.checkpointer), {})
    assert wiped == (["staging"] if acts_between else targets)


@pytest.mark.parametrize("handed_off", [False, True])
def test_a_state_file_resumes_on_its_row(agent, approved_formerly, handed_off):
    releaser = releaser_named("production") if handed_off else Releaser("eu")
    handing_off = [function_call("transfer_to_production", {}, call_id="over")]
    first = scripted("Lead", handing_off, handoffs=[releaser.agent]) if handed_off else releaser.agent
    write_json("run.json", {"state": asyncio.run(Runner.run(first, "Go")).to_state().to_string()})
    approved_formerly("call_0", 'Approve the call of deploy with {"region":"eu"}')
    asyncio.run(run(first, "Go", state_file="run.json", timeout=0))
    assert releaser.deployed == ["eu"]
    assert len(agent.list(status="all")) == 1


@pytest.mark.parametrize(
    ("module", "installed", "needed"),
    [("langgraph", "1.0.10", "langgraph 1.1.0"), ("openai_agents", "0.9.3", "openai-agents 0.21.0")],
)
def test_an_old_framework_is_named_at_import(monkeypatch, module, installed, needed):
    monkeypatch.setattr(metadata, "version", lambda package: installed)
    monkeypatch.delitem(sys.modules, f"blocker_client.adapters.{module}")
    with pytest.raises(ImportError, match=f"needs {needed} or later, and {installed} is installed"):
        importlib.import_module(f"blocker_client.adapters.{module}")
