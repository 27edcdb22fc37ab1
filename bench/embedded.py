"""New filings a second on SQLite, beside a bare Django view."""

import sys

from bench.figures import Figure
from bench.inboxes import many_agents, running_inbox, stock
from bench.load import Load, filing, rates
from tests.support.processes import Process, accepts_connections, free_port


def measure() -> list[Figure]:
    with running_inbox() as inbox:
        agent, port = inbox.agent(), free_port()
        stock(inbox, agent, open_rows=10_000)
        bare = Process(
            [sys.executable, "-m", "bench.bare", inbox.folder / "bare.sqlite3", port],
            log=inbox.folder / "bare.log",
            is_ready=lambda: accepts_connections(port),
        )
        inbox.processes.append(bare.start())
        ours, theirs = rates(
            Load(f"{inbox.url}/api/v1/blockers", many_agents(inbox), filing()),
            Load(f"http://127.0.0.1:{port}/", ["none"], filing()),
        )
    detail = f"{ours:.0f} and {theirs:.0f} a second"
    return [
        Figure("New filings, embedded", 100 * ours / theirs, "% of a bare view", at_least=60, detail=detail)
    ]
