"""The pure diagnosis, against a slow and obvious one."""

from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from inbox.fleet.rules.outages import KnownOutage, Report, changes
from inbox.fleet.rules.stalls import Diagnosis, Member, State

NAMES = ["a", "b", "c", "d", "d/1", "e/1", "e/2"]
RARELY = st.sampled_from([False] * 6 + [True])


def members_named(name):
    return st.builds(
        Member,
        name=st.just(name),
        silent=RARELY,
        finished=RARELY,
        has_marker=st.booleans(),
        like_beats=st.sampled_from([3, 9, 3, 2]),
        waits_on=st.lists(st.sampled_from([*NAMES, "e", "nobody"]), max_size=3).map(tuple),
        blocked_by=RARELY.map(lambda blocked: 7 if blocked else None),
    )


projects = st.tuples(*map(members_named, NAMES))


def closure(members):
    """Every (waiter, awaited) pair, direct or not, among these members."""
    names = {member.name for member in members}
    pairs = {
        (member.name, awaited)
        for member in members
        for name in member.waits_on
        for awaited in (("e/1", "e/2") if name == "e" else (name,))
        if awaited in names and not member.finished
    }
    for via in names:
        pairs |= {(a, b) for a in names for b in names if (a, via) in pairs and (via, b) in pairs}
    return {(a, b) for a, b in pairs if a != b}


@given(projects)
def test_root_causes_are_exactly_those_of_the_definitions(members):
    at_work = [m for m in members if not m.finished]
    unmoved = [m for m in at_work if not m.silent and not m.blocked_by and m.like_beats >= 3]
    pairs = closure(unmoved)
    cycles = {frozenset({a} | {b for b in NAMES if {(a, b), (b, a)} <= pairs}) for a in NAMES}
    expected = [
        *((State.SILENT, (m.name,)) for m in at_work if m.silent),
        *((State.BLOCKED, (m.name,)) for m in at_work if m.blocked_by and not m.silent),
        *((State.STALLED, (m.name,)) for m in unmoved if m.has_marker and not m.waits_on),
        *((State.DEADLOCKED, tuple(sorted(cycle))) for cycle in cycles if len(cycle) > 1),
    ]
    assert sorted((fault.cause, fault.roots) for fault in Diagnosis(members).faults) == sorted(expected)


@given(projects)
def test_all_and_only_those_downstream_are_held_up_and_told_so(members):
    diagnosis, pairs = Diagnosis(members), closure(members)
    for fault in diagnosis.faults:
        waiters = {waiter for waiter, awaited in pairs if awaited in fault.roots} - set(fault.roots)
        assert diagnosis.held_up_by(fault) == sorted(waiters)
    for name in NAMES:
        assert diagnosis.upstream_of(name) == sorted(r for r in diagnosis.fault_of if (name, r) in pairs)
        if name not in diagnosis.fault_of:
            assert (diagnosis.state_of(name) == State.DEGRADED) == bool(diagnosis.upstream_of(name))


@settings(max_examples=50)
@given(st.lists(projects, min_size=2, max_size=3), st.booleans())
def test_from_any_state_one_pass_leaves_one_row_for_each_outage(history, are_open):
    outages, last_id = {}, 0
    for members in history:
        diagnosis = Diagnosis(members)
        for step in changes(diagnosis, outages.values()):
            if not isinstance(step, Report):
                del outages[step.known.row_id]
                continue
            last_id += 1
            row_id = step.known.row_id if step.known else last_id
            outages[row_id] = KnownOutage(row_id, step.fault.cause, step.fault.roots, step.wording, are_open)
        faults = [fault.roots for fault in diagnosis.faults if fault.cause != State.BLOCKED]
        assert sorted(outage.roots for outage in outages.values()) == faults
        assert changes(Diagnosis(reversed(members)), outages.values()) == []


def test_a_diamond_counts_its_far_corner_once():
    sides = [Member(side, waits_on=("top",)) for side in ("left", "right")]
    diagnosis = Diagnosis([Member("top", silent=True), *sides, Member("foot", waits_on=("left", "right"))])
    assert [diagnosis.held_up_by(fault) for fault in diagnosis.faults] == [["foot", "left", "right"]]


def test_a_ring_longer_than_the_stack_is_one_deadlock_or_one_silence():
    ring = [Member(f"n{n}", like_beats=3, waits_on=(f"n{(n + 1) % 5000}",)) for n in range(5000)]
    assert [len(fault.roots) for fault in Diagnosis(ring).faults] == [5000]
    broken = Diagnosis([replace(ring[0], silent=True), *ring[1:]])
    assert [len(broken.held_up_by(fault)) for fault in broken.faults] == [4999]
