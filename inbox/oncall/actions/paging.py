"""Starting and stopping an urgent row's pages. The engine does the rest, in `actions.chain`."""

from django.utils import timezone

from inbox.blockers.actions.approvals import require_approver
from inbox.blockers.actions.locking import lock_blocker, require_open, require_responder
from inbox.core.errors import Conflict
from inbox.core.events import record_event
from inbox.core.signals import nudge
from inbox.core.transactions import atomic_write, save_fields
from inbox.core.vocabulary import Route
from inbox.models import Blocker, Chain, Event, PageState, Person


def start_paging(blocker: Blocker, *, reopened: bool = False) -> None:
    """For an open row that is filed as urgent or becomes so, and an urgent row that reopens.

    The caller holds the row's lock.
    """
    if not reopened and (name := _acknowledged_by(blocker)):
        _show_acknowledged(blocker, name)
        return
    now = timezone.now()
    Chain.objects.create(
        blocker=blocker,
        agent_id=blocker.agent_id,
        fingerprint=blocker.fingerprint,
        due_at=now,
        created_at=now,
    )
    save_fields(blocker, page_state=PageState.PAGING, page_note="About to page the person on call.")
    nudge()


def page_on(blocker: Blocker) -> None:
    """For an urgent row whose approvals have changed, and are not enough. That ends an acknowledgement."""
    chain = blocker.chains.latest("pk")
    # The same chain, since a new one would count as the question being asked again.
    save_fields(chain, live=True, due_at=timezone.now(), waits_for_people=False)
    if blocker.page_state in (PageState.ACKED, PageState.UNANSWERED):
        save_fields(blocker, page_state=PageState.PAGING, page_note="About to page another approver.")
    nudge()


def stop_paging(blocker: Blocker) -> None:
    """For an urgent row that is settled, or is no longer urgent. The caller holds the row's lock."""
    _end_chain(blocker)
    save_fields(blocker, page_state=PageState.NONE, page_note="")


@atomic_write
def acknowledge(*, blocker_id: int, by: Person, via: Route) -> Blocker:
    """Stops the paging and leaves the row open. The first acknowledgement stands."""
    require_responder(by)
    blocker = lock_blocker(blocker_id)
    require_open(blocker)
    if not blocker.urgent:
        raise Conflict(f"{blocker} is not urgent, so nobody is being paged for it.", code="not_urgent")
    require_approver(blocker, by)
    if blocker.approvals.filter(person=by).exists():
        raise Conflict(
            f"You have approved {blocker}, and it pages on until someone else has.", code="approved"
        )
    if blocker.page_state != PageState.ACKED:
        _end_chain(blocker)
        _show_acknowledged(blocker, by.name)
        record_event(blocker, Event.ACKED, by=by, via=via)
    return blocker


def _end_chain(blocker: Blocker) -> None:
    blocker.chains.filter(live=True).update(live=False, due_at=None, waits_for_people=False, news="")


def _show_acknowledged(blocker: Blocker, name: str) -> None:
    save_fields(blocker, page_state=PageState.ACKED, page_note=f"Acknowledged by {name}.")


def _acknowledged_by(blocker: Blocker) -> str:
    """It lasts until the row reopens or gains an approval, even if the row stops being urgent in between."""
    last = (
        blocker.events.filter(kind__in=(Event.ACKED, Event.REOPENED, Event.UNDONE, Event.APPROVED))
        .order_by("pk")
        .last()
    )
    return last.actor if last and last.kind == Event.ACKED else ""
