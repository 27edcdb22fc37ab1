"""LangChain's `HumanInTheLoopMiddleware`, in both of its modes."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from langchain_core.tools import BaseTool
from langgraph.types import Interrupt
from pydantic import BaseModel

from blocker_client.adapters.approvals import Answer, NotApproved
from blocker_client.adapters.calls import Call, tool_call
from blocker_client.filing import Fields


@dataclass(frozen=True)
class Review:
    """One tool call, and the decisions that the middleware allows on it."""

    name: str
    arguments: dict[str, Any]
    allowed: Collection[str]

    def call(self, call_id: str, fields: Fields, tool: BaseTool | None) -> Call:
        call = tool_call(call_id, self.name, self.arguments, fields, editable="edit" in self.allowed)
        return replace(call, check_arguments=partial(self._check, tool)) if tool else call

    def decision(self, answer: Answer) -> dict[str, Any]:
        if not answer:
            refusal = next((each for each in ("reject", "respond") if each in self.allowed), None)
            if refusal is None:
                raise NotApproved(answer)
            return {"type": refusal, "message": answer.message}
        if answer.edited_body is None and ("approve" in self.allowed or "edit" not in self.allowed):
            return {"type": "approve"}
        arguments = self.arguments if answer.edited_body is None else json.loads(answer.edited_body)
        return {"type": "edit", "edited_action": {"name": self.name, "args": arguments}}

    def _check(self, tool: BaseTool, edited: dict[str, Any]) -> None:
        """In `per_call` mode an edit that does not fit the schema ends the run, and the calls beside it."""
        schema = tool.tool_call_schema
        if isinstance(schema, type) and issubclass(schema, BaseModel):
            taken = schema.model_validate(edited).model_dump(by_alias=True)
        else:
            taken = dict.fromkeys(tool.args)
        if ignored := set(_left_out(edited, taken)) - self.arguments.keys():
            raise ValueError(f"{self.name} would ignore {', '.join(sorted(ignored))}")


def _left_out(written: object, taken: object) -> Iterator[str]:
    if isinstance(written, dict) and isinstance(taken, dict):
        for name, each in written.items():
            yield from _left_out(each, taken[name]) if name in taken else [name]
    elif isinstance(written, list) and isinstance(taken, list):
        for pair in zip(written, taken, strict=False):
            yield from _left_out(*pair)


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
    only = schema.get("properties", {}).get("type", {}).get("const")
    allowed = tags or ([only] if only else ["approve", "reject"])
    return Review(pause.value["name"], pause.value["args"], allowed)
