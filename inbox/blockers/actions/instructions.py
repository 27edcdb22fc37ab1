"""Changing the team's additions to the rules."""

from django.utils import timezone

from inbox.blockers.rules.team_rules import read_additions
from inbox.core.errors import Conflict
from inbox.core.events import record
from inbox.core.marks import marked_text
from inbox.core.set_marks import set_mark
from inbox.core.tokens import digest
from inbox.core.transactions import hold, write
from inbox.core.vocabulary import Route
from inbox.models import Event, Mark, Person


@write
def set_team_rules(*, text: str, replaces: str, by: Person, via: Route) -> None:
    """`replaces` is the digest of the text that was edited, so that no admin overwrites another unawares."""
    text = read_additions(text)
    hold(Mark.TEAM_RULES)
    stored = marked_text(Mark.TEAM_RULES)
    if text == stored:
        return
    if replaces != digest(stored):
        raise Conflict(
            "Someone changed the rules while you were editing. Their text is shown below. "
            "Save again to replace it with yours.",
            field="rules",
        )
    set_mark(Mark.TEAM_RULES, at=timezone.now(), text=text)
    record(None, Event.SETTINGS, by=by, via=via, detail=f"changed the team's rules to: {text or 'none'}")
