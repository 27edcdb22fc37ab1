"""What a step came to, in a person's words."""

import json
from dataclasses import asdict, dataclass, field

from inbox.core.errors import Refused
from inbox.models import Blocker
from inbox.triage.queries.timeline import last_change
from inbox.triage.typed import VALUE_PREFIX, Typed

_PROBLEMS_SHOWN = 5
_FIELD_NAMES = {
    "assignee": "The hand-over",
    "note": "The note",
    "text": "The question",
    "verdict": "The verdict",
    "body": "Your version",
}


@dataclass
class Outcome:
    done: list[int] = field(default_factory=list)
    said: str = ""
    is_news: bool = False  # it says what the row itself does not show
    problems: list[str] = field(default_factory=list)
    refusal: Refused | None = None  # the last one
    returned: dict[int, Typed] = field(default_factory=dict)  # by an undo, to go back to their boxes

    def refuse(self, refusal: Refused, blocker_id: int) -> None:
        self.refusal = refusal
        if (problem := _explained(refusal, blocker_id)) not in self.problems:
            self.problems.append(problem)

    @property
    def status(self) -> int:
        return self.refusal.status if self.refusal else 200

    @property
    def is_secret(self) -> bool:
        """The note drew the warning."""
        refusal = self.refusal
        return refusal is not None and refusal.code == "looks_secret" and refusal.field == "note"

    @property
    def field_at_fault(self) -> str:
        """The name of the value or the edit, beside which the problem is shown."""
        name = self.refusal.field if self.refusal else ""
        return name if name == "body" or name.startswith(VALUE_PREFIX) else ""

    @property
    def notes_as_json(self) -> str:
        return json.dumps({pk: typed.note for pk, typed in self.returned.items() if typed.note})

    @property
    def returned_as_json(self) -> str:
        return json.dumps({pk: asdict(typed) for pk, typed in self.returned.items()})

    @property
    def problem(self) -> str:
        more = len(self.problems) - _PROBLEMS_SHOWN
        return " ".join(self.problems[:_PROBLEMS_SHOWN] + ([f"And {more} more."] if more > 0 else []))


def _explained(refusal: Refused, blocker_id: int) -> str:
    if refusal.code == "stale_revision":
        return (
            f"#{blocker_id} has changed since you read it, so your answer was not sent. "
            f"{last_change(blocker_id)} Read it, then answer again."
        )
    names = _FIELD_NAMES
    if refusal.field.startswith(VALUE_PREFIX):
        inputs = Blocker.objects.get(pk=blocker_id).inputs
        names = {VALUE_PREFIX + each["name"]: each["label"] for each in inputs}
    name = names.get(refusal.field, refusal.field)
    if refusal.code == "ambiguous_number":
        return f"{name} can be read in two ways. Which do you mean?"
    return refusal.detail.replace(f"`{refusal.field}`", name)
