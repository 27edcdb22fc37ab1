"""What is wrong with paging, for the banner over the table."""

from collections import defaultdict
from datetime import datetime

from inbox.config import current
from inbox.core.ids import listed
from inbox.models import Chain, PageState, Phone
from inbox.oncall.queries.oncall import NOBODY_ON_CALL, chain_at
from inbox.oncall.queries.ways import phone_of, why_unreachable
from inbox.oncall.sms.rules.twilio_errors import ErrorCategory

_WOULD_PAGE_NOBODY = "Nobody is on call, so an urgent row would page nobody."
_ROWS_NAMED = 5


def paging_warnings(now: datetime, *, for_admin: bool) -> list[str]:
    """Sentences for the banner. An inbox that uses neither SMS nor chat gets none until a row is urgent."""
    warnings = _unattended_row_warnings()
    if not current().can_page:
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
