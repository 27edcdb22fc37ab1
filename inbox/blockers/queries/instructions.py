from inbox.blockers.rules import instructions
from inbox.core.marks import marked_text
from inbox.models import Mark


def instructions_for_agents() -> str:
    return instructions.with_additions(marked_text(Mark.TEAM_RULES))
