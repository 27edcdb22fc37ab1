from inbox.blockers.rules import instructions
from inbox.core.state import inbox_state


def team_instructions() -> str:
    return inbox_state().team_instructions


def instructions_for_agents() -> str:
    return instructions.with_additions(team_instructions())
