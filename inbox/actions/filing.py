"""Filing a blocker, which makes a new row or lands on one that is there."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial

from django.db.models.expressions import RawSQL
from django.utils import timezone

from inbox.actions import lifecycle, receipts, repeating
from inbox.actions.paging import start_paging
from inbox.actions.placing import set_prerequisites
from inbox.actions.writing import hold, lock, locking_blockers, record, write
from inbox.config import current
from inbox.models import Blocker, Event, Filer, Receipt
from inbox.models.statements import Prepared, PreparedCount, Slot, insert
from inbox.queries.rows import Row, as_row
from inbox.rules import advice
from inbox.rules.bodies import FilingBody
from inbox.rules.durations import counted
from inbox.rules.errors import Invalid, TooMany
from inbox.rules.filing import Filing, prepare
from inbox.rules.vocabulary import Route, Status


def _newest_by(column: str) -> Prepared[Blocker]:
    alike = {"agent_id": Slot("agent"), "instance": Slot("instance"), column: Slot("value")}
    return Prepared(lambda: Blocker.objects.filter(**alike).order_by("-pk")[:1])


_NEWEST_BY = {column: _newest_by(column) for column in ("key", "fingerprint")}
# Spelled out: given the status as a parameter, SQLite would plan the statement anew each time.
_OPEN = RawSQL(f"'{Status.OPEN}'", ())
_open_rows_of = PreparedCount(lambda: Blocker.objects.filter(agent_id=Slot("agent"), status=_OPEN))


@dataclass(frozen=True)
class Filed:
    blocker: Blocker
    created: bool
    filing: Filing

    @property
    def row(self) -> Row:
        fresh = self.created and not self.filing.depends_on
        return as_row(self.blocker, extra_advice=self.filing.advice, fresh=fresh)


def file_blocker(*, filer: Filer, body: FilingBody, via: Route, idempotency_key: str = "") -> Filed:
    """With `via=Route.ENGINE` the inbox files for the agent: no limit applies, and no answer is collected."""
    filing = prepare(body, now=timezone.now(), zone=current().time_zone)
    return _store(filer, filing, via, receipts.receipt_for(idempotency_key, filer=filer, body=body))


@write
def _store(filer: Filer, filing: Filing, via: Route, receipt: Receipt | None) -> Filed:
    created = False
    if earlier_id := receipts.earlier_result(receipt):
        blocker = lock(earlier_id, of=filer)
    else:
        now = timezone.now()
        lacking = _lacking(filing, strict=filer.agent.strict and via != Route.ENGINE)
        latest = _latest_like(filing, filer)
        if latest and repeating.absorbs(latest, filing, now):
            blocker = latest
            repeating.repeat(blocker, filing, via)
        else:
            blocker, created = _create(filer, filing, via, now=now, thin=bool(lacking), latest=latest), True
        receipts.keep(receipt, blocker.pk)
    if via != Route.ENGINE:
        lifecycle.hand_over(blocker, via=via)
    return Filed(blocker, created, filing)


def _lacking(filing: Filing, *, strict: bool) -> dict[str, str]:
    question, attempts = filing.question, len(filing.attempted)
    lacking = advice.what_is_lacking(
        kind=question.kind,
        attempts=attempts,
        missing=filing.missing,
        options=question.options,
        recommended=filing.recommended,
    )
    if lacking and strict:
        raise Invalid(
            f"This agent is strict, and the filing is thin. {' '.join(lacking.values())}",
            field=next(iter(lacking)),
            code="thin",
            advice=[
                *lacking.values(),
                *advice.remarks(kind=question.kind, attempts=attempts),
                *filing.advice,
            ],
        )
    return lacking


def _latest_like(filing: Filing, filer: Filer) -> Blocker | None:
    """The open row with this key or question, or else the newest one. Locked, unless it need not be."""
    column, value = ("key", filing.key) if filing.key else ("fingerprint", filing.question.fingerprint)
    newest = partial(_NEWEST_BY[column], agent=filer.agent.pk, instance=filer.instance, value=value)
    found = newest()
    if not (found and repeating.needs_no_lock(found[0], filing)):
        # One lock for the agent, so that its count of open rows holds too.
        if hold("filing", filer.agent.pk):
            found = [lock(row.pk) for row in newest()]
        if found and not found[0].is_open:
            # An older row may have reopened since.
            alike = locking_blockers().filter(filer.owns, status=Status.OPEN, **{column: value})
            found = list(alike.order_by("-pk")[:1]) or found
    for latest in found:
        latest.agent = filer.agent
        return latest
    return None


def _create(
    filer: Filer, filing: Filing, via: Route, *, now: datetime, thin: bool, latest: Blocker | None
) -> Blocker:
    if via != Route.ENGINE:
        _refuse_past_the_open_limit(filer)
    blocker = Blocker.filed(filing, by=filer, at=now)
    blocker.thin = thin
    if latest and latest.fingerprint == blocker.fingerprint:
        blocker.earlier_id = latest.pk if latest.answered_at else latest.earlier_id
    insert(blocker)
    record(blocker, Event.FILED, by=None if via == Route.ENGINE else filer, via=via)
    if filing.depends_on:
        set_prerequisites(blocker, filing.depends_on, filer=filer)
    if blocker.urgent:
        start_paging(blocker)
    return blocker


def _refuse_past_the_open_limit(filer: Filer) -> None:
    limit = current().max_open_per_agent
    if limit and _open_rows_of(agent=filer.agent.pk) >= limit:
        raise TooMany(
            f"This agent already has {counted(limit, 'open row')}, its limit (INBOX_MAX_OPEN_PER_AGENT). "
            "Close those that you no longer need, or wait for answers.",
            code="too_many_open",
            retry_after=300,
        )
