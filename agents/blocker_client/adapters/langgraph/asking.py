"""`ask`, which runs inside the graph.

LangGraph restarts a node for each answer and hands out the answers by position. So the reply that resumes an
`ask` names its question, and an approval is marked as used when the node first reads it. The mark is set on
the reply itself, which LangGraph saves with the task.
"""

from __future__ import annotations

import uuid
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any, Unpack

from langgraph.config import get_config
from langgraph.errors import GraphInterrupt
from langgraph.types import Interrupt, interrupt

from blocker_client import filing
from blocker_client.adapters.approvals import USED, Answer, Replayed, UnsafePause
from blocker_client.adapters.calls import as_text
from blocker_client.adapters.langgraph.tool_nodes import SHARED_NODE, find_tool_node, tool_calls
from blocker_client.filing import Fields
from blocker_client.state import digest

ASKED, REFUSED = "blocker_inbox", "blocker_inbox_refusal"
PAUSED_AGAIN = (
    "A node has had an approval and pauses again. LangGraph restarts the node for the next answer, so what "
    "was approved would run twice. Give each question and its act a node, a `Send` or a `@task` of its own. "
    "If all that the node does before its last pause is safe to repeat, pass `repeatable=True` to {where}."
)
PAUSED_AFTER_ASK = PAUSED_AGAIN.format(where="the earlier `ask`")
_CHANGED = (
    "The node asks {action!r}, but the answer that it was resumed with was given to another question. "
    "A node must ask the same questions in the same order each time that it is restarted: work out times, "
    "ids and look-ups in an earlier node or a `@task`, and give each parallel call a `Send` of its own."
)
_SECRET_LOST = (
    "A person answered with a secret, but the process that held it has ended, and a checkpoint keeps none. "
    "Nothing was approved. Ask again."
)
_IN_EVERY_REPLY = ("approved", "verdict", "note", "blocker_id", "message")
# LangGraph writes a reply into the checkpoint, so its secrets wait here, under an id that the reply names.
_secrets: dict[str, Mapping[str, str]] = {}
_NO_PART_OF_THE_QUESTION = ("attempted", "depends_on", "exact", "filed_at", "impact", "key", "urgent")


def ask(action: str, *, repeatable: bool = False, **fields: Unpack[Fields]) -> Answer:
    """In a node or a tool: pause the graph until a person has answered.

    A node that has read an approval may not pause again, because its restart would repeat the act.
    `repeatable` allows that, for a node that does nothing in between, or nothing that is unsafe to repeat.
    """
    config = get_config()
    _refuse_shared_node(config)
    replies: list[Any] = config["configurable"]["__pregel_scratchpad"].resume
    value = {"type": ASKED, "version": 1, "action": action, "fields": filing.as_json(fields)}
    try:
        reply = interrupt(
            {**value, "task": config["configurable"]["__pregel_task_id"], "place": len(replies)}
        )
    except GraphInterrupt:
        if any(map(was_used, replies)):
            raise UnsafePause(PAUSED_AFTER_ASK) from None
        raise
    # A reply that version 0.1 stored, or that was made by hand, names no question.
    if not is_reply(reply) or reply.get("question", _question(value)) != _question(value):
        raise UnsafePause(_CHANGED.format(action=action))
    reply["delivered"] = True
    answer = _answer_in(reply)
    if repeatable or not (answer or was_used(reply)):
        reply.pop("used", None)  # a thread that was refused goes on once its code says `repeatable`
        return answer
    later = replies[[id(each) for each in replies].index(id(reply)) + 1 :]
    if was_used(reply) and later:
        raise UnsafePause(PAUSED_AFTER_ASK)
    # A killed process saves no mark, but the inbox knows that a later answer was handed out before.
    if was_used(reply) or any(is_reply(each) and each.get("replayed") for each in later):
        return _withheld(answer, USED)
    return _Unread.of(answer, lambda: _use(reply, later))


def reply_to(value: Mapping[str, Any], answer: Answer) -> dict[str, Any]:
    """What resumes the `ask` that paused with this value."""
    reply = {**asdict(answer), "question": _question(value), "replayed": isinstance(answer, Replayed)}
    if answer.secrets:
        reply["secrets_id"] = uuid.uuid4().hex
        _secrets[reply["secrets_id"]] = answer.secrets
    return reply


def _answer_in(reply: Mapping[str, Any]) -> Answer:
    secrets = _secrets.get(reply.get("secrets_id", ""), {})
    answer = Answer(
        **{name: reply[name] for name in _IN_EVERY_REPLY},
        values=dict(reply.get("values", {})),
        edited_body=reply.get("edited_body"),
    ).with_secrets(secrets)
    return _withheld(answer, _SECRET_LOST) if "secrets_id" in reply and not secrets else answer


def _withheld(answer: Answer, why: str) -> Answer:
    return Answer(False, None, answer.note, answer.blocker_id, why)


def is_ask(pause: Interrupt) -> bool:
    return isinstance(pause.value, Mapping) and pause.value.get("type") == ASKED


def is_reply(value: object) -> bool:
    return isinstance(value, dict) and all(name in value for name in _IN_EVERY_REPLY)


def was_used(reply: Any) -> bool:
    return is_reply(reply) and "used" in reply


def _question(value: Mapping[str, Any]) -> str:
    fields = {name: each for name, each in value["fields"].items() if name not in _NO_PART_OF_THE_QUESTION}
    return digest(value["action"], as_text(fields))


def _use(reply: dict[str, Any], later: list[Any]) -> None:
    # Version 0.1 set no marks. If the node reads this before its last answer, it read it last time too.
    if "question" not in reply and later and not (is_reply(later[-1]) and "delivered" in later[-1]):
        raise UnsafePause(PAUSED_AFTER_ASK)
    reply["used"] = True


class _Unread(Answer):
    """An approval that reports its first use and then becomes a plain `Answer`.

    No act can depend on an approval that was never read, so a node may ask several questions and then act.
    """

    @classmethod
    def of(cls, answer: Answer, on_read: Callable[[], None]) -> Answer:
        unread = cls(**asdict(answer)).with_secrets(answer.secrets)
        object.__setattr__(unread, "_on_read", on_read)
        return unread

    def __getattribute__(self, name: str) -> Any:
        attributes = object.__getattribute__(self, "__dict__")
        if on_read := attributes.get("_on_read"):
            on_read()
            attributes.pop("_on_read", None)
            object.__setattr__(self, "__class__", Answer)
        return object.__getattribute__(self, name)


def _refuse_shared_node(config: Mapping[str, Any]) -> None:
    task = config["configurable"]["__pregel_call"].args[0]()  # LangGraph has no public way to the task
    tool_node = find_tool_node(task.proc)
    calls = tool_calls(tool_node, task.input)
    # A `ToolNode` that is called from a function shows only in the metadata.
    running = config.get("metadata", {}).get("lc_tool_call_id")
    if len(calls) > 1 and (tool_node or (running and any(call["id"] == running for call in calls))):
        # A pause, which `resume` turns into the error: a `ToolNode` may hand an exception to the model.
        refusal = {"type": REFUSED, "reason": SHARED_NODE.format(node=task.name, count=len(calls))}
        raise GraphInterrupt([Interrupt.from_ns(refusal, config["configurable"]["checkpoint_ns"])])
