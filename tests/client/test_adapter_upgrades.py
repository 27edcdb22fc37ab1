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
from blocker_client import BlockerError, Client, Option
from blocker_client.adapters.langgraph import ask, invoke
from blocker_client.adapters.openai_agents import run
from blocker_client.state import digest, write_json
from tests.client.graphs import THREAD, Reviewer, graph_of
from tests.client.test_langgraph import human_interrupt
from tests.client.test_langgraph_bodies import Mailer, asked_by, modes
from tests.client.test_openai_agents import Releaser, releaser_named, scripted
from tests.support.processes import eventually

LONG = "Wipe " + "x" * 1000
MAIL = [human_interrupt("ann", "accept", "ignore")]
FORMER_FIELDS = (
    "{'kind': 'policy', 'missing': \"A person's approval\", 'options': (Option(word='approve', "
    "meaning='Let the agent do this, once', fixes=False), Option(word='reject', meaning='Do not', "
    "fixes=False)), 'key': '%s'}"
)
NO_UPLOADS = (404, {"Content-Type": "application/problem+json"}, b'{"code": "not_found", "detail": "No."}')


@pytest.fixture
def approved_formerly(agent, person):
    def file_and_approve(call_id, action, *, id_was_taken=False):
        fields = {
            "kind": "policy",
            "missing": "A person's approval",
            "options": (Option("approve", "Let the agent do this, once"), Option("reject", "Do not")),
            "key": f"call-{digest(call_id, action)}",
        }
        if len(action) > 1000:
            fields["attempted"] = [{"command": "The whole request, part 1", "output": action}]
            action = f"{action[:700]} [... TOO LONG TO SHOW: read the evidence before you approve]"
        key = digest(call_id, action, FORMER_FIELDS % fields["key"]) if id_was_taken else call_id
        person.answers(agent.file(action, idempotency_key=key, **fields).id, "approve")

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


@modes
@pytest.mark.parametrize("text", ["Hi", LONG], ids=["short", "long"])
def test_a_paused_tool_call_resumes_on_its_row(agent, approved_formerly, mode, text):
    mailer = Mailer(mode, {"to": "ann", "text": text})
    (pause,) = mailer.graph.invoke({"messages": ["Go"]}, THREAD)["__interrupt__"]
    action = f'Approve the call of mail with {{"text": "{text}", "to": "ann"}}'
    approved_formerly(pause.id + ":0" * (mode == "batched"), action)
    mailer.runs()
    assert mailer.sent == [("ann", text)]
    assert len(agent.list(status="all")) == 1


def test_a_call_whose_id_was_taken_resumes_on_its_row(agent, approved_formerly):
    agent.close(agent.file("An earlier call", idempotency_key="call_0").id)
    approved_formerly("call_0", 'Approve the call of deploy with {"region":"eu"}', id_was_taken=True)
    releaser = Releaser("eu")
    releaser.runs(timeout=0)
    assert releaser.deployed == ["eu"]
    assert len(agent.list(status="all")) == 2


@pytest.fixture
def older(front):
    """Makes the inbox look like one without bodies, which a client knows by the missing route for uploads."""

    def fault(request):
        return NO_UPLOADS if request.path.endswith("/attachments") else None

    front.fault = fault
    return fault


@pytest.mark.parametrize("upgraded", [False, True])
def test_an_older_inbox_gets_the_call_in_words_and_no_offer_of_an_edit(agent, person, front, older, upgraded):
    mailer = Mailer("batched", {"to": "ann", "text": LONG})
    (row,) = asked_by(mailer.runs)
    assert (row.body, row.editable) == (None, False)
    assert "TOO LONG TO SHOW" in row.action
    assert LONG in row.attempted[0]["output"]
    person.answers(row.id, "approve")
    front.fault = None if upgraded else older
    mailer.runs()
    assert mailer.sent == [("ann", LONG)]
    assert len(agent.list(status="all")) == 1


def test_an_older_inbox_is_not_asked_to_approve_a_body_that_it_would_drop(agent, older):
    with pytest.raises(BlockerError, match="too old for `body`"):
        invoke(graph_of(lambda state: ask("Send the reply", body="Hello")), {}, THREAD, timeout=0)
    assert agent.list() == []


@pytest.mark.parametrize("is_older", [False, True])
def test_a_call_that_was_spooled_finds_a_wording_that_the_inbox_takes(
    agent, person, front, older, meanwhile, is_older
):
    mailer = Mailer("batched", {"to": "ann", "text": "Hi"})
    front.go_away()
    running = meanwhile(lambda: mailer.runs(timeout=30, client=Client(retries=0)))
    eventually(lambda: len(front.requests) > 1, what="a second try")
    front.fault = older if is_older else None
    (number,) = person.sees(1)
    person.answers(number, "approve")
    running.result()
    assert mailer.sent == [("ann", "Hi")]
    assert [bool(row.body_length) for row in agent.list(status="all")] == [not is_older]
    assert not agent.flush().refused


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
