"""Every agent and copy, as the Agents page lists them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from django.db.models import Case, Count, F, OuterRef, Q, Subquery, When, Window
from django.db.models.functions import Coalesce, RowNumber
from django.utils import timezone

from inbox.core.vocabulary import Kind, Status
from inbox.fleet.queries.diagnosis import Fleet, fleets
from inbox.fleet.rules.heartbeats import Stop, is_fresh
from inbox.fleet.rules.stalls import State
from inbox.models import Agent, Blocker, Filer, Heartbeat

_ROWS_SHOWN = 3
_ORDER = {state: place for place, state in enumerate((*State, None))}


@dataclass(frozen=True)
class Awaited:
    name: str
    is_known: bool
    is_gone: bool


@dataclass(frozen=True)
class StoppedJob:
    name: str
    stop: Stop
    row: Blocker | None  # whose answer stopped it


@dataclass
class Entry:
    """One copy of an agent. Without a heartbeat it has no state."""

    name: str
    project: str
    state: State | None = None
    heartbeat: Heartbeat | None = None
    open_rows: list[int] = field(default_factory=list)  # the first few, in triage order
    more_open_rows: int = 0
    has_beating_copies: bool = False
    row: int | None = None  # that of its outage, or the one that blocks it
    waits_on: list[Awaited] = field(default_factory=list)
    upstream: list[str] = field(default_factory=list)
    holds_up: list[str] = field(default_factory=list)
    stopped_jobs: list[StoppedJob] = field(default_factory=list)


@dataclass(frozen=True)
class Roster:
    entries: list[Entry]  # worst first
    fleets: dict[str, Fleet]

    def add_details(self, shown: Sequence[Entry]) -> None:
        """Walks the graph only for the entries of one page."""
        beats = [(entry, self.fleets[entry.project]) for entry in shown if entry.state]
        heartbeats = Heartbeat.objects.in_bulk([fleet.beats[entry.name].id for entry, fleet in beats])
        stopped_jobs = _stopped_jobs(heartbeats.values())
        for entry, fleet in beats:
            diagnosis, beat = fleet.diagnosis, fleet.beats[entry.name]
            entry.heartbeat = heartbeats.get(beat.id)
            entry.stopped_jobs = stopped_jobs.get(beat.id, [])
            for name in beat.member.waits_on:
                meant = diagnosis.meant_by(entry.name, name)
                is_gone = any(diagnosis.members[each].gone for each in meant)
                entry.waits_on.append(Awaited(name, bool(meant), is_gone))
            entry.upstream = diagnosis.upstream_of(entry.name)
            if fault := diagnosis.fault_of.get(entry.name):
                entry.row, entry.holds_up = fault.blocked_by or beat.outage_id, diagnosis.held_up_by(fault)


def roster() -> Roster:
    """Copies that beat or have open rows, and the agents that have no such copy. Not those that are gone."""
    by_project = fleets()
    entries = {
        name: Entry(name, project, _state_now(fleet, name))
        for project, fleet in by_project.items()
        for name, beat in fleet.beats.items()
        if not beat.member.gone
    }
    agents = Agent.objects.exclude(token_hash=None).only("name", "project").in_bulk()
    beating = {name.partition("/")[0] for name in entries}
    for (agent_id, instance), (first, count) in _open_rows().items():
        if agent := agents.get(agent_id):
            name = Filer(agent, instance).name
            entry = entries.setdefault(name, Entry(name, agent.project, has_beating_copies=name in beating))
            entry.open_rows, entry.more_open_rows = first, count - len(first)
    listed = {name.partition("/")[0] for name in entries}
    unlisted = [Entry(agent.name, agent.project) for agent in agents.values() if agent.name not in listed]
    everyone = [*entries.values(), *unlisted]
    everyone.sort(key=lambda entry: (_ORDER[entry.state], entry.name.casefold()))
    return Roster(everyone, by_project)


def _state_now(fleet: Fleet, name: str) -> State:
    beat, state = fleet.beats[name], fleet.diagnosis.state_of(name)
    if state not in (State.WORKING, State.WAITING) or is_fresh(
        age=timezone.now() - beat.at, every=beat.every
    ):
        return state
    return State.LATE if beat.every else State.UNWATCHED


def _stopped_jobs(heartbeats: Collection[Heartbeat]) -> dict[int, list[StoppedJob]]:
    """By heartbeat. The job names its row, so another agent's is not believed."""
    ids = {stop["row"] for beat in heartbeats for stop in beat.stops.values() if stop.get("row")}
    answered = Blocker.objects.filter(pk__in=ids).select_related("answered_by")
    rows = {(row.agent_id, row.pk): row for row in answered.only("agent_id", "answered_by")}
    return {
        beat.pk: [
            StoppedJob(name, stop, rows.get((beat.agent_id, stop.get("row"))))
            for name, stop in sorted(beat.stops.items())
        ]
        for beat in heartbeats
    }


def _open_rows() -> dict[tuple[int, str], tuple[list[int], int]]:
    """For each copy: the ids of its first few, and how many it has.

    A job's rows are filed as its agent's, and shown as the job's.
    """
    about = Q(blocked_by=OuterRef("pk")) | Q(outage=OuterRef("pk"))
    jobs = Heartbeat.objects.filter(about, agent=OuterRef("agent")).order_by("instance").values("instance")
    of_job = When(instance="", kind=Kind.STUCK, then=Coalesce(Subquery(jobs[:1]), "instance"))
    copy = [F("agent_id"), F("copy")]
    rows = Blocker.objects.filter(status=Status.OPEN).annotate(
        copy=Case(of_job, default="instance"),
        position=Window(RowNumber(), partition_by=copy, order_by=["place", "pk"]),
        count=Window(Count("pk"), partition_by=copy),
    )
    first, counts = defaultdict(list), {}
    leading = rows.filter(position__lte=_ROWS_SHOWN).order_by("position")
    for pk, agent_id, instance, count in leading.values_list("pk", "agent_id", "copy", "count"):
        first[agent_id, instance].append(pk)
        counts[agent_id, instance] = count
    return {key: (ids, counts[key]) for key, ids in first.items()}
