"""Giving, using and ending standing answers.

A filing locks the standing answer that it uses, so once an ending has committed no filing can still use it.
"""

from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from inbox.blockers.actions.approvals import require_approver
from inbox.blockers.actions.locking import lock_blocker, require_responder
from inbox.blockers.queries import standing as query
from inbox.blockers.queries.approvals import Team
from inbox.blockers.rules import options
from inbox.blockers.rules.filing import Filing
from inbox.blockers.rules.standing import WHY_ENDED, Ending, can_stand, never_covered
from inbox.core.durations import in_two_units
from inbox.core.errors import Conflict, Invalid, NotFound
from inbox.core.events import record_event
from inbox.core.inputs import MAX_ID
from inbox.core.prepared import Prepared, Slot
from inbox.core.transactions import advisory_lock, atomic_write, save_fields
from inbox.core.vocabulary import Route
from inbox.models import Agent, Blocker, Event, Person, StandingAnswer


def _unended() -> QuerySet[StandingAnswer]:
    return StandingAnswer.objects.select_for_update(no_key=True).filter(ended_at=None)


_for_question = Prepared(lambda: _unended().filter(agent_id=Slot("agent"), digest=Slot("digest")))


def lock_covering(filing: Filing, agent: Agent, now: datetime) -> StandingAnswer | None:
    question = filing.question
    carried = {"has_inputs": bool(question.inputs), "has_attachments": bool(question.attachments)}
    if never_covered(kind=question.kind, urgent=filing.urgent, **carried):
        return None
    found = _for_question(agent=agent.pk, digest=question.digest)
    return found[0] if found and found[0].is_in_force(now) and _is_allowed(found[0], Team()) else None


def give(row: Blocker, span: timedelta, *, note: str, by: Person, via: Route) -> StandingAnswer:
    """Makes the verdict of a locked row stand. A refusal must roll the caller's transaction back."""
    # Read both again under their locks, or one could be given just after all of theirs were ended.
    advisory_lock("people")
    require_responder(Person.objects.get(pk=by.pk))
    row.agent = Agent.objects.select_for_update(no_key=True).get(pk=row.agent_id)
    require_approver(row, by)
    _require_it_can_stand(row)
    _end(_lock_question(row), Ending.REPLACED, by=by, via=via, see=row)
    now = timezone.now()
    record_event(row, Event.STANDING_GIVEN, by=by, via=via, detail=f"{row.verdict}, for {in_two_units(span)}")
    return StandingAnswer.objects.create(
        agent=row.agent,
        digest=row.digest,
        source=row,
        revision=row.revision,
        verdict=row.verdict,
        note=note,
        given_by=by,
        given_at=now,
        expires_at=now + span,
    )


@atomic_write
def give_the_usual_answer(
    *, blocker_id: int, digest: str, word: str, span: timedelta, by: Person, via: Route
) -> StandingAnswer:
    """For a question that has always had this answer, if that still holds. It carries nobody's note."""
    require_responder(by)
    row = lock_blocker(blocker_id)
    advisory_lock("people")  # Before the question's lock, as `give` takes them.
    _lock_question(row)
    usual, _ = query.only_answer_to(agent_id=row.agent_id, digest=row.digest)
    if not usual or (row.digest, row.verdict, usual) != (digest, word, word):
        raise Conflict(
            "Nothing was given: that question has since changed, or been answered otherwise.", code="stale"
        )
    if earlier := query.covering(row, timezone.now()):
        raise Conflict(f"That question already has a standing answer, from {earlier.given_by.name}.")
    return give(row, span, note="", by=by, via=via)


def was_given_with_the_answer(row: Blocker, span: timedelta) -> bool:
    given = row.standing_given.filter(revision=row.revision, given_by_id=row.answered_by_id or 0)
    return any(each.expires_at - each.given_at == span for each in given)


@atomic_write
def revoke(*, standing_id: int, by: Person, via: Route) -> bool:
    """Anyone who may answer may revoke. Returns whether it was still in force."""
    require_responder(by)
    if not 0 < standing_id <= MAX_ID or not StandingAnswer.objects.filter(pk=standing_id).exists():
        raise NotFound("There is no such standing answer.", field="id")
    found = _unended().filter(pk=standing_id, expires_at__gt=timezone.now())
    was_in_force = bool(found)
    _end(found, Ending.REVOKED, by=by, via=via)
    return was_in_force


def end_if_contradicted(row: Blocker, *, by: Person, via: Route) -> None:
    """The newest word of a person counts: another verdict, an edit, or sending the row back."""
    others = _lock_question(row)
    others = others if row.edit_key else others.exclude(verdict=row.verdict)
    _end(others, Ending.CONTRADICTED, by=by, via=via, see=row)


def end_those_given_on(row: Blocker, *, by: Person, via: Route) -> None:
    _end(_unended().filter(source=row), Ending.UNDONE, by=by, via=via)


def end_those_given_by(giver: Person, *, by: Person, via: Route) -> None:
    """For good: getting the role back does not bring them back."""
    _end(_unended().filter(given_by=giver), Ending.GIVER_LEFT, by=by, via=via)


def end_those_the_rules_forbid(*, by: Person | None, via: Route) -> None:
    team = Team()
    forbidden = [each.pk for each in _unended().order_by("pk") if not _is_allowed(each, team)]
    _end(_unended().filter(pk__in=forbidden), Ending.RULE, by=by, via=via)


def end_those_given_to(agent: Agent, *, by: Person, via: Route) -> None:
    _end(_unended().filter(agent=agent), Ending.AGENT_REVOKED, by=by, via=via)


def _lock_question(row: Blocker) -> QuerySet[StandingAnswer]:
    """A named lock, since there may be no standing answer to lock yet."""
    advisory_lock("standing", row.agent_id, row.digest)
    return _unended().filter(agent_id=row.agent_id, digest=row.digest)


def _require_it_can_stand(row: Blocker) -> None:
    sort = query.why_none_can_be_given(row) or ("an edit" if row.edit_key else "")
    if not sort and not can_stand(options.match(row.options, row.verdict)):
        sort = f'"{row.verdict}", which says that work has been done'
    if not sort and Team().policy(row).needed(options.match(row.options, row.verdict)) > 1:
        sort = "a word that needs several approvals"
    if sort:
        raise cannot_stand(sort)


def cannot_stand(sort: str) -> Invalid:
    detail = f"Nothing was stored: a standing answer never covers {sort}. Answer just this once."
    return Invalid(detail, field="standing", code="cannot_stand")


def _is_allowed(standing: StandingAnswer, team: Team) -> bool:
    row = standing.source
    policy = team.policy(row)
    return (
        policy.allows(standing.given_by.name)
        and policy.needed(options.match(row.options, standing.verdict)) == 1
    )


def _end(
    found: QuerySet[StandingAnswer],
    ending: Ending,
    *,
    by: Person | None,
    via: Route,
    see: Blocker | None = None,
) -> None:
    now = timezone.now()
    for standing in found.order_by("pk"):
        if standing.expires_at <= now:
            save_fields(standing, ended_at=standing.expires_at)
            continue
        save_fields(standing, ended_at=now, ending=ending)
        detail = WHY_ENDED[ending] + (f", on {see}" if see else "")
        record_event(standing.source, Event.STANDING_ENDED, by=by, via=via, detail=detail)
