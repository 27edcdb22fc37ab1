"""The tools' arguments: the API's bodies, with `id` where the API has it in the path."""

from contextlib import suppress
from functools import cache
from typing import Annotated, Any

from pydantic import Field

from inbox.blockers.rules.bodies import MAX_WAIT_SECONDS, CheckBody, CloseBody, MessageBody
from inbox.core.errors import Refused
from inbox.core.inputs import Body, Input, RowId, read
from inbox.core.json_body import read_json

BlockerId = Annotated[RowId, Field(description="The blocker's number, from report_blocker or your brief.")]

# For the fields whose names are enough in a reference, but not for a model.
_DESCRIPTIONS = {
    "passed": "True only if the obstacle is gone.",
    "output": "What it printed.",
    "command": "What you ran or did.",
    "meaning": "What you will do on this answer.",
    "note": "What you did with the answer, or why you withdraw the question.",
    "text": "Your reply, in at most 4,000 characters.",
    "chose": "What you decided.",
    "why": "Your reason, in a sentence or two.",
    "item": "The piece of work that it belongs to, such as a ticket number.",
    "costly_to_undo": "Reversing it later would be expensive, so a person should look soon.",
}
_NOISE = ("title", "additionalProperties", "$defs")


class NoArguments(Input):
    pass


class WaitArguments(Input):
    id: BlockerId
    wait: float = Field(
        0,
        ge=0,
        description=f"Seconds to wait for an answer, at most {MAX_WAIT_SECONDS}. Keep it under your own time "
        "limit for a tool call.",
    )


class CheckArguments(CheckBody):
    id: BlockerId


class MessageArguments(MessageBody):
    id: BlockerId


class CloseArguments(CloseBody):
    id: BlockerId


def read_arguments(model: type[Body], arguments: bytes) -> Body:
    """Models often quote a number, a flag or a whole list, and give a list of one as its entry."""
    given = read_json(arguments)
    if isinstance(given, dict):
        for name, kind in _types_of(model).items():
            if isinstance(text := given.get(name), str):
                given[name] = _unquoted(text, kind)
    return read(model, given)


@cache
def _types_of(model: type[Input]) -> dict[str, str]:
    """The JSON type of each field that does not take text."""
    types = {}
    for name, schema in schema_of(model)["properties"].items():
        kinds = [choice["type"] for choice in schema.get("anyOf", [schema])]
        if "string" not in kinds:
            types[name] = kinds[0]
    return types


def _unquoted(text: str, kind: str) -> Any:
    """What cannot be read stays text, for the model to be told which field is wrong."""
    text = text.strip()
    with suppress(Refused, UnicodeError):
        value = read_json((text if kind == "array" else text.removeprefix("#").lower()).encode())
        if isinstance(value, list) == (kind == "array"):
            return value
    return [text] * bool(text) if kind == "array" else text


def schema_of(model: type[Input]) -> dict[str, Any]:
    """Without `$ref`, which some clients cannot follow, and without words that only cost the model tokens."""
    whole = model.model_json_schema()

    def plain(schema: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in schema:
            return plain(whole["$defs"][schema["$ref"].rpartition("/")[2]])
        kept = {word: value for word, value in schema.items() if word not in _NOISE}
        if kept.get("default") in (None, ""):
            kept.pop("default", None)
        if kept.get("type") == "integer":
            kept.pop("maximum", None)  # More digits than JavaScript can hold.
        if "items" in kept:
            kept["items"] = plain(kept["items"])
        if "anyOf" in kept:
            kept["anyOf"] = [plain(choice) for choice in kept["anyOf"]]
        if "properties" in kept:
            kept.pop("description", None)
            kept["properties"] = {
                name: {"description": _DESCRIPTIONS.get(name, "")} | plain(inner)
                for name, inner in kept["properties"].items()
            }
        return kept

    return plain(whole)
