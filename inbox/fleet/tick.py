"""Filing and closing rows for silent, stalled and deadlocked agents."""

from datetime import datetime

from inbox.config import current
from inbox.fleet.actions.downtime import excuse_downtime
from inbox.fleet.actions.outages import update_outages
from inbox.fleet.queries import diagnosis
from inbox.fleet.rules.outages import changes


def detect_stalls(now: datetime) -> None:
    """One step of the tick. It only reads, unless a row has to change."""
    heard = diagnosis.heard_until()
    if not current().redis_url:
        excuse_downtime(heard=heard, now=now)  # Embedded, the ticks show that the server is up.
    for project in diagnosis.projects_to_diagnose(heard):
        fleets = diagnosis.fleets([project]).values()
        outdated = any(changes(fleet.diagnosis, diagnosis.known_outages(fleet)) for fleet in fleets)
        if outdated or diagnosis.revoked_heartbeats(project).exists():
            update_outages(project=project)
