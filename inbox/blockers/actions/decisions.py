"""Choices that agents made on their own, and their reversal."""

from django.utils import timezone

from inbox.blockers.actions import idempotency
from inbox.blockers.actions.locking import require_responder
from inbox.blockers.rules.bodies import DecisionBody, ReturnBody
from inbox.core.errors import Conflict, NotFound
from inbox.core.events import record_event
from inbox.core.inputs import evidence, label, read
from inbox.core.masking import mask
from inbox.core.transactions import atomic_write, save_fields
from inbox.core.vocabulary import Route
from inbox.models import Decision, Event, Filer, Person, Receipt


def record_decision(
    *, filer: Filer, body: DecisionBody, via: Route, idempotency_key: str = ""
) -> tuple[Decision, bool]:
    """The decision, and whether it is new rather than the retry of one."""
    if body.changes_scope or body.crosses_boundary:
        field, does = ("crosses_boundary", "crosses a boundary")
        if body.changes_scope:
            field, does = ("changes_scope", "changes what the item delivers")
        detail = f"A choice that {does} is not yours to make: stop, and file a blocker."
        raise Conflict(detail, field=field, code="file_a_blocker")
    receipt = idempotency.receipt_for(idempotency_key, filer=filer, body=body)
    decision = Decision(
        agent=filer.agent,
        instance=filer.instance,
        chose=mask(body.chose),
        rejected=mask(body.rejected),
        why=evidence(body.why).strip(),
        item=label(body.item) or None,
        costly_to_undo=body.costly_to_undo,
        created_at=timezone.now(),
    )
    return _store(decision, receipt, filer, via)


@atomic_write
def _store(decision: Decision, receipt: Receipt | None, filer: Filer, via: Route) -> tuple[Decision, bool]:
    if earlier_id := idempotency.earlier_result(receipt):
        return Decision.objects.get(pk=earlier_id), False
    decision.save()
    record_event(None, Event.DECISION, by=filer, via=via, detail=f"recorded decision {decision.pk}")
    idempotency.save_receipt(receipt, decision.pk)
    return decision, True


@atomic_write
def reverse_decision(*, decision_id: int, note: str, by: Person, via: Route) -> Decision:
    require_responder(by)
    note = read(ReturnBody, {"note": note}).note
    decision = Decision.objects.select_for_update().filter(pk=decision_id).first()
    if decision is None:
        raise NotFound("There is no such decision.", field="id")
    if decision.reversed_by:
        raise Conflict(f"{decision.reversed_by.name} has already reversed this decision.", code="reversed")
    save_fields(decision, reversed_by=by, reversed_at=timezone.now(), reversal_note=note)
    record_event(None, Event.DECISION, by=by, via=via, detail=f"reversed decision {decision.pk}")
    return decision
