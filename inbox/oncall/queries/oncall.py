"""Who is on call, who can be texted, and what is wrong with paging."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from django.db.models import Count

from inbox.blockers.queries.approvals import Team, approvals_of
from inbox.config import current
from inbox.core.ids import listed
from inbox.models import Blocker, Chain, DeliveryStatus, Override, PageState, Person, Phone, RotaMember, Text
from inbox.oncall.rules.rota import starting_with
from inbox.oncall.sms.rules.twilio_errors import ErrorCategory

NOBODY_ON_CALL = "Nobody is on call."
NOBODY_CAN_SETTLE = "Nobody on the rota can settle it."
_WOULD_PAGE_NOBODY = "Nobody is on call, so an urgent row would page nobody."
_ROWS_NAMED = 5


def members() -> list[RotaMember]:
    return list(RotaMember.objects.select_related("rota", "person__phone").order_by("position"))


def chain_at(now: datetime) -> list[Person]:
    """Whoever is on call, then the rest in order, whether or not they can be texted."""
    in_order = members()
    turn = in_order[0].rota.turn + in_order[0].rota.schedule.shift_at(now) if in_order else 0
    overrides = Override.objects.filter(ends_at__gt=now, starts_at__lte=now).select_related("person__phone")
    newest = sorted(overrides, key=lambda override: override.pk)[-1:]
    people = [override.person for override in newest] + [m.person for m in starting_with(in_order, turn)]
    return list(dict.fromkeys(people))


def on_call_now(now: datetime) -> Person | None:
    return next((person for person in chain_at(now) if person.can_answer), None)


def reachable_chain(now: datetime) -> list[Person]:
    return [person for person in chain_at(now) if not why_unreachable(person)]


def chain_for(row: Blocker, now: datetime) -> list[Person]:
    return chains_for([row], now)[row.pk]


def chains_for(rows: Sequence[Blocker], now: datetime) -> dict[int, list[Person]]:
    """For each row: those of the rota who can help to settle it, then its named approvers off the rota."""
    team, on_the_rota, given = Team(), chain_at(now), approvals_of(rows)
    found = {}
    for row in rows:
        policy, approved = team.policy(row), {each.person_id for each in given[row.pk]}
        named = [] if policy.approvers is None else team.approvers(row)
        in_order = dict.fromkeys([*on_the_rota, *sorted(named, key=lambda each: not each.is_here(now))])
        found[row.pk] = [each for each in in_order if policy.allows(each.name) and each.pk not in approved]
    return found


def phone_of(person: Person) -> Phone:
    """Unsaved, if they have never entered a number."""
    return getattr(person, "phone", None) or Phone(person_id=person.pk)


def why_unreachable(person: Person) -> str:
    """The rest of a sentence that starts with their name, or nothing if they can be paged."""
    phone = phone_of(person)
    if not person.is_active:
        return "is deactivated"
    if not person.can_answer:
        return "is a viewer, and cannot answer"
    if not phone.number:
        return "has no confirmed phone number"
    if phone.opted_out:
        return "has opted out by texting STOP, until they text START"
    if phone.error_category is ErrorCategory.NUMBER:
        return f"takes no texts: {phone.fault[0].lower()}{phone.fault[1:].rstrip('.')}"
    return ""


def paging_warnings(now: datetime, *, for_admin: bool) -> list[str]:
    """Sentences for the banner. An inbox that does not use SMS gets none until a row is urgent."""
    warnings = _unattended_row_warnings()
    if not current().sms_is_on:
        return warnings
    people = chain_at(now)
    if not people:
        # If a row's warning already gives this cause, add the advice to it instead of repeating it.
        cause = next((said for said in warnings if said.endswith(NOBODY_ON_CALL)), _WOULD_PAGE_NOBODY)
        warnings = [*(said for said in warnings if said != cause), f"{cause} Add someone to the rota."]
    for position, person in enumerate(people):
        # After the first person, warn only about those who have confirmed a number.
        was_reachable = person.can_answer and phone_of(person).number
        if (why := why_unreachable(person)) and (position == 0 or was_reachable):
            warnings.append(f"Unreachable: {person.name} {why}.")
    faults = set_up_faults()
    if for_admin:
        warnings += [f"Texts are failing. {fault}" for fault in faults]
    elif faults:
        warnings.append("Texts are failing because of how Twilio is set up. Tell an admin.")
    return warnings


def set_up_faults() -> list[str]:
    faulty = Phone.objects.exclude(fault="").filter(person__is_active=True)
    return sorted({phone.fault for phone in faulty if phone.error_category is ErrorCategory.SET_UP})


def pages_by_fate() -> dict[str, int]:
    """A text that lists several rows counts once."""
    counts = Text.objects.filter(purpose=Text.PAGE).values_list("fate").annotate(Count("pk"))
    return dict.fromkeys(DeliveryStatus.values, 0) | dict(counts)


def _unattended_row_warnings() -> list[str]:
    live = Chain.objects.filter(live=True).values_list(
        "blocker_id", "blocker__page_state", "blocker__page_note"
    )
    unanswered, unpaged = [], defaultdict(list)
    for pk, state, note in sorted(live):
        if state == PageState.UNANSWERED:
            unanswered.append(pk)
        elif state == PageState.NOT_PAGED:
            unpaged[note].append(pk)
    said = {"Paged, and nobody answered.": unanswered, **unpaged}
    return [f"Urgent {listed(ids, _ROWS_NAMED)}: {note}" for note, ids in said.items() if ids]
