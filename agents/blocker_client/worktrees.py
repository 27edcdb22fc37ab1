"""In a linked git worktree, a coding agent's instance defaults to that worktree."""

SWITCH = "BLOCKER_WORKTREES"
