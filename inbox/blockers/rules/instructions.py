"""What every connected agent is told, and what a team adds to it. Pages and the API call these the rules."""

from inbox.core.errors import Invalid
from inbox.core.text import visible

INSTRUCTIONS = """\
## Stop, ask or proceed

Before a step that you are unsure of, ask in this order:

1. Would it change what the item delivers? Stop and file a blocker.
2. Would it cross a boundary that someone set on purpose (a hook, a permission, a branch rule)? Stop and \
report it as a `refusal`. Never look for a way round.
3. Is it costly to undo? Stop and ask, or go on and record the decision with the alternative you rejected.

Otherwise go on.

- File what only a person can do. Do not retry or guess. Say what you attempted, what is missing, and the \
one-word options with your pick.
- Impact orders the queue. `urgent` wakes someone: use it only when harm grows by the hour.
- Silence is never consent. Act only on a verdict, use an approval once, then close the row.
- Skip an item only after reporting it, and only to one that does not depend on it.
- Do not repair a broken environment as a side job. Report it.
- At the top of each loop, read your brief and re-verify your open rows.
"""


def with_additions(team_rules: str) -> str:
    return f"{INSTRUCTIONS}\n### This team's rules\n\n{team_rules}\n" if team_rules else INSTRUCTIONS


# Coding agents cut their instructions at 2 KB, and the additions come last.
WHOLE_TEXT_BYTES = 2048
ROOM_BYTES = min(1000, WHOLE_TEXT_BYTES - len(with_additions(" ").encode()))


def read_additions(typed: str) -> str:
    text = visible(typed).strip()
    size = len(text.encode())
    if size > ROOM_BYTES:
        raise Invalid(
            f"The additions hold at most {ROOM_BYTES:,} bytes, and these have {size:,}. Coding agents cut "
            "the rules at 2 KB, so the end would never be read.",
            field="rules",
        )
    return text
