"""What a team adds to the rules."""

from inbox.blockers.rules import instructions
from inbox.core.errors import Invalid
from inbox.core.text import visible

# Coding agents cut their instructions at 2 KB, and the additions come last.
WHOLE_TEXT_BYTES = 2048
ROOM_BYTES = min(1000, WHOLE_TEXT_BYTES - len(instructions.with_additions(" ").encode()))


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
