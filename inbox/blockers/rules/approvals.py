"""Who may answer a row, and how many of them a word needs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TypedDict

from inbox.blockers.rules.inputs import Value
from inbox.blockers.rules.options import Option, is_no
from inbox.core.names import listing

MAX_APPROVALS = 5
MAX_APPROVERS = 50


class Proposal(TypedDict):
    """What the approvals so far were given to."""

    word: str
    values: dict[str, Value | None]  # None for a secret
    edit: str  # the key of a BodyText, or empty
    terms: str  # a keyed hash of all that, secrets included
    needed: int


@dataclass(frozen=True)
class Policy:
    approvers: frozenset[str] | None = None  # None: anyone who may answer
    approvals: int = 1  # for every word but a no

    def tightened(self, approvers: Collection[str], approvals: int = 1) -> "Policy":
        """Nothing loosens a policy, so the order of the rules and the filing does not count."""
        named = frozenset(approvers) if approvers else self.approvers
        both = named if named is None or self.approvers is None else named & self.approvers
        return Policy(both, max(self.approvals, approvals))

    def allows(self, name: str) -> bool:
        return self.approvers is None or name in self.approvers

    def needed(self, option: Option) -> int:
        return 1 if is_no(option) else max(self.approvals, option.get("approvals", 1))

    def most_needed(self, options: Sequence[Option]) -> int:
        return max(map(self.needed, options))


def shortfall(needed: int, able: Sequence[str]) -> str:
    """Why a row cannot be approved, as the rest of a sentence. Empty if it can."""
    if len(able) >= needed:
        return ""
    if not able:
        return "nobody may answer it"
    return f"it needs {needed} approvals, and only {listing(able)} may give one"
