"""The figures of the Insights page. They come from a bounded sample, however much is stored."""

from dataclasses import dataclass, fields
from datetime import datetime, time, timedelta, tzinfo
from itertools import chain, islice

from django.db.models import QuerySet

from inbox.core.vocabulary import Status
from inbox.models import Blocker
from inbox.reports.queries.offers import Offer, offers
from inbox.reports.rules import insights
from inbox.reports.rules.insights import Finding, Wait

MOST_ROWS = 5000
TABLE_ROWS = 5
_HOURLY_UNDER = timedelta(days=2)
_INSTANT = timedelta(microseconds=1)


@dataclass(frozen=True)
class Span:
    """A day of the chart, or an hour."""

    start: datetime
    queue: int  # at its end
    answers: int
    to_verdict: timedelta | None


@dataclass(frozen=True)
class Insights:
    since: datetime
    is_shortened: bool  # the period holds more than MOST_ROWS settled rows, so it starts later
    is_hourly: bool
    spans: list[Span]
    to_verdict: timedelta | None  # the median
    slowest: Wait | None
    items: list[Finding]
    causes: list[Finding]
    questions: list[Finding]
    offers: list[Offer]
    standing_uses: int  # They are in no other figure, since nobody waited or decided.

    @property
    def open(self) -> int:
        return self.spans[-1].queue

    @property
    def answers(self) -> int:
        return sum(span.answers for span in self.spans)

    @property
    def longest_queue(self) -> int:
        return max(span.queue for span in self.spans)


def gather(*, days: int, now: datetime, zone: tzinfo) -> Insights:
    since = datetime.combine(now.astimezone(zone).date() - timedelta(days=days - 1), time(), zone)
    in_period = Blocker.objects.filter(settled_at__isnull=False, settled_at__gte=since)
    settled = _waits(in_period.filter(standing_answer=None).order_by("-settled_at"), MOST_ROWS + 1)
    if is_shortened := len(settled) > MOST_ROWS:
        since = min(settled.pop().settled_at or since, now)
    still_open = Blocker.objects.filter(status=Status.OPEN)
    waiting = _waits(still_open.order_by("place", "pk"), MOST_ROWS)
    # A row that reopened between the two reads is in both.
    waiting_ids = {row.id for row in waiting}
    settled = [row for row in settled if row.id not in waiting_ids]
    rows = settled + waiting

    is_hourly = now - since < _HOURLY_UNDER
    starts = _hours(since, now, zone) if is_hourly else _days(since, now, zone)
    ends = [*(start - _INSTANT for start in starts[1:]), now]
    filed = chain((row.filed_at for row in settled), still_open.values_list("filed_at", flat=True))
    queue = insights.queue_lengths(ends, filed=filed, settled=(row.settled_at or now for row in settled))
    waits = insights.times_to_verdict(ends, settled)
    return Insights(
        since=since,
        is_shortened=is_shortened,
        is_hourly=is_hourly,
        spans=[
            Span(start, length, len(answered), insights.median_wait(answered))
            for start, length, answered in zip(starts, queue, waits, strict=True)
        ],
        to_verdict=insights.median_wait(list(chain(*waits))),
        slowest=insights.slowest_answered(settled),
        items=insights.longest_items(rows, now)[:TABLE_ROWS],
        causes=insights.recurring_causes(rows, now)[:TABLE_ROWS],
        questions=insights.predictable_questions(settled, now)[:TABLE_ROWS],
        offers=list(islice(offers(settled, now), TABLE_ROWS)),
        standing_uses=Blocker.objects.filter(standing_answer__isnull=False, created_at__gte=since).count(),
    )


def _waits(rows: QuerySet[Blocker], limit: int) -> list[Wait]:
    columns = [field.name for field in fields(Wait)]
    return [Wait(*values) for values in rows.values_list(*columns)[:limit]]


def _days(since: datetime, now: datetime, zone: tzinfo) -> list[datetime]:
    first, last = since.astimezone(zone).date(), now.astimezone(zone).date()
    return [datetime.combine(first + timedelta(days=n), time(), zone) for n in range((last - first).days + 1)]


def _hours(since: datetime, now: datetime, zone: tzinfo) -> list[datetime]:
    # Counted in the zone of `now`, which is UTC: no clock change skips or doubles an hour there.
    first = since.astimezone(zone).replace(minute=0, second=0, microsecond=0).astimezone(now.tzinfo)
    hour = timedelta(hours=1)
    return [(first + n * hour).astimezone(zone) for n in range((now - first) // hour + 1)]
