"""Agent Inbox's `HumanInterrupt` and `HumanResponse`."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from blocker_client.adapters.approvals import Answer, NotApproved
from blocker_client.adapters.calls import Shown, as_text, show_arguments, show_if_long
from blocker_client.limits import MAX_ACTION


def requests_in(value: object) -> list[Mapping[str, Any]]:
    """The requests of an interrupt that holds one or a list of them, and none for any other value."""
    requests: list[Any] = list(value) if isinstance(value, list | tuple) else [value]
    return requests if all(map(_is_request, requests)) else []


def describe(request: Mapping[str, Any]) -> str:
    words = _headline(request)
    if arguments := request["action_request"].get("args"):
        words += f" with {as_text(arguments)}"
    return f"{words}: {request['description']}" if request.get("description") else words


def show(request: Mapping[str, Any]) -> Shown | None:
    arguments, description = request["action_request"].get("args"), request.get("description")
    shown = show_arguments(_headline(request), arguments, editable=bool(request["config"].get("allow_edit")))
    if not shown:
        return show_if_long(describe(request), _headline(request), describe(request))
    if not description:
        return shown
    if len(action := f"{shown.action}: {description}") <= MAX_ACTION:
        return Shown(action, shown.fields)
    return Shown(shown.action, {**shown.fields, "missing": str(description)})


def responses(value: object, answers: Sequence[Answer]) -> object:
    """What the interrupt returns: a list with one response for each request."""
    replies: list[dict[Any, Any]] = [*map(_response, requests_in(value), answers)]
    if isinstance(value, Mapping):
        # Graphs that send a lone request read it as `[0]["type"]`, as Agent Inbox needs, or as `["type"]`.
        return (dict if all(answers) else _Refusal)({**replies[0], 0: replies[0]})
    return replies if all(answers) else _Refusals(replies)


class _Refusal(dict[Any, Any]):
    """False, so that `if interrupt(request)` does not take it for a yes."""

    def __bool__(self) -> bool:
        return False


class _Refusals(list[Any]):
    def __bool__(self) -> bool:
        return False


def _response(request: Mapping[str, Any], answer: Answer) -> dict[str, Any]:
    """The answer as one of the responses that the request allows."""
    allows = request["config"].get
    if answer and answer.edited_body is not None:
        return {"type": "edit", "args": {**request["action_request"], "args": json.loads(answer.edited_body)}}
    if answer and (allows("allow_accept") or allows("allow_edit")):
        return {
            "type": "accept" if allows("allow_accept") else "edit",
            "args": dict(request["action_request"]),
        }
    if allows("allow_respond"):
        return {"type": "response", "args": (answer and answer.note) or answer.message}
    if allows("allow_ignore"):
        return {"type": "ignore", "args": None}
    raise NotApproved(answer)


def _is_request(value: Any) -> bool:
    return (
        isinstance(value, Mapping)
        and isinstance(value.get("config"), Mapping)
        and isinstance(value.get("action_request"), Mapping)
        and "action" in value["action_request"]
    )


def _headline(request: Mapping[str, Any]) -> str:
    action = request["action_request"]["action"]
    return f"Approve {action}" if _can_approve(request) else f"Reply, in a note, to {action}"


def _can_approve(request: Mapping[str, Any]) -> bool:
    allows = request["config"].get
    return bool(allows("allow_accept") or allows("allow_edit") or not allows("allow_respond"))
