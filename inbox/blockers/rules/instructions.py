"""What every connected agent is told, and what a team adds to it. Pages and the API call these the rules."""

from inbox.core.errors import Invalid
from inbox.core.text import visible

# The first line must stand alone: it is all that Codex shows of an MCP server's instructions.
INSTRUCTIONS = """\
## Stop and report a refusal, or what needs a person

Before an unsure step, ask in order:

1. Would it change what the item delivers? Stop and file a blocker.
2. Would it cross a boundary set on purpose (hook, permission, branch rule)? Stop and report it as a \
`refusal`. Never look for a way round.
3. Is it costly to undo? Ask, or go on and record the decision and what you rejected.

Otherwise go on.

- File what only a person can do; do not retry or guess. Give attempts, what is missing, one-word options \
and your pick.
- Put drafts and diffs in `body`, pages in `links`, screenshots in `attachments`, values to type in \
`inputs` (keys: `secret`). Use any edit. Reply to messages.
- `urgent` wakes someone: only for harm that grows by the hour.
- Silence is never consent. Act only on a verdict, once, then close the row.
- Skip an item only after reporting it, and only to an independent one.
- Report a broken environment; do not repair it on the side.
- Each loop, first read your brief and re-verify open rows.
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
