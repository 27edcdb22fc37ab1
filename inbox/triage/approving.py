"""A verdict from a page, on a row that others may have approved. It never replaces theirs unawares."""

from dataclasses import replace

from inbox.blockers.actions.answering import give_verdict
from inbox.blockers.actions.approvals import withdraw_approval
from inbox.blockers.actions.locking import lock_blocker
from inbox.blockers.queries.approvals import approvals_of
from inbox.blockers.queries.serializers import proposal_of
from inbox.blockers.rules.options import is_no, match
from inbox.core.errors import Conflict
from inbox.core.names import listing
from inbox.core.transactions import atomic_write
from inbox.core.vocabulary import Route
from inbox.models import Blocker, Person
from inbox.triage.doors import Target
from inbox.triage.queries.who import proposal_stamp
from inbox.triage.typed import Typed


@atomic_write
def answer(target: Target, word: str, *, by: Person, joins: str = "", restarts: str = "") -> Blocker:
    """`joins` and `restarts` name the proposal that the person saw, and means to add to or replace."""
    row, typed = lock_blocker(target.blocker_id), target.typed
    stamp, proposal = proposal_stamp(row), proposal_of(row)
    values: dict[str, object] = dict(typed.values)
    edit = typed.exact_edit(row)
    if joins and target.is_current(row):
        if proposal is None or joins != stamp:
            raise Conflict(
                f"Nothing was sent: the approval that you read on {row} has been withdrawn or replaced. "
                "Read the row again.",
                code="other_proposal",
            )
        theirs = {name: value for name, value in proposal["values"].items() if value is not None}
        values = theirs | {name: value for name, value in typed.values.items() if value.strip()}
        edit = proposal["body"] if edit is None else edit
    names = listing([each.person.name for each in approvals_of([row])[row.pk]])
    after = give_verdict(
        blocker_id=row.pk,
        revision=target.revision,
        digest=target.digest,
        word=word,
        note=typed.note,
        values=values,
        edit=edit,
        standing_for=typed.standing,
        by=by,
        via=Route.WEB,
    )
    # Only the action can compare secrets, so it goes first, and a refusal here rolls it back.
    is_added = proposal_stamp(after) == stamp if after.is_open else bool(after.proposal)
    if proposal is None or is_added or is_no(match(row.options, word)):
        return after
    if joins:
        raise Conflict(
            f"Nothing was sent: an edit, value or secret that you typed on {row} differs from what {names} "
            "approved. Clear or correct it to approve the same.",
            code="other_proposal",
        )
    if restarts != stamp:
        effect = "start the count again" if after.is_open else "settle the row without that approval"
        raise Conflict(
            f"Nothing was sent: {names} approved another word, edit or value on {row}, and yours would "
            f"{effect}. In the open row, approve the same, or tick that yours replaces it.",
            code="other_proposal",
        )
    return after


@atomic_write
def withdraw(*, blocker_id: int, by: Person) -> Typed:
    """Returns what went with the approval, to go back to its boxes."""
    row = lock_blocker(blocker_id)
    proposal, given = proposal_of(row), approvals_of([row])[row.pk]
    withdraw_approval(blocker_id=blocker_id, by=by, via=Route.WEB)
    typed = Typed.from_parts(row, proposal["values"], proposal["body"]) if proposal else Typed()
    return replace(typed, note=next(each.note for each in given if each.person_id == by.pk))
