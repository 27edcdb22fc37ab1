"""What runs is what the person saw in the row's body, or wrote there."""

import dataclasses
import json
import pickle
from datetime import date

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import interrupt
from pydantic import BaseModel

from blocker_client import BlockerError
from blocker_client.adapters import NotApproved, StillOpen
from blocker_client.adapters.langgraph import ask, asking, invoke, resume_thread
from tests.client.graphs import THREAD, Work, calls_to, graph_of, invoke_async, tools_graph
from tests.client.test_langgraph import ScriptedModel, human_interrupt

LONG = "from src/__init__.py, “ünï” \\ 007\n" * 3000
KEY = "ghp_" + "a1B2c3" * 6
HELLO = {"to": "ann", "text": "Hi"}
modes = pytest.mark.parametrize("mode", ["batched", "per_call"])


class Delivery(BaseModel):
    retries: int = 0


class Mailer:
    """An agent whose model calls `mail` once with each of these arguments, under the middleware."""

    def __init__(self, mode, *arguments, allowed=("approve", "edit", "reject")):
        self.sent, self.failures = [], []

        def mail(to: str, text: str = "", delivery: Delivery | None = None) -> str:
            """Send a mail."""
            if self.failures:
                raise self.failures.pop()
            self.sent.append((to, text))
            return "ok"

        calls = [{"name": "mail", "args": each, "id": f"call_{n}"} for n, each in enumerate(arguments)]
        review = {"mail": {"allowed_decisions": [*allowed]}}
        self.graph = create_agent(
            ScriptedModel(messages=iter([AIMessage("", tool_calls=calls), AIMessage("Finished.")])),
            tools=[mail],
            middleware=[HumanInTheLoopMiddleware(review, interrupt_mode=mode)],
            checkpointer=InMemorySaver(),
        )

    def runs(self, by=invoke, timeout=0, **options):
        """What the model is told of its calls."""
        result = by(self.graph, {"messages": ["Go"]}, THREAD, timeout=timeout, **options)
        return " ".join(each.text for each in result["messages"] if isinstance(each, ToolMessage))


def asked_by(run):
    """The rows for which the run waits. A restart must find them as they are."""
    seen = []
    for _ in range(2):
        with pytest.raises(StillOpen) as raised:
            run()
        seen.append(sorted(raised.value.rows, key=lambda row: row.id))
    assert [(row.id, row.revision) for row in seen[1]] == [(row.id, 1) for row in seen[0]]
    return seen[0]


def running(graph, input=None, **options):
    return lambda: invoke(graph, input or {}, THREAD, timeout=0, **options)


@modes
@pytest.mark.parametrize("by", [invoke, invoke_async])
def test_each_call_is_whole_in_its_body_and_runs_as_it_was_approved(agent, person, mode, by):
    mailer = Mailer(mode, {"to": "ann", "text": LONG}, {"to": "bob", "text": LONG})
    rows = {json.loads(row.body)["to"]: row for row in asked_by(lambda: mailer.runs(by))}
    assert json.loads(rows["ann"].body) == {"to": "ann", "text": LONG}
    assert (rows["ann"].body_format, rows["ann"].editable) == ("json", True)
    assert rows["ann"].action.startswith('Approve the call of mail with {"to": "ann"} and more')
    person.answers(rows["ann"].id, "approve")
    edit = {"to": "007", "text": " a\r\n\tb ", "delivery": {"retries": 2}}
    person.answers(rows["bob"].id, "approve", body=json.dumps(edit))
    mailer.runs(by)
    assert sorted(mailer.sent) == [("007", " a\r\n\tb "), ("ann", LONG)]


@modes
@pytest.mark.parametrize(
    ("edit", "why"),
    [
        ('["bob"]', "must be a JSON object"),
        ('{"text": "Hi"}', "Field required"),
        ('{"to": 7}', "valid string"),
        ('{"to": "bob", "dry_run": true}', "would ignore dry_run"),
        ('{"to": "bob", "delivery": {"retrys": 2}}', "would ignore retrys"),
        ('{"to": "bob", "to": "cat"}', "given twice"),
        ('{"to": "bob", "delivery": {"retries": 1.00000000000000000001}}', "would be rounded"),
        ('{"to": "bob", "delivery": {"retries": 100000000000000000000}}', "too large"),
        ('{"to": "\\ud800"}', "surrogate"),
    ],
)
def test_an_edit_that_cannot_run_as_written_runs_nothing_and_spares_the_other_call(
    agent, person, mode, edit, why
):
    mailer = Mailer(mode, HELLO, {"to": "dan"})
    for row in asked_by(mailer.runs):
        person.answers(row.id, "approve", body=edit if "ann" in row.body else None)
    assert why in mailer.runs()
    assert mailer.sent == [("dan", "")]


@modes
@pytest.mark.parametrize(
    ("allowed", "options", "editable"),
    [
        (("approve", "reject"), {"editable": True}, False),
        (("approve", "edit", "reject"), {"editable": False}, False),
        (("edit",), {}, True),
    ],
)
def test_an_edit_is_offered_only_where_it_would_be_taken(agent, person, mode, allowed, options, editable):
    mailer = Mailer(mode, HELLO, allowed=allowed)
    (row,) = asked_by(lambda: mailer.runs(**options))
    assert row.editable is editable
    person.answers(row.id, "approve")
    mailer.runs(**options)
    assert mailer.sent == [("ann", "Hi")]


@modes
def test_a_rejection_is_a_response_where_only_that_is_allowed_and_else_stays_paused(agent, person, mode):
    responding, approving = (Mailer(mode, HELLO, allowed=each) for each in (["approve", "respond"], ["edit"]))
    for mailer in (responding, approving):
        person.answers(asked_by(mailer.runs)[0].id, "reject")
    assert "was not run" in responding.runs()
    with pytest.raises(NotApproved):
        approving.runs()
    assert responding.sent == approving.sent == []


@modes
def test_a_masked_call_cannot_be_edited_and_runs_with_its_own_credential(agent, person, mode):
    mailer = Mailer(mode, {"to": "ann", "text": f"Use {KEY}"})
    (row,) = asked_by(mailer.runs)
    assert KEY not in str(row.raw)
    assert ("body" in row.masked, row.editable) == (True, False)
    person.answers(row.id, "approve")
    mailer.runs()
    assert mailer.sent == [("ann", f"Use {KEY}")]


@modes
@pytest.mark.parametrize(("dies", "sent"), [("before resuming", []), ("in the tool", [("bob", "")])])
def test_a_crash_after_an_edit_never_runs_the_call_that_was_replaced(agent, person, mode, dies, sent):
    mailer = Mailer(mode, HELLO)
    person.answers(asked_by(mailer.runs)[0].id, "approve", body='{"to": "bob"}')
    if dies == "before resuming":
        resume_thread(mailer.graph, THREAD, timeout=0)
        assert "may have run already" in mailer.runs()
    else:
        mailer.failures.append(ConnectionError())
        with pytest.raises(ConnectionError):
            mailer.runs()
        mailer.graph.invoke(None, THREAD)
    assert mailer.sent == sent
    assert len(agent.list(status="all")) == 1


def test_an_answer_to_a_body_that_was_revised_runs_nothing(agent, person):
    mailer = Mailer("batched", HELLO)
    (row,) = asked_by(mailer.runs)
    person.answers(row.id, "approve", revision=agent.revise(row.id, body='{"to": "bob"}').revision)
    assert "ask something else" in mailer.runs()
    assert mailer.sent == []


def test_a_call_too_large_for_a_body_is_refused_before_any_is_filed(agent):
    with pytest.raises(BlockerError, match="a row holds 200 KB"):
        Mailer("batched", HELLO, {"to": "bob", "text": LONG * 2}).runs()
    assert agent.list() == []


def mail_request(arguments, *allowed):
    return human_interrupt("", *allowed) | {"action_request": {"action": "mail", "args": arguments}}


@pytest.mark.parametrize(
    ("edit", "kind", "words"),
    [
        ({"to": ["bob"], "text": "a\nb"}, "edit", None),
        ({"to": ["bob"]}, "response", "adds or drops text"),
        ({"to": ["bob"], "text": "", "cc": "cat"}, "response", "adds or drops cc"),
    ],
)
def test_a_human_interrupt_takes_an_edit_of_its_values(agent, person, edit, kind, words):
    request = mail_request({"to": ("ann",), "text": LONG}, "accept", "edit", "respond")
    run = running(graph_of(lambda state: {"result": interrupt([request])[0]}))
    (row,) = asked_by(run)
    assert json.loads(row.body) == {"to": ["ann"], "text": LONG}
    person.answers(row.id, "approve", body=json.dumps(edit))
    response = run()["result"]
    assert response["type"] == kind
    assert words in response["args"] if words else response["args"] == {"action": "mail", "args": edit}


@pytest.mark.parametrize(
    ("value", "body"),
    [
        (mail_request({"to": "ann"}, "accept", "ignore"), {"to": "ann"}),
        (mail_request({"on": date(2027, 1, 2)}, "accept", "edit"), {"on": "2027-01-02"}),
        (mail_request('{"to": "ann"}', "accept", "edit"), {"to": "ann"}),
        ({"sql": LONG}, {"sql": LONG}),
        ({"bytes": "\0" * 1000}, {"bytes": "\0" * 1000}),
    ],
    ids=["no edit allowed", "a date", "arguments as text", "a plain interrupt", "NUL"],
)
def test_what_no_edit_could_replace_is_whole_and_not_editable(agent, value, body):
    (row,) = asked_by(running(graph_of(lambda state: interrupt(value)), editable=True))
    assert (json.loads(row.body), row.body_format, row.editable) == (body, "json", False)


def test_a_plain_interrupt_takes_no_edit_of_the_callers_own_body(agent):
    (row,) = asked_by(running(graph_of(lambda state: interrupt("Send?")), body="Hello", editable=True))
    assert (row.body, row.editable) == ("Hello", False)


@pytest.mark.parametrize("pause", [interrupt, ask])
def test_a_text_too_long_for_the_action_is_whole_in_the_body(agent, pause):
    (row,) = asked_by(running(graph_of(lambda state: pause(LONG + "rm -rf data"))))
    assert (row.body, row.body_format) == (LONG + "rm -rf data", "text")


@pytest.mark.parametrize("target", ["staging", LONG], ids=["short", "long"])
def test_a_breakpoint_shows_its_calls_whole_and_offers_no_edit(agent, person, target):
    wiped = []
    wipe = tool("wipe", description="Wipe.")(lambda target: wiped.append(target))
    run = running(tools_graph([wipe], interrupt_before=["tools"]), calls_to(("wipe", target)), editable=True)
    (row,) = asked_by(run)
    assert json.loads(row.body) == [
        {"node": "tools", "calls": [{"name": "wipe", "args": {"target": target}}]}
    ]
    assert not row.editable
    person.answers(row.id, "approve")
    run()
    assert wiped == [target]


def test_a_breakpoint_says_when_the_state_is_too_large_to_show(agent, person):
    builder = StateGraph(Work).add_node("step", lambda state: {"result": "ran"}).add_edge(START, "step")
    run = running(builder.compile(InMemorySaver(), interrupt_before=["step"]), {"target": LONG * 2})
    (row,) = asked_by(run)
    assert "NOT SHOWN" in row.body
    person.answers(row.id, "approve")
    assert run()["result"] == "ran"


INPUTS = ["id", {"name": "amount", "type": "number"}, {"name": "key", "type": "secret"}]
TYPED = {"id": "007", "amount": 12.5, "key": "hunter2-hunter2"}


def asking_graph(got):
    def node(state):
        got.append(ask("Send the reply", body="Hello", editable=True, inputs=INPUTS))
        return {"result": dataclasses.asdict(got[-1])}

    return graph_of(node)


def stored_by(graph):
    return pickle.dumps([dict(each) for each in (graph.checkpointer.writes, graph.checkpointer.blobs)])


def test_ask_gets_the_edit_the_values_and_a_secret_that_no_checkpoint_holds(agent, person):
    graph = asking_graph(got := [])
    person.answers(asked_by(running(graph))[0].id, "approve", body="Hi,\n\n  Ann\n", values=TYPED)
    running(graph)()
    (answer,) = got
    assert (answer.edited_body, answer.values) == ("Hi,\n\n  Ann\n", TYPED | {"key": None})
    assert dict(answer.secrets) == {"key": TYPED["key"]}
    assert b"007" in stored_by(graph)
    assert b"hunter2" not in stored_by(graph) + repr(answer).encode()


def test_an_approval_whose_secret_died_with_the_process_approves_nothing(agent, person, monkeypatch):
    graph = asking_graph(got := [])
    person.answers(asked_by(running(graph))[0].id, "approve", values=TYPED)
    command = resume_thread(graph, THREAD, timeout=0)
    monkeypatch.setattr(asking, "_secrets", {})
    graph.invoke(command, THREAD)
    assert (bool(got[0]), got[0].values) == (False, {})
    assert "Ask again" in got[0].message


def test_a_plain_interrupt_that_resumes_with_the_answer_keeps_its_secret_out_of_the_checkpoint(agent, person):
    graph = graph_of(lambda state: {"result": interrupt("Which price?")})
    run = running(graph, inputs=INPUTS, resume_with=dataclasses.asdict)
    person.answers(asked_by(run)[0].id, "approve", values=TYPED)
    assert run()["result"]["values"] == TYPED | {"key": None}
    assert b"hunter2" not in stored_by(graph)
