"""Taking a beat, and telling the agent how to work."""

from typing import Literal, TypedDict

from django.utils import timezone

from inbox.blockers.actions.locking import lock_blocker
from inbox.blockers.rules.filing import unknown_field_advice
from inbox.core.errors import TooMany
from inbox.core.events import record_event
from inbox.core.inputs import label
from inbox.core.transactions import advisory_lock, atomic_write, save_fields
from inbox.core.vocabulary import WITH_ANSWER, CloseReason, Route, Status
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


def beat(*, filer: Filer, body: rules.HeartbeatBody, via: Route) -> Pulse:
    """A name or row that cannot be found gets advice, not a refusal, which would make the agent silent."""
    named = [name for name in dict.fromkeys(map(label, body.waits_on)) if name and not body.finished]
    waits_on = [name for name in named if normal_name(name) != normal_name(filer.name)]
    advice = _store(filer, body, waits_on=waits_on, progress=label(body.progress), via=via)
    if waits_on != named:
        advice.append("An agent cannot wait on itself, so your own name in `waits_on` was ignored.")
    advice += unknown_field_advice(body)
    diagnosis = diagnosis_for(filer) if waits_on else None
    if diagnosis is None or filer.name not in diagnosis.members:  # It may have been forgotten just now.
        return Pulse(mode="normal", upstream=[], unknown=[], advice=advice)
    upstream = diagnosis.upstream_of(filer.name)
    return Pulse(
        mode="degraded" if upstream else "normal",
        upstream=upstream,
        unknown=[name for name in waits_on if not diagnosis.meant_by(filer.name, name)],
        advice=[*advice_for(diagnosis, filer.name), *advice],
    )


@atomic_write
def _store(
    filer: Filer, body: rules.HeartbeatBody, *, waits_on: list[str], progress: str, via: Route
) -> list[str]:
    heartbeat = _lock_or_new(filer)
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
        heartbeat.like_beats = min(heartbeat.like_beats + 1, 10**9) if continues else 1
    if interval := body.interval:
        heartbeat.every = max(interval, rules.SHORTEST_INTERVAL)
    heartbeat.at = timezone.now()
    expected = None if body.finished else heartbeat.every
    heartbeat.silent_at = rules.silent_after(heartbeat.at, expected) if expected else None
    heartbeat.progress, heartbeat.waits_on = progress, waits_on
    heartbeat.blocked_by_id, heartbeat.finished = blocked_by, body.finished
    heartbeat.save()
    if outage:
        advice += _follow_outage(heartbeat, outage)
    if heartbeat.unread_id:
        advice.append(_collect_unread(lock_blocker(heartbeat.unread_id), via))
        save_fields(heartbeat, unread=None)
    if not (heartbeat.every or body.finished):
        advice.append('Send `every`, such as "30m": without an interval, nobody can tell if you go silent.')
    return advice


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
    if (oldest := unwatched.order_by("-finished", "at").first()) is None:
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
