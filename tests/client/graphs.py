"""Small LangGraph graphs, and a person who answers their rows between runs."""

import asyncio
import operator
from typing import Annotated, TypedDict

from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Send

from blocker_client.adapters import StillOpen
from blocker_client.adapters.langgraph import ainvoke, invoke

THREAD = {"configurable": {"thread_id": "release"}}


class Work(TypedDict, total=False):
    target: str
    result: object


class Logged(Work):
    log: Annotated[list, operator.add]


def graph_of(node, saver=None, **options):
    builder = StateGraph(Work).add_node("step", node, **options).add_edge(START, "step")
    return builder.compile(saver or InMemorySaver())


def calls_to(*calls):
    """The input in which a model has made these calls, each a tool's name and a target."""
    made = [{"name": name, "args": {"target": to}, "id": f"call_{n}"} for n, (name, to) in enumerate(calls)]
    return {"messages": [AIMessage("", tool_calls=made)]}


def tools_graph(node, *, task_each=False, **options):
    builder = StateGraph(MessagesState).add_node("tools", ToolNode(node) if isinstance(node, list) else node)
    if task_each:
        builder.add_conditional_edges(
            START, lambda state: [Send("tools", [call]) for call in state["messages"][-1].tool_calls]
        )
    else:
        builder.add_edge(START, "tools")
    return builder.compile(InMemorySaver(), **options)


def invoke_async(*arguments, **options):
    return asyncio.run(ainvoke(*arguments, **options))


class Reviewer:
    """Restarts a run until it ends. In between, approves each row unless it holds a word to `reject`."""

    def __init__(self, person):
        self.person, self.saw = person, []

    def answers(self, run, *, reject=(), note=""):
        for _ in range(10):
            try:
                return run()
            except StillOpen as still:
                for row in still.rows:
                    self.saw.append(row.action)
                    word = "reject" if any(each in row.action for each in reject) else "approve"
                    self.person.answers(row.id, word, note=note)
        raise AssertionError(f"The run keeps asking: {self.saw}")

    def runs(self, graph, input, *, by=invoke, reject=(), note="", **options):
        return self.answers(lambda: by(graph, input, THREAD, timeout=0, **options), reject=reject, note=note)
