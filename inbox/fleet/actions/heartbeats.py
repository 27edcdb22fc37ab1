"""Taking a beat, and telling the agent how to work."""

from typing import Literal, NotRequired, TypedDict

from django.utils import timezone

from inbox.blockers.actions.locking import lock_blocker
from inbox.blockers.rules.filing import unknown_field_advice
from inbox.core.errors import TooMany
from inbox.core.events import record_event
from inbox.core.inputs import label
from inbox.core.transactions import advisory_lock, atomic_write, save_fields
from inbox.core.vocabulary import WITH_ANSWER, CloseReason, Route, Status
from inbox.fleet.actions.jobs import beating_copy
from inbox.fleet.actions.outages import end_outage
from inbox.fleet.queries.diagnosis import diagnosis_for
from inbox.fleet.rules import heartbeats as rules
from inbox.fleet.rules.outages import advice_for
from inbox.fleet.rules.stalls import State, normal_name
from inbox.models import Blocker, Event, Filer, Heartbeat, Outage


class Pulse(TypedDict):
    mode: Literal["normal", "degraded"]
    upstream: list[str]
    unknown: list[str]
    advice: list[str]
    gone: NotRequired[list[str]]
    restarted_by: NotRequired[str]


def beat(*, filer: Filer, body: rules.HeartbeatBody, via: Route) -> Pulse:
    """A name or row that cannot be found gets advice, not a refusal, which would make the agent silent."""
    job = body.job if isinstance(body, rules.JobHeartbeatBody) else None
    named = [name for name in dict.fromkeys(map(label, body.waits_on)) if name and not body.finished]
    own = {filer.name, *([f"{filer.agent.name}/{job.name}"] if job and job.named else [])}
    waits_on = [name for name in named if normal_name(name) not in map(normal_name, own)]
    heartbeat, advice = _store(filer, body, job, waits_on=waits_on, via=via)
    if waits_on != named:
        advice.append("An agent cannot wait on itself, so your own name in `waits_on` was ignored.")
    advice += unknown_field_advice(body)
    pulse = _pulse(Filer(filer.agent, heartbeat.instance), waits_on, advice)
    if person := _restarted_by(heartbeat, job):
        pulse["restarted_by"] = person
    return pulse


def _restarted_by(heartbeat: Heartbeat, job: rules.JobBody | None) -> str:
    stop = heartbeat.stops.get(label(job.name)) if job else None
    return str(stop["restarted_by"]) if stop else ""


def _pulse(filer: Filer, waits_on: list[str], advice: list[str]) -> Pulse:
    diagnosis = diagnosis_for(filer) if waits_on else None
    if diagnosis is None or filer.name not in diagnosis.members:  # It may have been evicted just now.
        return Pulse(mode="normal", upstream=[], unknown=[], advice=advice)
    upstream = diagnosis.upstream_of(filer.name)
    pulse = Pulse(
        mode="degraded" if upstream else "normal",
        upstream=upstream,
        unknown=[name for name in waits_on if not diagnosis.meant_by(filer.name, name)],
        advice=[*advice_for(diagnosis, filer.name), *advice],
    )
    if gone := [name for name in upstream if diagnosis.state_of(name) in (State.GONE, State.STOPPED)]:
        pulse["gone"] = gone
    return pulse


@atomic_write
def _store(
    caller: Filer, body: rules.HeartbeatBody, job: rules.JobBody | None, *, waits_on: list[str], via: Route
) -> tuple[Heartbeat, list[str]]:
    filer = beating_copy(caller, body, job)
    heartbeat = _lock_or_new(filer)
    heartbeat.stands_for_agent, heartbeat.gone = filer != caller, False
    heartbeat.running = bool(job and job.running)
    if job:
        heartbeat.stops = rules.stops_after(
            heartbeat.stops, job=label(job.name), stop=job.stop, row=job.stop_row
        )
    elif body.finished:
        heartbeat.stops = {}
    # A waiting job is judged by its runs, so the beat before each must neither count nor restart the count.
    is_early = bool(job and job.starting and waits_on)
    progress = heartbeat.progress if is_early else label(body.progress)
    outage = Outage.objects.get(pk=heartbeat.outage_id) if heartbeat.outage_id else None
    blocked_by, advice = _read_blocked_by(filer, body, outage)
    continues = rules.is_more_of_the_same(
        progress=progress,
        waits_on=waits_on,
        last_progress=heartbeat.progress,
        last_waits_on=heartbeat.waits_on,
    ) and not (outage and outage.cause == State.SILENT)
    if blocked_by or body.finished or not (progress or waits_on):
        heartbeat.like_beats = 0
    else:
        heartbeat.like_beats = min((heartbeat.like_beats if continues else 0) + (not is_early), 10**9)
    if interval := body.interval:
        heartbeat.every = max(interval, rules.SHORTEST_INTERVAL)
    heartbeat.at = timezone.now()
    finished = body.finished and not _restarted_by(heartbeat, job)  # it has yet to learn of its restart
    expected = None if finished else heartbeat.every
    heartbeat.silent_at = rules.silent_after(heartbeat.at, expected) if expected else None
    heartbeat.progress, heartbeat.waits_on = progress, waits_on
    heartbeat.blocked_by_id, heartbeat.finished = blocked_by, finished
    heartbeat.save()
    if outage:
        advice += _follow_outage(heartbeat, outage)
    if heartbeat.unread_id:
        advice.append(_collect_unread(lock_blocker(heartbeat.unread_id), via))
        save_fields(heartbeat, unread=None)
    if not (heartbeat.every or body.finished):
        advice.append('Send `every`, such as "30m": without an interval, nobody can tell if you go silent.')
    return heartbeat, advice


def _lock_or_new(filer: Filer) -> Heartbeat:
    own = Heartbeat.objects.filter(filer.owns).select_for_update()
    if heartbeat := own.first():
        return heartbeat
    advisory_lock("copies", filer.agent.pk)
    if heartbeat := own.first():
        return heartbeat
    _evict_oldest_if_full(filer)
    return Heartbeat(agent=filer.agent, instance=filer.instance)


def _evict_oldest_if_full(filer: Filer) -> None:
    copies = Heartbeat.objects.filter(agent=filer.agent)
    if copies.count() < rules.MAX_COPIES:
        return
    unwatched = copies.filter(silent_at=None, outage=None).select_for_update()
    if (oldest := unwatched.order_by("-gone", "-finished", "at").first()) is None:
        raise TooMany(
            f"{rules.MAX_COPIES:,} copies of this agent already send heartbeats, the limit. Reuse instance "
            "names, send `finished` when a copy ends, or have a person forget old copies on the Agents page.",
            code="too_many_copies",
            retry_after=300,
        )
    oldest.delete()


def _read_blocked_by(
    filer: Filer, body: rules.HeartbeatBody, outage: Outage | None
) -> tuple[int | None, list[str]]:
    # The row about an agent's own stall does not explain that stall: it would close, and be filed again.
    if body.blocked_by is None or body.finished or (outage and outage.pk == body.blocked_by):
        return None, []
    # A job that beats as a copy files its rows as the agent itself.
    rows = Blocker.objects.filter(filer.owns | Filer(filer.agent).owns, pk=body.blocked_by)
    status = rows.values_list("status", flat=True).first()
    if status == Status.OPEN:
        return body.blocked_by, []
    why = "there is no such blocker, or it is not yours"
    if status:
        why = "it has an answer, which is in your brief" if status in WITH_ANSWER else "it is closed"
    return None, [f"`blocked_by` #{body.blocked_by} was ignored: {why}."]


def _follow_outage(heartbeat: Heartbeat, outage: Outage) -> list[str]:
    """The end of a deadlock depends on the others too, so it is left to the tick."""
    if outage.cause == State.DEADLOCKED:
        return []
    if outage.cause == State.STALLED and heartbeat.like_beats >= rules.BEATS_TO_STALL:
        said = f"Your progress marker has not moved for {heartbeat.like_beats} beats: see #{outage.pk}."
        return [f"{said} Its answer is in your brief." if outage.blocker.status in WITH_ANSWER else said]
    end_outage(outage.pk, CloseReason.RECOVERED, note="it has finished" if heartbeat.finished else "")
    heartbeat.refresh_from_db(fields=["outage", "unread"])
    return []


def _collect_unread(row: Blocker, via: Route) -> str:
    """Words the answer for the beat's reply, since a closed row appears in no brief."""
    if row.collected_at is None:
        save_fields(row, collected_at=timezone.now())
        record_event(row, Event.COLLECTED, by=row.filer, via=via)
    said = f'answered "{row.verdict}" to' if row.verdict else "sent back"
    note = f" Their note: {row.note}" if row.note else ""
    return f"A person {said} {row}, the row about your outage, which is now closed.{note}"
