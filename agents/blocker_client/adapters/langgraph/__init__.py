"""LangGraph interrupts as blockers.

Filing happens outside the graph, under the interrupt's id, so a replayed node files nothing twice.
"""

from blocker_client.adapters.versions import require

require("langgraph", "1.1.0")

from blocker_client.adapters.langgraph.asking import ask  # noqa: E402
from blocker_client.adapters.langgraph.running import (  # noqa: E402
    ainvoke,
    aresume,
    aresume_thread,
    invoke,
    resume,
    resume_thread,
)

__all__ = ["ainvoke", "aresume", "aresume_thread", "ask", "invoke", "resume", "resume_thread"]
