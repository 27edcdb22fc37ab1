"""OpenAI Agents SDK approvals as blockers."""

from __future__ import annotations

import logging
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

from blocker_client import state as stored
from blocker_client.adapters.approvals import Answer, UnsafePause, settle_async
from blocker_client.adapters.calls import Call, as_text, describe_tool_call, tool_call
from blocker_client.adapters.versions import require
from blocker_client.client import Client
from blocker_client.errors import BlockerError
from blocker_client.filing import Fields

require("openai-agents", "0.21.0")

from agents import (  # noqa: E402
    Agent,
    Runner,
    RunResult,
    RunState,
    ToolApprovalItem,
    TResponseInputItem,
    UserError,
)

__all__ = ["resolve", "run"]

log = logging.getLogger("blocker_client")


async def run(
    agent: Agent[Any],
    input: str | list[TResponseInputItem],
    *,
    state_file: str | os.PathLike[str] | None = None,
    client: Client | None = None,
    timeout: float | None = None,
    scope: str = "",
    fields: Fields | None = None,
    **run_options: Any,
) -> RunResult:
    """`Runner.run`, resumed with people's answers until it ends. `run_options` go to the runner.

    The paused run is kept in `state_file`. If that file exists, the run goes on from it and `input` is not
    used, so a restart is the same call. The file keeps the run's `scope` too.
    """
    client = client or Client()
    saved = stored.read_json(state_file) if state_file else None
    start: Any = input
    began_with = stored.digest(as_text(input))
    if saved:
        # Under another scope the same calls would be filed again, and could be approved a second time.
        scope = saved.get("scope", scope)
        if input and saved.get("input", began_with) != began_with:
            log.warning(
                "%s holds a run with another input. That run goes on; this input is not used.", state_file
            )
        began_with = saved.get("input", began_with)
        start = await RunState.from_string(agent, saved["state"], context_override=run_options.get("context"))
    may_be_former = "scope" not in (saved or {})
    while True:
        if isinstance(start, RunState):
            await _resolve(start, _calls(start, scope, fields or {}, may_be_former), client, timeout)
        result = await Runner.run(agent, start, **run_options)
        if not result.interruptions:
            if state_file:
                stored.remove(state_file)
            return result
        start, may_be_former = result.to_state(), False
        if state_file:
            stored.write_json(state_file, {"state": start.to_string(), "scope": scope, "input": began_with})


async def resolve(
    state: RunState[Any, Any],
    *,
    client: Client | None = None,
    timeout: float | None = None,
    scope: str = "",
    **fields: Unpack[Fields],
) -> list[Answer]:
    """File each pending approval, wait for the answers, and approve or reject each in `state`.

    `scope` sets one run's calls apart, for models that use the same call ids in every run.
    """
    return await _resolve(state, _calls(state, scope, fields, True), client or Client(), timeout)


async def _resolve(
    state: RunState[Any, Any], calls: list[Call], client: Client, timeout: float | None
) -> list[Answer]:
    items = state.get_interruptions()
    answers = await settle_async(client, calls, timeout)
    for item, answer in zip(items, answers, strict=True):
        if answer:
            state.approve(item)
        else:
            state.reject(item, rejection_message=answer.message)
    for item, answer in zip(items, answers, strict=True):
        if answer and answer.note:
            try:
                state.add_input(f"About your call of {item.name} ({item.call_id}): {answer.message}")
            except UserError as error:  # the run ends with this tool, so no model would read it
                log.warning(
                    "The note on #%d cannot reach the model (%s): %s", answer.blocker_id, error, answer.note
                )
    return answers


def _calls(state: RunState[Any, Any], scope: str, fields: Fields, may_be_former: bool) -> list[Call]:
    """`may_be_former` is true if version 0.1 may have paused the run."""
    first_agent = state._starting_agent
    calls = [_call(item, first_agent, scope, fields) for item in state.get_interruptions()]
    if len({(call.id, call.action) for call in calls}) < len(calls):
        raise UnsafePause(
            "Two pending calls have the same id, agent, tool and arguments, so no answer could be given to "
            "just one of them. Use a model that gives each call its own id, or turn parallel tool calls off."
        )
    # A former row that two calls could claim belongs to neither.
    claims = Counter((call.id, call.former_action) for call in calls)
    return [
        call
        if may_be_former and claims[call.id, call.former_action] == 1
        else replace(call, former_action=None)
        for call in calls
    ]


def _call(item: ToolApprovalItem, first_agent: Agent[Any] | None, scope: str, fields: Fields) -> Call:
    if not item.call_id:
        raise BlockerError(f"The call of {item.name} has no id, so an answer could not be matched to it.")
    arguments: object = item.arguments
    raw = item.raw_item
    whole = raw if isinstance(raw, Mapping) else raw.model_dump(mode="json", exclude_none=True)
    if arguments is None:  # a shell or patch call keeps what it would do under other names
        arguments = whole
    call_id = f"{scope}:{item.call_id}" if scope else item.call_id
    name = tool = item.qualified_name or item.name
    # Tools of one name do different things on different servers, and for different agents.
    if server := whole.get("server_label"):
        name = f"{name} on {server}"
    if first_agent and item.agent is not first_agent:
        name = f"{name} by {item.agent.name}"
    # The SDK approves or rejects a call as the model made it, and has no way to take other arguments.
    call = tool_call(call_id, name, arguments, fields, editable=False)
    return replace(call, former_action=describe_tool_call(tool, arguments))
