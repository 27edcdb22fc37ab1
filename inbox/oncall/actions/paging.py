"""Starting and stopping an urgent row's pages. The engine does the rest, in `actions.chain`."""

from django.utils import timezone

from inbox.blockers.actions.approvals import require_approver
from inbox.blockers.actions.locking import blockers_for_update, lock_blocker, require_open, require_responder
from inbox.blockers.queries.approvals import Team
from inbox.core.durations import in_words
from inbox.core.errors import Conflict
from inbox.core.events import record_event
from inbox.core.signals import nudge
from inbox.core.transactions import atomic_write, save_fields
from inbox.core.vocabulary import Route, Status
from inbox.models import Blocker, Chain, Event, PageState, Person
from inbox.oncall.actions.chain import ROUNDS
from inbox.oncall.actions.texts import reschedule
from inbox.oncall.queries.limits import pages_by_any_way, throttled_until
from inbox.oncall.queries.oncall import chain_for
from inbox.oncall.queries.ways import ways_to, why_unreachable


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


def page_on(blocker: Blocker, *, anew: bool = True) -> None:
    """For an urgent row that needs other people. That ends an acknowledgement.

    With `anew`, people who have had all their turns get one more.
    """
    # The same chain, since a new one would count as the question being asked again.
    chain = blocker.chains.latest("pk")
    round_ = chain.round + (anew and chain.round >= ROUNDS)
    save_fields(chain, live=True, round=round_, due_at=timezone.now(), waits_for_people=False)
    if blocker.page_state in (PageState.ACKED, PageState.UNANSWERED):
        save_fields(blocker, page_state=PageState.PAGING, page_note="About to page another approver.")
    nudge()


def review_paging(blocker: Blocker) -> None:
    """After a change in who may answer a locked, open row."""
    if blocker.page_state == PageState.ACKED and not _acknowledged_by(blocker):
        page_on(blocker)
    elif blocker.page_state == PageState.UNANSWERED:
        paged = set(pages_by_any_way(blocker.pk).values_list("text__person_id", flat=True))
        others = (each for each in chain_for(blocker, timezone.now()) if each.pk not in paged)
        if not all(map(why_unreachable, others)):
            page_on(blocker, anew=False)
    elif blocker.urgent:
        reschedule(blocker.chains.all())


def review_all_paging() -> None:
    for blocker in blockers_for_update().filter(status=Status.OPEN, urgent=True).order_by("pk"):
        review_paging(blocker)


def stop_paging(blocker: Blocker) -> None:
    """For an urgent row that is settled, or is no longer urgent. The caller holds the row's lock."""
    _end_chain(blocker)
    save_fields(blocker, page_state=PageState.NONE, page_note="")


@atomic_write
def page_again(*, blocker_id: int, by: Person, via: Route) -> Blocker:
    """Starts from whoever is on call now, for a row whose paging has come to nothing."""
    require_responder(by)
    blocker = lock_blocker(blocker_id)
    require_open(blocker)
    if blocker.page_state not in (PageState.NOT_PAGED, PageState.UNANSWERED):
        why = blocker.page_note or "It is not urgent."
        raise Conflict(f"{blocker} was not paged again. {why}", code="not_unanswered")
    _require_someone_to_page(blocker)
    _end_chain(blocker)
    record_event(blocker, Event.PAGING, by=by, via=via, detail=f"{by.name} asked to page again.")
    start_paging(blocker, reopened=True)
    # The limit on how often a question may start paging is for agents, and holds only until this is set.
    blocker.chains.filter(live=True).update(texted_at=timezone.now())
    return blocker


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


def _require_someone_to_page(blocker: Blocker) -> None:
    now = timezone.now()
    ways = [(person, way) for person in chain_for(blocker, now) for way in ways_to(person)]
    if not ways:
        raise Conflict(f"{blocker} was not paged: nobody can be reached. It will be as soon as someone can.")
    lifts = [at for person, way in ways if (at := throttled_until(person, now, channel=way.channel))]
    if len(lifts) == len(ways):
        wait = in_words(min(lifts) - now)
        raise Conflict(f"{blocker} was not paged: everyone has had their limit of pages for another {wait}.")


def _end_chain(blocker: Blocker) -> None:
    blocker.chains.filter(live=True).update(live=False, due_at=None, waits_for_people=False, news="")


def _show_acknowledged(blocker: Blocker, name: str) -> None:
    save_fields(blocker, page_state=PageState.ACKED, page_note=f"Acknowledged by {name}.")


def _acknowledged_by(blocker: Blocker) -> str:
    """It lasts until the row reopens or gains an approval, or its giver may no longer answer.

    It lasts even if the row stops being urgent in between.
    """
    kinds = (Event.ACKED, Event.REOPENED, Event.UNDONE, Event.APPROVED)
    last = blocker.events.filter(kind__in=kinds).order_by("pk").last()
    if last is None or last.kind != Event.ACKED:
        return ""
    return last.actor if last.actor in [each.name for each in Team().approvers(blocker)] else ""
