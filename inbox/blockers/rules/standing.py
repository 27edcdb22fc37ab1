"""What a standing answer can cover, and for how long."""

from datetime import timedelta
from enum import StrEnum

from inbox.blockers.rules.options import Option, is_no
from inbox.core.durations import read_duration
from inbox.core.vocabulary import Kind

LONGEST = timedelta(days=90)
USUAL_SPANS = (("1d", "a day"), ("7d", "a week"), ("30d", "a month"))


class Ending(StrEnum):
    """Why a standing answer stopped before its date."""

    REVOKED = "revoked"
    UNDONE = "undone"
    REPLACED = "replaced"
    CONTRADICTED = "contradicted"
    GIVER_LEFT = "giver_left"
    RULE = "rule"
    AGENT_REVOKED = "agent_revoked"


WHY_ENDED = {
    Ending.REVOKED: "it was revoked",
    Ending.UNDONE: "the answer that gave it was undone",
    Ending.REPLACED: "a newer one replaced it",
    Ending.CONTRADICTED: "the same question was answered otherwise",
    Ending.GIVER_LEFT: "its giver may no longer answer",
    Ending.RULE: "an admin's rule asks for other or more approvers",
    Ending.AGENT_REVOKED: "the agent's token was revoked",
}


def read_span(text: str) -> timedelta:
    if (span := read_duration(text)) > LONGEST:
        raise ValueError(f"must be at most {LONGEST.days}d")
    return span


def never_covered(*, kind: str, urgent: bool, has_inputs: bool, has_attachments: bool) -> str:
    """What sort of row this is, if it is one that a person must always see. Otherwise empty."""
    sorts = (
        (urgent, "an urgent row"),
        (kind == Kind.REFUSAL, "a refusal"),
        (has_inputs, "a row with inputs"),
        (has_attachments, "a row with attachments"),
    )
    return next((sort for applies, sort in sorts if applies), "")


def can_stand(option: Option) -> bool:
    """A word that `fixes` reports work. Given in advance it is untrue, and the agent would retry for ever."""
    return is_no(option) or not option["fixes"]
