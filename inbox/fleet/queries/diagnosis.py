"""Reading heartbeats into a diagnosis. Names are resolved within one project, and never across two."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from inbox.config import current
from inbox.core.state import last_run
from inbox.core.vocabulary import Status
from inbox.fleet.rules.heartbeats import BEATS_TO_STALL
from inbox.fleet.rules.outages import KnownOutage
from inbox.fleet.rules.stalls import Diagnosis, Member, State, normal_name
from inbox.models import Agent, Filer, Heartbeat, LastRun, Outage

_LEVELS_ONE_BY_ONE = 5
_NAMES_A_LEVEL = 200
_NEWLY_REVOKED = Q(agent__token_hash=None, gone=False)

_Copies = tuple[int, str | None]  # an agent's id, and one instance or all


@dataclass(frozen=True, slots=True)
class Beat:
    """A heartbeat as it is read in bulk."""

    id: int
    project: str
    member: Member
    outage_id: int | None
    at: datetime
    every: timedelta | None


@dataclass(frozen=True)
class Fleet:
    """One project's agents."""

    beats: dict[str, Beat]
    diagnosis: Diagnosis


def heard_until() -> datetime | None:
    """The last time that the inbox is known to have been taking beats. Silence is judged as of then.

    So the inbox's downtime does not count as silence, and a beat delayed by a pause has a tick to arrive.
    """
    at = last_run(LastRun.Job.LISTENING if current().redis_url else LastRun.Job.TICK)
    return at and min(at, timezone.now())


def fleets(projects: Iterable[str] | None = None) -> dict[str, Fleet]:
    """By project."""
    chosen = Q() if projects is None else Q(agent__project__in=list(projects))
    by_project: dict[str, dict[str, Beat]] = defaultdict(dict)
    for beat in _read(chosen, heard_until()):
        by_project[beat.project][beat.member.name] = beat
    return {
        project: Fleet(beats, Diagnosis(beat.member for beat in beats.values()))
        for project, beats in by_project.items()
    }


def diagnosis_for(filer: Filer) -> Diagnosis:
    """Reads only the copies upstream of this one, unless they are many or the chain is long."""
    heard = heard_until()
    names = Agent.objects.filter(project=filer.agent.project).values_list("name", "pk")
    agent_ids = {normal_name(name): pk for name, pk in names}
    members: dict[str, Member] = {}
    asked: set[_Copies] = set()
    wanted: set[_Copies] = {(filer.agent.pk, filer.instance)}
    for _ in range(_LEVELS_ONE_BY_ONE):
        chosen = (Q(agent=pk) if name is None else Q(agent=pk, instance=name) for pk, name in wanted)
        level = [beat.member for beat in _read(Q(*chosen, _connector=Q.OR), heard)]
        members |= {member.name: member for member in level}
        asked |= wanted
        wanted = {copies for member in level for copies in _may_wait_on(member, agent_ids)} - asked
        if not wanted:
            return Diagnosis(members.values())
        if len(wanted) > _NAMES_A_LEVEL:
            break
    return Diagnosis(beat.member for beat in _read(Q(agent__project=filer.agent.project), heard))


def known_outages(fleet: Fleet) -> list[KnownOutage]:
    roots = defaultdict(list)
    for name, beat in sorted(fleet.beats.items()):
        if beat.outage_id:
            roots[beat.outage_id].append(name)
    outages = Outage.objects.filter(pk__in=roots).order_by("pk")
    return [
        KnownOutage(pk, cause, tuple(roots[pk]), wording, is_open=status == Status.OPEN)
        for pk, cause, wording, status in outages.values_list("pk", "cause", "wording", "blocker__status")
    ]


def projects_to_diagnose(heard: datetime | None) -> list[str]:
    """Those that have an outage or may need one. Nothing else is read while all is well."""
    unmoved = Q(like_beats__gte=BEATS_TO_STALL)
    doubt = unmoved | Q(outage__isnull=False) | _NEWLY_REVOKED | (Q(silent_at__lt=heard) if heard else Q())
    return list(Heartbeat.objects.filter(doubt).values_list("agent__project", flat=True).distinct())


def revoked_heartbeats(project: str) -> QuerySet[Heartbeat]:
    return Heartbeat.objects.filter(_NEWLY_REVOKED, agent__project=project)


def held_up_counts(blocker_ids: Iterable[int]) -> dict[int, int]:
    """How many agents each row holds up: those downstream of its outage, or of the agent that it blocks."""
    counts = dict.fromkeys(blocker_ids, 0)
    with_rows = Heartbeat.objects.filter(Q(outage__isnull=False) | Q(blocked_by__isnull=False))
    projects = {
        project
        for project, *rows in with_rows.values_list("agent__project", "outage_id", "blocked_by_id")
        if not counts.keys().isdisjoint(rows)
    }
    for fleet in fleets(projects).values():
        for fault in fleet.diagnosis.faults:
            row_id = fault.blocked_by or fleet.beats[fault.roots[0]].outage_id
            if row_id is not None and row_id in counts:
                counts[row_id] = len(fleet.diagnosis.held_up_by(fault))
    return counts


def _may_wait_on(member: Member, agent_ids: dict[str, int]) -> Iterator[_Copies]:
    """Every agent or copy that a name in this member's `waits_on` could refer to."""
    own_id = agent_ids.get(normal_name(member.name).partition("/")[0])
    for name in member.waits_on:
        agent, has_instance, instance = normal_name(name).partition("/")
        if agent in agent_ids:
            yield agent_ids[agent], instance if has_instance else None
        if own_id is not None:
            yield own_id, name


def _read(chosen: Q, heard: datetime | None) -> list[Beat]:
    """`heard` is read first: downtime is excused before that time advances, so the two then agree."""
    rows = Heartbeat.objects.filter(chosen).values_list(
        *("id", "agent__project", "agent__name", "instance", "silent_at", "finished", "progress"),
        *("like_beats", "waits_on", "blocked_by_id", "blocked_by__status", "outage_id", "outage__cause"),
        *("gone", "agent__token_hash", "stands_for_agent", "running", "stops", "at", "every"),
        named=True,
    )
    beats = []
    for row in rows:
        overdue = heard is not None and row.silent_at is not None and row.silent_at < heard
        member = Member(
            name=f"{row.agent__name}/{row.instance}" if row.instance else row.agent__name,
            silent=overdue or row.outage__cause == State.SILENT,  # only a beat ends a silence
            finished=row.finished,
            has_marker=bool(row.progress),
            like_beats=row.like_beats,
            waits_on=tuple(row.waits_on),
            blocked_by=row.blocked_by_id if row.blocked_by__status == Status.OPEN else None,
            running=row.running,
            stopped=row.finished and bool(row.stops),
            gone=row.gone or row.agent__token_hash is None,
            stands_for_agent=row.stands_for_agent,
        )
        beats.append(Beat(row.id, row.agent__project, member, row.outage_id, row.at, row.every))
    return beats
