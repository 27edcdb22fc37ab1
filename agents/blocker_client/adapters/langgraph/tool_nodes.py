"""The tool calls that a node is given."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from langchain_core.tools import BaseTool
from langgraph.prebuilt import ToolNode

SHARED_NODE = (
    "The node `{node}` runs {count} tool calls and one of them pauses. LangGraph would run them all again "
    "for each answer, and could give one call another's answer. Give each call a task of its own: route to "
    "the node with `[Send({node!r}, [call]) for call in message.tool_calls]`, or use `create_agent`, which "
    "does so. Then start a new thread."
)


def find_tool_node(runnable: object) -> ToolNode | None:
    """The `ToolNode` behind a node's writers, bindings and fallbacks."""
    while runnable is not None and not isinstance(runnable, ToolNode):
        steps = getattr(runnable, "steps", None)
        runnable = steps[0] if steps else getattr(runnable, "bound", getattr(runnable, "runnable", None))
    return runnable


def tools_of(graph: object) -> dict[str, BaseTool]:
    nodes = filter(None, map(find_tool_node, getattr(graph, "nodes", {}).values()))
    return {name: tool for node in nodes for name, tool in node.tools_by_name.items()}


def tool_calls(tool_node: ToolNode | None, input: Any) -> list[Mapping[str, Any]]:
    """The calls that were sent to the node, or else those of the model's last message."""
    key = getattr(tool_node, "_messages_key", "messages")
    if isinstance(input, Mapping):
        if input.get("__type") == "tool_call_with_context":
            return [input["tool_call"]]
        messages = input.get(key)
    else:
        messages = input if isinstance(input, list) else getattr(input, key, None)
    if not isinstance(messages, list) or not messages:
        return []
    if isinstance(messages[-1], Mapping) and messages[-1].get("type") == "tool_call":
        return messages
    # A `ToolNode` looks back past later messages. For any other node, those calls are history.
    candidates = reversed(messages) if tool_node else messages[-1:]
    return next((each.tool_calls for each in candidates if hasattr(each, "tool_calls")), [])
