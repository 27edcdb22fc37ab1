from typing import Any

from inbox.management.base import CeleryCommand


class Command(CeleryCommand):
    help = "Run Celery's scheduler, which asks the workers to tick."

    def handle(self, **_: Any) -> None:
        self.run_celery("beat")
