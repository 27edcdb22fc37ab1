"""What an agent is told about a row: what its filing lacks, and what to do meanwhile."""

import shlex
from collections.abc import Sequence
from typing import Literal

from inbox.blockers.rules.options import DEFAULT_OPTIONS, Option
from inbox.core.durations import counted
from inbox.core.names import listing
from inbox.core.vocabulary import DECISION_KINDS, WITH_ANSWER, Kind, Status

Guidance = Literal["wait", "reroute", "reply", "act", "none"]

_ATTEMPTS_EXPECTED: dict[str, int] = {
    Kind.AUTH: 2,
    Kind.INFRA: 2,
    Kind.DEPENDENCY: 2,
    Kind.ENVIRONMENT: 2,
    Kind.REFUSAL: 1,
}
_NAMED_KINDS = ", ".join(kind for kind in Kind if kind != Kind.OTHER)


def what_is_lacking(
    *, kind: str, attempts: int, states_its_need: bool, options: Sequence[Option], recommended: str
) -> dict[str, str]:
    """For each field that a filing lacks, a sentence. Any at all makes it thin.

    A body or an input says what is needed as well as `missing` does.
    """
    lacking = {}
    expected = _ATTEMPTS_EXPECTED.get(kind, 0)
    if attempts < expected and kind == Kind.REFUSAL:
        lacking["attempted"] = "Add the refused command and its output to `attempted`. Do not try it again."
    elif attempts < expected:
        lacking["attempted"] = (
            f"Add what you tried to `attempted`, each with its command and output: kind `{kind}` expects "
            f"{counted(expected, 'attempt')}, by permitted means only."
        )
    if not states_its_need:
        lacking["missing"] = "Say in `missing` what you lack: the access, fact or authority of a person."
    if not recommended and options != DEFAULT_OPTIONS:
        lacking["recommended"] = "Name your pick among the options in `recommended`."
    return lacking


def remarks(*, kind: str, attempts: int) -> list[str]:
    """Advice that does not make a filing thin."""
    if kind == Kind.OTHER:
        return [f"Set `kind` if one of these fits: {_NAMED_KINDS}."]
    if kind == Kind.REFUSAL and attempts > 1:
        return ["A refusal ends the attempt: report the first one and stop."]
    return []


def about_masking(parts: Sequence[str]) -> list[str]:
    if not parts:
        return []
    where = listing([f"`{part}`" for part in parts])
    return [
        f"Something in {where} looked like a credential and was masked, so the person cannot read it. "
        "Name the thing, and leave its value out." + " A masked body cannot be edited." * ("body" in parts)
    ]


def about_sibling(blocker_id: int) -> str:
    return (
        f"Your #{blocker_id} is still open, with the same action and options. If this only rewords it, close "
        f"this row and wait on #{blocker_id}. To change a question, file it under a `key`."
    )


def print_command(blocker_id: int, part: str, *, verdict: str) -> str:
    """The client prints a body, and exits 0, only for a word that it is told approves."""
    return f"`blocker wait {blocker_id} --print {part} --approve={shlex.quote(verdict)}`"


def guidance(*, status: str, kind: str, escalated: bool, awaits_reply: bool) -> Guidance:
    if status in WITH_ANSWER:
        return "act"
    if status == Status.CLOSED:
        return "none"
    if awaits_reply:
        return "reply"
    return "reroute" if escalated and kind not in DECISION_KINDS else "wait"
