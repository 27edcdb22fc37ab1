"""From faults to rows: one row for each outage, however long it lasts and whatever is answered."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from inbox.core.names import listing
from inbox.fleet.rules.stalls import Diagnosis, Fault, State

# A blocked agent has its own row, and a person already knows of one that is stopped or gone.
_REPORTED = (State.SILENT, State.STALLED, State.DEADLOCKED)
OPTIONS = [
    {"word": "done", "meaning": "I fixed or restarted it", "fixes": True},
    {"word": "ignore", "meaning": "Leave it, and ask again only after a new outage", "declines": True},
]


@dataclass(frozen=True)
class KnownOutage:
    """An outage that already has its row."""

    row_id: int
    cause: str
    roots: tuple[str, ...]
    wording: str
    is_open: bool


@dataclass(frozen=True)
class Report:
    """A fault needs a new row or, if it is `known`, has changed."""

    fault: Fault
    wording: str
    holds_up: int
    known: KnownOutage | None


@dataclass(frozen=True)
class Ending:
    known: KnownOutage
    superseded: bool  # its roots have not recovered: another row now covers them


def changes(diagnosis: Diagnosis, outages: Iterable[KnownOutage]) -> list[Report | Ending]:
    """The changes that make the rows match the diagnosis. Endings come first."""
    unmatched = {outage.row_id: outage for outage in outages}
    outage_of = {root: outage for outage in unmatched.values() for root in outage.roots}
    faults = [fault for fault in diagnosis.faults if fault.cause in _REPORTED]
    reports = []
    for fault in faults:
        earlier = {outage_of[root].row_id for root in fault.roots if root in outage_of} & unmatched.keys()
        same = [row_id for row_id in earlier if _continues(unmatched[row_id], fault)]
        known = unmatched.pop(min(same)) if same else None
        held_up = diagnosis.held_up_by(fault)
        report = Report(fault, action_for(fault, held_up), len(held_up), known)
        if not known or known.roots != fault.roots or (known.is_open and known.wording != report.wording):
            reports.append(report)
    still_down = {root for fault in faults for root in fault.roots}
    endings = [Ending(known, not still_down.isdisjoint(known.roots)) for known in unmatched.values()]
    return [*endings, *reports]


def action_for(fault: Fault, held_up: Sequence[str]) -> str:
    roots = listing(fault.roots)
    said = {
        State.SILENT: f"Check on {roots}, which has gone silent.",
        State.STALLED: f"Check on {roots}, which has stalled: it still beats, but makes no progress.",
        State.DEADLOCKED: f"Break the deadlock of {roots}, which wait on each other and make no progress.",
    }[fault.cause]
    return f"{said} It holds up {listing(held_up)}." if held_up else said


def advice_for(diagnosis: Diagnosis, name: str) -> Iterator[str]:
    """What a member is told about those that it waits on."""
    member = diagnosis.members[name]
    faults = [(root, diagnosis.fault_of[root]) for root in diagnosis.upstream_of(name)]
    for cause in _REPORTED:
        if roots := [root for root, fault in faults if fault.cause == cause]:
            yield (
                f"{listing(roots)} {'are' if roots[1:] else 'is'} {cause}. Do not wait: work standalone, by "
                "permitted means only, until your mode is normal again."
            )
    if gone := [root for root, fault in faults if fault.cause == State.GONE]:
        yield (
            f"{listing(gone)} {'are' if gone[1:] else 'is'} gone for good. Do not wait: work standalone, by "
            "permitted means only, and drop from `waits_on` what you no longer need."
        )
    if stopped := [root for root, fault in faults if fault.cause == State.STOPPED]:
        yield f"A person stopped {listing(stopped)}. Take only independent work, and do not do that work."
    if blocked := [f"{root} (#{fault.blocked_by})" for root, fault in faults if fault.blocked_by]:
        yield (
            f"A person's answer is awaited by {listing(blocked)}. Take only independent work, and do not do "
            "the blocked work yourself."
        )
    meant = {awaited: diagnosis.meant_by(name, awaited) for awaited in member.waits_on}
    if unknown := [awaited for awaited, names in meant.items() if not names]:
        yield (
            f"Unknown in `waits_on`: {listing(unknown)}. No agent of your project has sent a heartbeat under "
            "such a name, so you will not be told if it fails."
        )
    states = {awaited: {diagnosis.state_of(each) for each in names} for awaited, names in meant.items()}
    if over := [awaited for awaited, found in states.items() if found == {State.FINISHED}]:
        yield f"{listing(over)} {'have' if over[1:] else 'has'} finished, so expect nothing more from there."


def _continues(known: KnownOutage, fault: Fault) -> bool:
    """A stalled agent that dies keeps its row only while that is open: a silent agent always gets one."""
    died = (known.cause, fault.cause) == (State.STALLED, State.SILENT)
    return known.cause == fault.cause or (died and known.is_open)
