"""The rules that every connected agent receives. They stay short: coding agents cut them at 2 KB."""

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
