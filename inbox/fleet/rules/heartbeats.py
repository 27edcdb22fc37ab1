"""One agent's beats: their body, how they are counted, and when their absence is silence."""

from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from typing import Annotated, Any, NotRequired, TypedDict

from pydantic import AfterValidator, BeforeValidator, Field

from inbox.core.durations import read_duration
from inbox.core.inputs import MAX_LABEL, Input, RowId, up_to
from inbox.core.names import MAX_INSTANCE

MAX_WAITS_ON = 50
MAX_COPIES = 1000
SHORTEST_INTERVAL = timedelta(seconds=1)
MISSED_INTERVALS = 2
BEATS_TO_STALL = 3
JOB_MARKERS = ("successful runs: ", "runs with new results: ", "running: ")  # those of `blocker run`
_MAX_STOPS = 50
_FRESH_WITHOUT_INTERVAL = timedelta(minutes=5)
_SLACK = 1.1  # of an interval, since no scheduler is punctual

# A downtime under this share of an interval is unlikely to have lost more than one beat.
_BLIP = 0.1
_INTERVALS_AFTER_BLIPS = 2.5


def _interval_text(value: Any) -> Any:
    if isinstance(value, int | float):
        raise ValueError("must be a duration with a unit, such as 30s, 10m or 3d")
    return value


def _checked_interval(text: str) -> str:
    read_duration(text)
    return text


def _marker_text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("must be text or a number")
    return str(value)


class HeartbeatBody(Input):
    """A sign of life. Only `every` is remembered from one beat to the next."""

    every: Annotated[str, BeforeValidator(_interval_text), AfterValidator(_checked_interval)] = Field(
        "", description="The longest time until your next beat, such as 30m. Two missed, and you are silent."
    )
    waits_on: list[Annotated[str, up_to(MAX_LABEL)]] = Field(
        default_factory=list,
        max_length=MAX_WAITS_ON,
        description="The agents of your project whose work you need, as `name` or `name/instance`.",
    )
    progress: Annotated[str, BeforeValidator(_marker_text, json_schema_input_type=str | float)] = Field(
        "",
        description="A marker that changes when work gets done, such as a count or a commit. Not the time.",
    )
    blocked_by: RowId | None = Field(None, description="The id of your open blocker that holds you up.")
    finished: bool = Field(False, description="Your work is over, so no more beats are expected.")

    @property
    def interval(self) -> timedelta | None:
        return read_duration(self.every) if self.every else None


class JobBody(Input):
    name: Annotated[str, up_to(MAX_INSTANCE, required=True)]
    named: bool = Field(False, description="The name is lasting, so the job gets a heartbeat under it.")
    starting: bool = Field(False, description="A run begins, so it is too early to tell if it gets further.")
    running: bool = Field(
        False, description="A run goes on, so the job can stall even if it waits on others."
    )
    stop: Annotated[str, up_to(MAX_LABEL)] = Field("", description="Tells this stop from the job's others.")
    stop_row: RowId | None = Field(None, description="The blocker whose answer stopped the job.")
    was_agent: bool = Field(False, description="Earlier runs sent their beats under the agent's own name.")


class JobHeartbeatBody(HeartbeatBody):
    """A sign of life. Only `every` is remembered from one beat to the next."""

    job: JobBody | None = Field(None, description="Sent by `blocker run`.")


class Stop(TypedDict):
    id: str
    restarted_by: str
    row: NotRequired[int | None]


def stops_after(stops: Mapping[str, Stop], *, job: str, stop: str, row: int | None) -> dict[str, Stop]:
    """A restart belongs to one stop, so it cannot lift a later one."""
    others = {name: each for name, each in stops.items() if name != job}
    if not stop:
        return others
    known = stops.get(job)
    own = known if known and known["id"] == stop else Stop(id=stop, restarted_by="", row=row)
    return dict([*others.items(), (job, own)][-_MAX_STOPS:])


def is_fresh(*, age: timedelta, every: timedelta | None) -> bool:
    """Whether the last beat still shows that the agent is alive."""
    return age <= (_SLACK * every + SHORTEST_INTERVAL if every else _FRESH_WITHOUT_INTERVAL)


def is_more_of_the_same(
    *, progress: str, waits_on: Collection[str], last_progress: str, last_waits_on: Collection[str]
) -> bool:
    """Whether a beat repeats the last one's progress and wait. A new wait restarts the count."""
    same_wait = not set(waits_on).isdisjoint(last_waits_on) or not (waits_on or last_waits_on)
    return same_wait and progress == last_progress


def silent_after(beat_at: datetime, every: timedelta) -> datetime:
    return beat_at + MISSED_INTERVALS * every


def excused_until(*, beat_at: datetime, every: timedelta, went: datetime, back: datetime) -> datetime:
    """The earliest that an agent can be silent, when the inbox heard nothing from `went` to `back`.

    Its two intervals start again. Short downtimes add at most half an interval in all, or a nightly
    restart would hide the death of a daily job for ever.
    """
    afresh = silent_after(back, every)
    if back - went >= _BLIP * every:
        return afresh
    return min(afresh, beat_at + _INTERVALS_AFTER_BLIPS * every)
