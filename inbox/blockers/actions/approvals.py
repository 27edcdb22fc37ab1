"""Approvals that wait for more. The caller of each step that is not an action holds the row's lock."""

from collections.abc import Sequence

from inbox import hooks
from inbox.blockers.actions.locking import blockers_for_update, lock_blocker, require_open, require_responder
from inbox.blockers.queries.approvals import Team, approvals_of
from inbox.blockers.rules import options
from inbox.blockers.rules.approvals import Policy
from inbox.core.errors import Conflict, Forbidden, Invalid
from inbox.core.events import record_event
from inbox.core.names import listing
from inbox.core.transactions import atomic_write, save_fields
from inbox.core.vocabulary import Route, Status
from inbox.models import Approval, Blocker, Event, Filer, Person


def require_approver(row: Blocker, person: Person) -> Policy:
    """An admin is no exception: they can change the rule, which is on record."""
    team = Team()
    if not (policy := team.policy(row)).allows(person.name):
        names = [each.name for each in team.approvers(row)]
        who = f"Only {listing(names)} may" if names else "Until an admin mends its approvers, nobody may"
        raise Forbidden(f"{who} answer {row}.", code="not_an_approver")
    return policy


def require_reachable(row: Blocker) -> None:
    """For what a filing asks. An admin's rule alone refuses no filing: the row then tells the admin."""
    if row.restricted and (why := Team().shortfall(row)):
        field = "approvers" if row.approvers else "options"
        raise Invalid(
            f"With these `{field}` the row could never be approved: {why}.", field=field, code="unreachable"
        )


@atomic_write
def withdraw_approval(*, blocker_id: int, by: Person, via: Route) -> Blocker:
    require_responder(by)
    row = lock_blocker(blocker_id)
    require_open(row)
    if not (own := [each for each in approvals_of([row])[row.pk] if each.person_id == by.pk]):
        raise Conflict(f"{row} has no approval of yours to withdraw.", code="not_approved")
    record_event(row, Event.APPROVAL_WITHDRAWN, by=by, via=via)
    _remove(row, own)
    return row


def clear(row: Blocker, why: str, *, by: Person | Filer | None, via: Route) -> None:
    _void(row, approvals_of([row])[row.pk], why, by=by, via=via)


def forget(row: Blocker) -> None:
    """For a row that is settled without them, or reopens. Its history still has them."""
    if row.proposal:
        row.approvals.all().delete()
        save_fields(row, proposal=None)


def void_the_unentitled(row: Blocker, team: Team, *, by: Person | None, via: Route) -> None:
    """Brings an open row's approvals in line with the people and the rules as they are now."""
    if not row.proposal:
        return
    needed = team.policy(row).needed(options.match(row.options, row.proposal["word"]))
    if needed != row.proposal["needed"]:
        save_fields(row, proposal=row.proposal | {"needed": needed})
    able = {person.pk for person in team.approvers(row)}
    lapsed = [each for each in approvals_of([row])[row.pk] if each.person_id not in able]
    _void(row, lapsed, "they may no longer answer it", by=by, via=via)


def review_pending(*, by: Person | None, via: Route) -> None:
    """After a change of people or rules. For good: getting the right back brings no approval back."""
    team = Team()
    for row in blockers_for_update().filter(status=Status.OPEN, proposal__isnull=False).order_by("pk"):
        void_the_unentitled(row, team, by=by, via=via)


def _void(row: Blocker, gone: Sequence[Approval], why: str, *, by: Person | Filer | None, via: Route) -> None:
    if gone:
        names = listing([each.person.name for each in gone])
        record_event(row, Event.APPROVAL_VOIDED, by=by, via=via, detail=f"of {names}, since {why}")
        _remove(row, gone)


def _remove(row: Blocker, gone: Sequence[Approval]) -> None:
    row.approvals.filter(pk__in=[each.pk for each in gone]).delete()
    if not row.approvals.exists():
        save_fields(row, proposal=None)
    if row.urgent:
        hooks.needs_other_approvers(row)
