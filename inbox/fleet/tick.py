"""Filing and closing rows for silent, stalled and deadlocked agents."""

from datetime import datetime

from inbox.config import current
from inbox.fleet.actions.downtime import excuse_downtime
from inbox.fleet.actions.outages import update_outages
from inbox.fleet.queries.diagnosis import (
    fleets,
    heard_until,
    known_outages,
    projects_to_diagnose,
    revoked_heartbeats,
)
from inbox.fleet.rules.outages import changes


def detect_stalls(now: datetime) -> None:
    """One step of the tick. It only reads, unless a row has to change."""
    heard = heard_until()
    if not current().redis_url:
        excuse_downtime(heard=heard, now=now)  # Embedded, the ticks show that the server is up.
    for project in projects_to_diagnose(heard):
        outdated = any(changes(fleet.diagnosis, known_outages(fleet)) for fleet in fleets([project]).values())
        if outdated or revoked_heartbeats(project).exists():
            update_outages(project=project)
