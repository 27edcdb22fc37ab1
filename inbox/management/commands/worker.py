from typing import Any

from inbox.engine.delivery import SENDING_THREADS
from inbox.management.base import CeleryCommand


class Command(CeleryCommand):
    help = "Run a Celery worker, which escalates, pages and delivers."

    def handle(self, **_: Any) -> None:
        # Threads, since a task mostly waits on the network. Workers share nothing, so they need no gossip.
        pool = ("--pool=threads", f"--concurrency={SENDING_THREADS}", "--prefetch-multiplier=1")
        self.run_celery("worker", *pool, "--without-gossip", "--without-mingle", "--without-heartbeat")
