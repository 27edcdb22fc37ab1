import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Send

from blocker_client import BlockerError, adapters
from blocker_client.adapters import StillOpen
from blocker_client.adapters import langgraph as adapter
from tests.client.graphs import THREAD, Logged, Reviewer, calls_to, invoke_async, tools_graph
from tests.support.processes import eventually

STAGING = {"target": "staging"}


@pytest.fixture
def reviewer(agent, person):
    return Reviewer(person)


class Cleaning:
    """Plans, and then wipes the state's target."""

    def __init__(self):
        self.wiped = []
        self.builder = StateGraph(Logged).add_node("plan", lambda state: {}).add_node("wipe", self.wipe)
        self.builder.add_edge(START, "plan").add_edge("plan", "wipe")

    def wipe(self, state):
        self.wiped.append(state["target"])
        return {"log": [state["target"]]}

    def graph(self, **breakpoints):
        return self.builder.compile(InMemorySaver(), **(breakpoints or {"interrupt_before": ["wipe"]}))


@pytest.mark.parametrize("by", [adapter.invoke, invoke_async])
@pytest.mark.parametrize("where", [{"interrupt_before": ["wipe"]}, {"interrupt_after": ["plan"]}])
def test_a_breakpoint_shows_what_would_run_and_goes_on_once_approved(reviewer, by, where):
    cleaning = Cleaning()
    assert reviewer.runs(cleaning.graph(**where), STAGING, by=by)["log"] == ["staging"]
    assert reviewer.saw == ['Let the graph go on and run `wipe` with {"log": [], "target": "staging"}']
    assert cleaning.wiped == ["staging"]


def test_a_rejected_breakpoint_stays_paused(reviewer):
    cleaning = Cleaning()
    graph = cleaning.graph()
    for _ in range(2):
        with pytest.raises(BlockerError, match="Not today") as raised:
            reviewer.runs(graph, STAGING, reject=["wipe"], note="Not today")
        assert isinstance(raised.value, adapters.NotApproved)
        assert raised.value.answer.verdict == "reject"
    assert (cleaning.wiped, len(reviewer.saw)) == ([], 1)
    graph.update_state(THREAD, {"target": "test"})
    reviewer.runs(graph, None)
    assert cleaning.wiped == ["test"]


def test_each_pass_through_a_loop_is_approved_anew(reviewer):
    cleaning = Cleaning()
    cleaning.builder.add_conditional_edges("wipe", lambda state: END if len(state["log"]) == 3 else "wipe")
    reviewer.runs(cleaning.graph(), STAGING)
    assert len(cleaning.wiped) == len(reviewer.saw) == 3


@pytest.mark.parametrize("task_each", [False, True])
def test_a_breakpoint_before_tools_shows_every_call(reviewer, task_each):
    wiped = []

    def wipe(target: str) -> str:
        """Wipe an environment."""
        return str(wiped.append(target))

    graph = tools_graph([wipe], task_each=task_each, interrupt_before=["tools"])
    reviewer.runs(graph, calls_to(("wipe", "staging"), ("wipe", "test")))
    (action,) = reviewer.saw
    assert all(f'wipe with {{"target": "{target}"}}' in action for target in ("staging", "test"))
    assert sorted(wiped) == ["staging", "test"]


def test_a_breakpoint_shows_what_a_send_carries(reviewer):
    builder = StateGraph(Logged).add_node("wipe", Cleaning().wipe)
    builder.add_conditional_edges(START, lambda state: [Send("wipe", {"target": "production"})])
    reviewer.runs(builder.compile(InMemorySaver(), interrupt_before=["wipe"]), STAGING)
    assert reviewer.saw == ['Let the graph go on and run `wipe` with {"target": "production"}']


@pytest.mark.parametrize("reject", [[], ["`wipe`"]])
def test_the_answer_to_a_sibling_does_not_pass_a_breakpoint_in_a_subgraph(reviewer, reject):
    cleaning = Cleaning()
    builder = StateGraph(Logged).add_node("clean", cleaning.builder.compile(interrupt_before=["wipe"]))
    builder.add_node("mail", lambda state: {"result": bool(adapter.ask("Send the mail"))})
    graph = builder.add_edge(START, "clean").add_edge(START, "mail").compile(InMemorySaver())
    if reject:
        with pytest.raises(BlockerError, match="stays paused"):
            reviewer.runs(graph, STAGING, reject=reject)
    else:
        reviewer.runs(graph, STAGING)
    assert (cleaning.wiped, len(reviewer.saw)) == ([] if reject else ["staging"], 2)


def test_a_breakpoint_after_the_last_node_of_a_subgraph_holds_the_graph(reviewer):
    cleaning = Cleaning()
    builder = StateGraph(Logged).add_node("clean", cleaning.builder.compile(interrupt_after=["wipe"]))
    builder.add_node("report", lambda state: {"result": "done"}).add_edge("clean", "report")
    assert reviewer.runs(builder.add_edge(START, "clean").compile(InMemorySaver()), STAGING)["result"]
    assert (cleaning.wiped, len(reviewer.saw)) == (["staging"], 1)


def test_a_breakpoint_that_cannot_be_shown_is_refused(reviewer):
    cleaning = Cleaning()
    inner = cleaning.builder.compile(interrupt_before=["wipe"])

    def clean(target: str) -> str:
        """Clean an environment."""
        return str(inner.invoke({"target": target}))

    with pytest.raises(BlockerError, match="does not declare"):
        reviewer.runs(tools_graph([clean]), calls_to(("clean", "staging")))
    assert cleaning.wiped == []


def test_an_approval_is_not_used_on_a_state_that_changed_meanwhile(agent, person, front, meanwhile):
    cleaning = Cleaning()
    graph = cleaning.graph()

    def change_and_approve():
        eventually(lambda: front.seen("wait="))
        graph.update_state(THREAD, {"target": "production"})
        person.answers(person.sees(1)[0], "approve")

    meanwhile(change_and_approve)
    with pytest.raises(BlockerError, match="changed while it waited"):
        adapter.invoke(graph, STAGING, THREAD)
    with pytest.raises(StillOpen) as raised:
        adapter.invoke(graph, STAGING, THREAD, timeout=0)
    assert "production" in raised.value.rows[0].action
    assert cleaning.wiped == []


def test_a_caller_that_streams_resumes_a_breakpoint(reviewer):
    cleaning = Cleaning()
    graph = cleaning.graph()
    list(graph.stream(STAGING, THREAD))
    list(graph.stream(reviewer.answers(lambda: adapter.resume_thread(graph, THREAD, timeout=0)), THREAD))
    assert (cleaning.wiped, len(reviewer.saw)) == (["staging"], 1)
