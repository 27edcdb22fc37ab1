"""A coding agent's own permission prompts, answered from the inbox."""
