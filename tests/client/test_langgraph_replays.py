"""LangGraph restarts a node for each answer. Nothing may run twice for that, or on another call's answer."""

import contextlib
import itertools
import threading

import pytest
from langgraph.cache.memory import InMemoryCache
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint, task
from langgraph.graph import START, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import CachePolicy, RetryPolicy, interrupt

from blocker_client import BlockerError
from blocker_client.adapters import Answer, StillOpen
from blocker_client.adapters.langgraph import ask, invoke, resume
from tests.client.graphs import THREAD, Reviewer, Work, calls_to, graph_of, invoke_async, tools_graph
from tests.support.processes import eventually

BOTH = [("wipe", "staging"), ("wipe", "production")]
either_way = pytest.mark.parametrize("by", [invoke, invoke_async])


@pytest.fixture
def reviewer(agent, person):
    return Reviewer(person)


@pytest.fixture
def wiped():
    return []


@pytest.fixture
def wipe(wiped):
    def wipe(target: str) -> str:
        """Wipe an environment."""
        if answer := ask(f"Wipe {target}"):
            wiped.append(target)
        return answer.message

    return wipe


def failing_once_after(work):
    failures = [ConnectionError()]

    def node(state):
        result = work()
        if failures:
            raise failures.pop()
        return {"result": result}

    return node


def by_hand(graph, input, config, **options):
    """Drives the graph with `resume`, which sees the interrupts and not the graph."""
    paused = graph.get_state(config).interrupts or graph.invoke(input, config)["__interrupt__"]
    while paused:
        paused = graph.invoke(resume(paused, **options), config).get("__interrupt__")


@pytest.mark.parametrize("by", [invoke, invoke_async, by_hand])
@pytest.mark.parametrize("first", ["staging", "production", None])
def test_calls_that_share_a_tool_node_are_refused_before_anyone_is_asked(reviewer, wiped, by, first):
    has_asked = threading.Event()

    def wipe(target: str) -> str:
        """Wipe an environment."""
        if first not in (target, None):
            has_asked.wait(10)
        try:
            if ask(f"Wipe {target}"):
                wiped.append(target)
        finally:
            has_asked.set()
        return "ok"

    graph = tools_graph(ToolNode([wipe], handle_tool_errors=True))
    for _ in range(2):
        with pytest.raises(BlockerError, match=r"Send\('tools', \[call\]\)"):
            reviewer.runs(graph, calls_to(*BOTH), by=by)
    assert (wiped, reviewer.saw) == ([], [])


@either_way
def test_plain_interrupts_that_share_a_tool_node_are_refused(reviewer, wiped, by):
    def wipe(target: str) -> str:
        """Wipe an environment."""
        return str(interrupt(f"Wipe {target}") and wiped.append(target))

    inner = tools_graph([wipe]).builder.compile()
    outer = tools_graph(inner)
    with pytest.raises(BlockerError, match="a task of its own"):
        reviewer.runs(outer, calls_to(*BOTH), by=by)
    assert (wiped, reviewer.saw) == ([], [])


def test_a_tool_that_asks_nothing_is_not_run_again_for_its_sibling(reviewer, wipe):
    mailed = []

    def mail(target: str) -> str:
        """Send a mail."""
        return str(mailed.append(target))

    with pytest.raises(BlockerError, match="a task of its own"):
        reviewer.runs(tools_graph([mail, wipe]), calls_to(("mail", "ops"), ("wipe", "staging")))
    assert mailed == ["ops"]


@either_way
def test_with_a_task_each_every_call_runs_once_on_its_own_answer(reviewer, wipe, wiped, by):
    calls = calls_to(*BOTH, ("wipe", "staging"))
    reviewer.runs(tools_graph([wipe], task_each=True), calls, by=by, reject=["production"])
    assert sorted(reviewer.saw) == ["Wipe production", "Wipe staging", "Wipe staging"]
    assert wiped == ["staging", "staging"]


@pytest.mark.parametrize("by", [invoke, invoke_async, by_hand])
def test_a_loop_is_stopped_before_it_repeats_an_approved_act(reviewer, wipe, wiped, by):
    graph = graph_of(lambda state: {"result": [wipe(target) for _, target in BOTH]})
    with pytest.raises(BlockerError, match="`@task` of its own"):
        reviewer.runs(graph, {}, by=by)
    assert (wiped, reviewer.saw) == (["staging"], ["Wipe staging"])
    with contextlib.suppress(BlockerError):
        reviewer.runs(graph, {}, by=by)
    assert wiped.count("staging") == 1


def test_a_loop_of_tasks_runs_each_act_once(reviewer, wipe, wiped):
    @entrypoint(InMemorySaver())
    def clean(targets):
        return [task(wipe)(target).result() for target in targets]

    reviewer.runs(clean, ["staging", "test", "staging", "production"], reject=["test"])
    assert wiped == ["staging", "staging", "production"]
    assert len(reviewer.saw) == 4


@pytest.mark.parametrize("pause", ["interrupt", "subgraph"])
def test_no_other_pause_repeats_an_approved_act(reviewer, wipe, wiped, pause):
    inner = graph_of(lambda state: {"result": wipe("production")}).builder.compile()

    def node(state):
        wipe("staging")
        return {"result": interrupt("Go on?") if pause == "interrupt" else inner.invoke({})}

    with pytest.raises(BlockerError, match="would run twice"):
        reviewer.runs(graph_of(node), {})
    assert (wiped, reviewer.saw) == (["staging"], ["Wipe staging"])


def test_a_loop_of_plain_interrupts_goes_on_only_if_it_is_repeatable(reviewer, wiped):
    graph = graph_of(lambda state: {"result": [interrupt(to) and wiped.append(to) for _, to in BOTH]})
    with pytest.raises(BlockerError, match="`repeatable=True` to `invoke`"):
        reviewer.runs(graph, {})
    assert wiped == ["staging"]
    reviewer.runs(graph, {}, repeatable=True)
    assert wiped == ["staging", "staging", "production"]


def test_a_repeatable_approval_may_lead_to_another_question(reviewer):
    graph = graph_of(lambda state: {"result": ask("Plan it", repeatable=True) and ask("Do it")})
    assert reviewer.runs(graph, {})["result"].approved
    assert reviewer.saw == ["Plan it", "Do it"]


@pytest.mark.parametrize("changes", ["action", "missing"])
def test_an_answer_is_not_given_to_a_question_that_has_changed(reviewer, wiped, changes):
    clock = itertools.count()

    def node(state):
        if ask(**{"action": "Restore the database", changes: f"Restore to {next(clock)}:00"}):
            wiped.append("database")

    with pytest.raises(BlockerError, match="given to another question"):
        reviewer.runs(graph_of(node), {})
    assert wiped == []


def test_evidence_may_change_on_a_restart(reviewer):
    clock = itertools.count()
    graph = graph_of(lambda state: {"result": ask("Go", attempted=[f"Try {next(clock)}"])})
    result = reviewer.runs(graph, {})["result"]
    assert result == Answer(True, "approve", None, result.blocker_id, "A person approved this call.")
    assert graph.get_state(THREAD).values["result"] == result


def test_a_retry_policy_does_not_repeat_an_approved_act(reviewer, wipe, wiped):
    policy = RetryPolicy(initial_interval=0, jitter=False)
    graph = graph_of(failing_once_after(lambda: wipe("staging")), retry_policy=policy)
    with contextlib.suppress(BlockerError):  # older versions of LangGraph take the retry for a second pause
        reviewer.runs(graph, {})
    assert wiped == ["staging"]


def test_a_restart_after_a_failure_does_not_repeat_an_approved_act(reviewer, wipe, wiped):
    graph = graph_of(failing_once_after(lambda: wipe("staging")))
    with pytest.raises(ConnectionError):
        reviewer.runs(graph, {})
    assert "may have run already" in reviewer.runs(graph, {})["result"]
    assert wiped == ["staging"]


def test_a_restart_gives_no_stale_answer_to_the_next_question(reviewer):
    first = failing_once_after(lambda: ask("Wipe staging"))
    graph = graph_of(lambda state: first(state) and {"result": interrupt("Wipe production")})
    with pytest.raises(ConnectionError):
        reviewer.runs(graph, {}, reject=["Wipe"])
    assert reviewer.runs(graph, {}, reject=["Wipe"])["result"] is False


def test_a_killed_node_does_not_get_its_earlier_approvals_again(reviewer, wiped):
    class Dying(InMemorySaver):
        def put_writes(self, *arguments):
            if not dead.is_set():
                super().put_writes(*arguments)

    def node(state):
        answers = {target: ask(f"Wipe {target}") for _, target in BOTH}
        wiped.extend(target for target, answer in answers.items() if answer)
        if not dead.is_set() and not restarted:
            dead.set()
            raise SystemError("killed")

    dead, restarted = threading.Event(), False
    graph = graph_of(node, Dying())
    with pytest.raises(SystemError):
        reviewer.runs(graph, {}, reject=["production"])
    dead.clear()
    restarted = True
    reviewer.runs(graph, {})
    assert wiped == ["staging"]


def test_a_sibling_that_was_served_from_the_cache_is_no_breakpoint(reviewer, wipe, wiped):
    builder = StateGraph(Work).add_node("step", lambda state: {"result": wipe("staging")})
    builder.add_edge(START, "step")
    builder.add_node("look", lambda state: {"target": "found"}, cache_policy=CachePolicy())
    graph = builder.add_edge(START, "look").compile(InMemorySaver(), cache=InMemoryCache())
    graph.invoke({}, {"configurable": {"thread_id": "earlier"}})
    reviewer.runs(graph, {})
    assert (wiped, reviewer.saw) == (["staging"], ["Wipe staging"])


def test_parallel_subgraphs_each_get_their_own_answer(reviewer, wipe, wiped):
    builder = StateGraph(Work)
    for _, target in BOTH:
        inner = graph_of(lambda state, target=target: wipe(target) and None).builder.compile()
        builder.add_node(target, inner).add_edge(START, target)
    reviewer.runs(builder.compile(InMemorySaver()), {}, reject=["production"])
    assert wiped == ["staging"]


@pytest.mark.parametrize("revised", ["before the restart", "while it waits"])
def test_an_approval_of_a_revised_row_approves_nothing(agent, person, front, meanwhile, wipe, wiped, revised):
    graph = graph_of(lambda state: {"result": wipe("production")})
    with pytest.raises(StillOpen):
        invoke(graph, {}, THREAD, timeout=0)

    def approve_something_else():
        (number,) = person.sees(1)
        changed = agent.revise(number, missing="Only the cache")
        person.answers(number, "approve", note="Go ahead", revision=changed.revision)

    if revised == "before the restart":
        approve_something_else()
    else:
        front.requests.clear()
        meanwhile(lambda: eventually(lambda: front.seen("wait=")) and approve_something_else())
    message = invoke(graph, {}, THREAD)["result"]
    assert wiped == []
    assert "ask something else" in message
    assert "Go ahead" not in message


def test_calls_that_differ_only_past_the_cut_are_different_questions(agent, wipe):
    graph = tools_graph([wipe], task_each=True)
    with pytest.raises(StillOpen) as raised:
        invoke(graph, calls_to(*(("wipe", "x " * 600 + end) for end in "ab")), THREAD, timeout=0)
    assert len({row.action for row in raised.value.rows}) == 2
    assert len({row.digest for row in raised.value.rows}) == 2
