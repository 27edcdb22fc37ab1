"""LangChain's `HumanInTheLoopMiddleware`, in both of its modes."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from langgraph.types import Interrupt

from blocker_client.adapters.approvals import Answer
from blocker_client.adapters.calls import Call, tool_call
from blocker_client.filing import Fields


@dataclass(frozen=True)
class Review:
    """One tool call, and the decisions that the middleware allows on it."""

    name: str
    arguments: dict[str, Any]
    allowed: Collection[str]

    def call(self, call_id: str, fields: Fields, tool: object = None) -> Call:
        call = tool_call(call_id, self.name, self.arguments, fields, editable="edit" in self.allowed)
        # In `per_call` mode an edit that fails this check ends the run, and the calls beside it.
        check = getattr(getattr(tool, "tool_call_schema", None), "model_validate", None)
        return replace(call, check_arguments=check)

    def decision(self, answer: Answer) -> dict[str, Any]:
        if not answer:
            return {"type": "reject", "message": answer.message}
        if answer.edited_body is None and ("approve" in self.allowed or "edit" not in self.allowed):
            return {"type": "approve"}
        arguments = self.arguments if answer.edited_body is None else json.loads(answer.edited_body)
        return {"type": "edit", "edited_action": {"name": self.name, "args": arguments}}


def batched_reviews(value: Mapping[str, Any]) -> list[Review]:
    allowed = {each["action_name"]: each["allowed_decisions"] for each in value["review_configs"]}
    return [
        Review(each["name"], each["args"], allowed.get(each["name"], ())) for each in value["action_requests"]
    ]


def lone_review(pause: Interrupt) -> Review:
    """Only the schema of its response names the decisions: as a union's tags, or as the one constant."""
    schema = getattr(pause, "response_schema", None)
    schema = schema if isinstance(schema, Mapping) else {}
    tags = schema.get("discriminator", {}).get("mapping")
    allowed = tags or [schema.get("properties", {}).get("type", {}).get("const")]
    return Review(pause.value["name"], pause.value["args"], allowed)
