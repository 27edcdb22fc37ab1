from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils import timezone

from inbox.blockers.queries import standing
from inbox.core import ids
from inbox.core.durations import counted
from inbox.core.vocabulary import Status
from inbox.management.base import InboxCommand
from inbox.models import Blocker
from inbox.operations.backups import RESTORED_ENV_FILE, restore


class Command(InboxCommand):
    help = "Bring a backup back, into SQLite or PostgreSQL."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file")
        parser.add_argument("--overwrite", action="store_true", help="Replace what this inbox holds.")

    def handle(self, *, file: str, overwrite: bool, **_: Any) -> None:
        self.use_database()
        written = restore(Path(file).expanduser(), overwrite=overwrite)
        self.say(f"Restored {counted(Blocker.objects.count(), 'blocker')} and all else. Restart the inbox.")
        answered = Blocker.objects.filter(status=Status.ANSWERED).order_by("pk").values_list("pk", flat=True)
        if answered:
            self.say(
                f"Agents are offered the answers to {ids.listed(list(answered), at_most=50)} again. "
                "Check that none was acted on after the backup."
            )
        if in_force := standing.unended(timezone.now()).count():
            self.say(
                f"It brought back {counted(in_force, 'standing answer')}. "
                "Look at /standing for any that was revoked after the backup."
            )
        for path in written:
            if path.name == RESTORED_ENV_FILE:
                self.say(f"The old settings are in {path}. Move those that still hold into .env.")
