"""What must hold after any faults, judged from what callers were told and what Twilio saw."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from inbox.engine.delivery import LEASE
from inbox.oncall.sms.client import SOCKET_SECONDS

# How long a sender may need to store Twilio's answer on a busy machine.
_RECORDING_SECONDS = 3.0


@dataclass
class Send:
    """A text that Twilio took. Times are monotonic seconds."""

    rows: list[int]
    at: float
    answered_at: float | None  # None if Twilio hung up


@dataclass
class Record:
    filings: list[dict] = field(default_factory=list)  # each acknowledged: id, action, urgent
    verdicts: list[dict] = field(default_factory=list)  # each acknowledged: id, verdict, note, answered_by
    waits: list[dict] = field(default_factory=list)  # the id asked for, and the row that came
    surprises: list[str] = field(default_factory=list)  # replies that no fault excuses
    sends: list[Send] = field(default_factory=list)
    sender_kills: list[float] = field(default_factory=list)
    database_outages: list[tuple[float, float]] = field(default_factory=list)
    faults: Counter = field(default_factory=Counter)
    retries: int = 0
    stored: list[dict] = field(default_factory=list)  # every row, afterwards
    chat_messages: list[str] = field(default_factory=list)  # as they read afterwards
    shown_as_unpaged: set[int] = field(default_factory=set)


def violations(record):
    checks = (_filings, _verdicts, _waits, _pages, _doubles, _chat)
    return record.surprises + [violation for check in checks for violation in check(record)]


def sends_by_row(record):
    by_row = defaultdict(list)
    for send in sorted(record.sends, key=lambda send: send.at):
        for row in send.rows:
            by_row[row].append(send)
    return dict(by_row)


def _filings(record):
    by_action = defaultdict(list)
    for row in record.stored:
        by_action[row["action"]].append(row)
    for filing in record.filings:
        found = [
            (row["id"], row["repeats"], row["filed_events"]) for row in by_action.pop(filing["action"], [])
        ]
        if found != [(filing["id"], 0, 1)]:
            yield f"filing #{filing['id']} does not exist once: (id, repeats, events) are {found}"
    for action in by_action:
        yield f"nobody was told that {action!r} was stored"


def _verdicts(record):
    acknowledged = defaultdict(list)
    for verdict in record.verdicts:
        acknowledged[verdict["id"]].append(_answer(verdict))
    stored = {row["id"]: [_answer(row)] * row["answered_events"] for row in record.stored}
    for row in acknowledged.keys() | stored.keys():
        if acknowledged[row] != stored.get(row) or len(acknowledged[row]) > 1:
            yield f"verdict on #{row} does not exist once: told {acknowledged[row]}, stored {stored.get(row)}"


def _waits(record):
    given = {verdict["id"]: _answer(verdict) for verdict in record.verdicts}
    for wait in record.waits:
        row = wait["row"]
        if row is None or row["id"] != wait["id"] or _answer(row) != given.get(wait["id"]):
            yield f"the waiter on #{wait['id']} did not get its own answer: {row and _answer(row)}"


def _pages(record):
    paged = sends_by_row(record).keys()
    urgent = {filing["id"] for filing in record.filings if filing["urgent"]}
    settled = {verdict["id"] for verdict in record.verdicts}
    for row in urgent - paged - settled - record.shown_as_unpaged:
        yield f"urgent #{row} was not paged, and nothing says so"
    for row in paged - urgent:
        yield f"#{row} was paged, and is not urgent"


def _doubles(record):
    for row, sends in sends_by_row(record).items():
        if not all(_was_interrupted(send, record) for send in sends[:-1]):
            yield f"#{row} was texted again after a send that nothing interrupted: {sends}"


def _chat(record):
    """A message is doubled only when its send was interrupted."""
    pressed = [verdict for verdict in record.verdicts if verdict["answered_by"].startswith("in-")]
    for verdict in pressed:
        if not any(
            f'#{verdict["id"]} was answered "{verdict["verdict"]}"' in text for text in record.chat_messages
        ):
            yield f"no chat message says that #{verdict['id']} was answered"
    if len(record.chat_messages) > len(pressed) + 2 * len(record.sender_kills + record.database_outages):
        yield f"{len(pressed)} rows got {len(record.chat_messages)} chat messages"


def _was_interrupted(send, record):
    if send.answered_at is None or send.answered_at - send.at > SOCKET_SECONDS - 1:
        return True
    recorded_by = send.answered_at + _RECORDING_SECONDS
    for went, back in sorted(record.database_outages):
        if went < recorded_by and back > send.at:
            recorded_by = max(recorded_by, back + _RECORDING_SECONDS)
    outlived_its_lease = recorded_by - send.at > LEASE.total_seconds()
    return outlived_its_lease or any(send.at <= kill <= recorded_by for kill in record.sender_kills)


def _answer(row):
    return row["verdict"], row["note"] or "", row["answered_by"]
