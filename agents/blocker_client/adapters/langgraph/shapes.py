"""Each shape of pause: the calls that it asks about, and the value that resumes it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from langchain_core.tools import BaseTool
from langgraph.types import Command, Interrupt

from blocker_client.adapters.approvals import Answer, UnsafePause
from blocker_client.adapters.calls import Call, as_text, show_if_long
from blocker_client.adapters.langgraph import agent_inbox, middleware
from blocker_client.adapters.langgraph.asking import ASKED, REFUSED, is_reply, reply_to
from blocker_client.filing import Fields

_GO_ON = "Let the paused graph go on"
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


def read_interrupt(
    pause: Interrupt, fields: Fields, resume_with: Callable[[Answer], Any], tools: Mapping[str, BaseTool]
) -> Pause:
    """`tools` are those of the graph that paused, as far as they are known."""
    value = pause.value
    shape = value.get("type") if isinstance(value, Mapping) else None
    if shape == REFUSED:
        raise UnsafePause(value["reason"])
    if shape == ASKED:
        # Older versions of LangGraph give all of a task's interrupts one id.
        call_id = f"{pause.id}:{value['place']}" if value.get("place") else pause.id
        action, own = value["action"], value["fields"]
        fields = {**fields, **own}
        shown = None if fields.get("body") else show_if_long(action, action, action)
        call = Call(call_id, action, fields, shown=shown, gets_the_answer=True)
        return Pause(pause.id, [call], lambda answers: reply_to(value, answers[0]))
    if shape == "tool_approval":
        review = middleware.lone_review(pause)
        call = review.call(pause.id, fields, tools.get(review.name))
        return Pause(pause.id, [call], lambda answers: review.decision(answers[0]))
    if isinstance(value, Mapping) and "action_requests" in value and "review_configs" in value:
        reviews = middleware.batched_reviews(value)
        # These requests carry no call id, so each is known by its place.
        calls = [each.call(f"{pause.id}:{n}", fields, tools.get(each.name)) for n, each in enumerate(reviews)]
        decide = middleware.Review.decision
        return Pause(pause.id, calls, lambda answers: {"decisions": [*map(decide, reviews, answers)]})
    # A caller with its own `resume_with` makes the responses itself.
    if resume_with is is_approved and (requests := agent_inbox.requests_in(value)):
        first, *others = (
            Call(f"{pause.id}:{place}", agent_inbox.describe(each), fields, shown=agent_inbox.show(each))
            for place, each in enumerate(requests)
        )
        calls = [replace(first, id=pause.id, former_action=as_text(value)), *others]
        return Pause(pause.id, calls, lambda answers: agent_inbox.responses(value, answers))
    action = as_text(value).strip() or _GO_ON
    shown = show_if_long(action, action if isinstance(value, str) else _GO_ON, value)
    call = Call(pause.id, action, fields, shown=shown, gets_the_answer=resume_with not in (is_approved, bool))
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
        return (
            reply.keys().isdisjoint(("decisions", "edited_action")) and reply.get("type") not in _NO_ACT_YET
        )
    return bool(reply)
