"""Changing the team's additions to the rules."""

from inbox.blockers.rules.instructions import read_additions
from inbox.core.errors import Conflict
from inbox.core.events import record_setting
from inbox.core.state import inbox_state, update_inbox_state
from inbox.core.tokens import sha256_hex
from inbox.core.transactions import advisory_lock, atomic_write
from inbox.core.vocabulary import Route
from inbox.models import Person


@atomic_write
def set_team_instructions(*, text: str, replaces: str, by: Person, via: Route) -> None:
    """`replaces` is the digest of the text that was edited, so that no admin overwrites another unawares."""
    text = read_additions(text)
    advisory_lock("team-instructions")
    stored = inbox_state().team_instructions
    if text == stored:
        return
    if replaces != sha256_hex(stored):
        raise Conflict(
            "Someone changed the rules while you were editing. Their text is shown below. "
            "Save again to replace it with yours.",
            field="rules",
        )
    update_inbox_state(team_instructions=text)
    record_setting(f"changed the team's rules to: {text or 'none'}", by=by, via=via)
