"""Each shape of pause: the calls that it asks about, and the value that resumes it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from langgraph.types import Command, Interrupt

from blocker_client.adapters.approvals import Answer, UnsafePause
from blocker_client.adapters.calls import Call, as_text, describe_tool_call
from blocker_client.adapters.langgraph import agent_inbox
from blocker_client.adapters.langgraph.asking import ASKED, REFUSED, is_reply, reply_to
from blocker_client.filing import Fields

_NO_ACT_YET = ("approve", "reject", "ignore", "response")


@dataclass(frozen=True)
class Pause:
    """An interrupt's calls. `reply` makes its resume value from their answers."""

    id: str
    calls: list[Call]
    reply: Callable[[Sequence[Answer]], Any]


def is_approved(answer: Answer) -> bool:
    """The default `resume_with`."""
    return answer.approved


def read_interrupt(pause: Interrupt, fields: Fields, resume_with: Callable[[Answer], Any]) -> Pause:
    value = pause.value
    shape = value.get("type") if isinstance(value, Mapping) else None
    if shape == REFUSED:
        raise UnsafePause(value["reason"])
    if shape == ASKED:
        # Older versions of LangGraph give all of a task's interrupts one id.
        call_id = f"{pause.id}:{value['place']}" if value.get("place") else pause.id
        own: Fields = value["fields"]
        call = Call(call_id, value["action"], {**fields, **own})
        return Pause(pause.id, [call], lambda answers: reply_to(value, answers[0]))
    if shape == "tool_approval":
        call = Call(pause.id, describe_tool_call(value["name"], value["args"]), fields)
        return Pause(pause.id, [call], lambda answers: _decision(answers[0]))
    if isinstance(value, Mapping) and "action_requests" in value and "review_configs" in value:
        calls = [  # these requests carry no call id, so each is known by its place
            Call(f"{pause.id}:{place}", describe_tool_call(request["name"], request["args"]), fields)
            for place, request in enumerate(value["action_requests"])
        ]
        return Pause(pause.id, calls, lambda answers: {"decisions": [*map(_decision, answers)]})
    # A caller with its own `resume_with` makes the responses itself.
    if resume_with is is_approved and (requests := agent_inbox.requests_in(value)):
        first, *others = map(agent_inbox.describe, requests)
        calls = [Call(pause.id, first, fields, former_action=as_text(value))]
        calls += [Call(f"{pause.id}:{place}", action, fields) for place, action in enumerate(others, 1)]
        return Pause(pause.id, calls, lambda answers: agent_inbox.responses(value, answers))
    call = Call(pause.id, as_text(value).strip() or "Let the paused graph go on", fields)
    return Pause(pause.id, [call], lambda answers: resume_with(answers[0]))


def calls_of(pauses: Sequence[Pause]) -> list[Call]:
    return [call for pause in pauses for call in pause.calls]


def command(pauses: Sequence[Pause], answers: Sequence[Answer]) -> Command[Any]:
    left = iter(answers)
    return Command(resume={pause.id: pause.reply([next(left) for _ in pause.calls]) for pause in pauses})


def may_have_approved(reply: Any) -> bool:
    """Whether this resume value of a plain `interrupt()` could have let the node act."""
    if isinstance(reply, list):
        return any(map(may_have_approved, reply))
    if is_reply(reply):  # `ask` watches over its own replies
        return bool(reply["approved"]) and "delivered" not in reply and "question" not in reply
    if isinstance(reply, Mapping):
        # The middleware's approval is for a call that has not finished, so a restart does not repeat it.
        return "decisions" not in reply and reply.get("type") not in _NO_ACT_YET
    return bool(reply)


def _decision(answer: Answer) -> dict[str, str]:
    return {"type": "approve"} if answer else {"type": "reject", "message": answer.message}
