import asyncio
import dataclasses

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import interrupt

from blocker_client import BlockerError
from blocker_client.adapters import StillOpen
from blocker_client.adapters.langgraph import ainvoke, ask, invoke, resume
from tests.client.graphs import THREAD, Reviewer, graph_of


class ScriptedModel(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


@pytest.mark.parametrize("mode", [{}, {"interrupt_mode": "per_call"}], ids=["batched", "per_call"])
def test_three_parallel_approvals_each_get_their_own_answer(agent, person, meanwhile, mode):
    deployed = []

    def deploy(region: str) -> str:
        """Deploy to a region."""
        deployed.append(region)
        return "ok"

    calls = [{"name": "deploy", "args": {"region": region}, "id": region} for region in ("eu", "us", "asia")]
    graph = create_agent(
        ScriptedModel(messages=iter([AIMessage("", tool_calls=calls), AIMessage("Finished.")])),
        tools=[deploy],
        middleware=[HumanInTheLoopMiddleware({"deploy": True}, **mode)],
        checkpointer=InMemorySaver(),
    )
    running = meanwhile(lambda: invoke(graph, {"messages": ["Ship it"]}, THREAD, impact="HIGH"))
    person.sees(3)
    rows = {row.action.split('"')[3]: row for row in agent.list()}
    person.sends_back(rows["asia"].id, "Which zone?")
    person.answers(rows["us"].id, "approve")
    person.answers(rows["eu"].id, "reject", note="Frozen until Monday")
    replies = {m.tool_call_id: m.content for m in running.result()["messages"] if isinstance(m, ToolMessage)}
    assert deployed == ["us"]
    assert "Frozen until Monday" in replies["eu"]
    assert "Which zone?" in replies["asia"]
    assert [(row.status, row.impact) for row in agent.list(status="all")] == [("closed", "HIGH")] * 3


def test_a_replayed_node_files_each_question_once(agent, person, meanwhile):
    replays = []

    def node(state):
        replays.append(1)
        first, second = ask("Run the migration"), ask("Run the migration", options=["approve", "later"])
        return {"result": [(bool(answer), answer.verdict, answer.note) for answer in (first, second)]}

    graph = graph_of(node)
    for _ in range(2):
        with pytest.raises(StillOpen):
            invoke(graph, {}, THREAD, timeout=0)
    running = meanwhile(lambda: asyncio.run(ainvoke(graph, {}, THREAD)))
    person.answers(person.sees(1)[0], "approve", note="Go")
    person.answers(person.sees(1)[0], "later")
    assert running.result() == {"result": [(True, "approve", "Go"), (False, "later", None)]}
    assert len(replays) == 3
    assert [row.repeats for row in agent.list(status="all")] == [0, 0]


def test_a_plain_interrupt_never_takes_a_rejection_for_a_yes(agent, person, meanwhile):
    graph = graph_of(lambda state: {"result": [interrupt("Drop the table?"), interrupt({"sql": "VACUUM"})]})
    running = meanwhile(lambda: invoke(graph, {}, THREAD))
    person.answers(person.sees(1)[0], "reject")
    person.answers(person.sees(1)[0], "approve")
    assert running.result() == {"result": [False, True]}


def test_an_approval_that_was_taken_is_not_given_to_a_replay(agent, person, meanwhile):
    paused = graph_of(lambda state: {"result": interrupt("Refund 5512?")}).invoke({}, THREAD)["__interrupt__"]
    meanwhile(lambda: person.answers(person.sees(1)[0], "approve", note="Go"))
    first, replay = (resume(paused, resume_with=dataclasses.asdict).resume[paused[0].id] for _ in range(2))
    assert (first["approved"], first["verdict"], first["note"]) == (True, "approve", "Go")
    assert (replay["approved"], replay["verdict"]) == (False, None)
    assert "may have run already" in replay["message"]
    assert len(agent.list(status="all")) == 1


def human_interrupt(to, *allowed):
    return {
        "action_request": {"action": "send_mail", "args": {"to": to}},
        "config": {f"allow_{name}": name in allowed for name in ("accept", "edit", "respond", "ignore")},
        "description": "The weekly report",
    }


def test_each_human_interrupt_gets_a_response_that_it_allows(agent, person):
    requests = [
        human_interrupt("ann", "accept", "edit", "ignore"),
        human_interrupt("bob", "edit", "ignore"),
        human_interrupt("cat", "respond"),
        human_interrupt("everyone", "accept", "respond", "ignore"),
        human_interrupt("everyone", "accept", "ignore"),
    ]
    reviewer = Reviewer(person)
    graph = graph_of(lambda state: {"result": interrupt(requests)})
    responses = reviewer.runs(graph, {}, reject=["everyone"], note="On Monday")["result"]
    assert reviewer.saw[0] == 'Approve send_mail with {"to": "ann"}: The weekly report'
    assert [each["type"] for each in responses] == ["accept", "edit", "response", "response", "ignore"]
    assert [each["args"] for each in responses[1:3]] == [requests[1]["action_request"], "On Monday"]
    assert "was not run" in responses[3]["args"]


def test_a_lone_human_interrupt_is_read_with_or_without_an_index(agent, person):
    def node(state):
        response = interrupt(human_interrupt("ann", "accept", "ignore"))
        return {"result": [response[0]["type"], response["type"]]}

    assert Reviewer(person).runs(graph_of(node), {})["result"] == ["accept", "accept"]


def test_a_human_interrupt_that_can_only_be_accepted_stays_paused_on_a_rejection(agent, person):
    graph = graph_of(lambda state: {"result": interrupt([human_interrupt("ann", "accept")])})
    with pytest.raises(BlockerError, match="stays paused"):
        Reviewer(person).runs(graph, {}, reject=["ann"])
    assert graph.get_state(THREAD).next == ("step",)


@pytest.mark.parametrize("wrap", [dict, lambda request: [request]])
def test_a_refused_human_interrupt_is_no_yes_to_a_plain_if(agent, person, wrap):
    request = wrap(human_interrupt("ann", "accept", "ignore"))
    graph = graph_of(lambda state: {"result": "sent" if interrupt(request) else "kept"})
    assert Reviewer(person).runs(graph, {}, reject=["ann"])["result"] == "kept"
