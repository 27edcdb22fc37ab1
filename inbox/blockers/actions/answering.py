"""A person's answer. The browser, the API and an SMS reply all come through here."""

from django.utils import timezone

from inbox import hooks
from inbox.blockers.actions import lifecycle
from inbox.blockers.actions.locking import lock_blocker, require_open, require_responder
from inbox.blockers.queries.blockers import how_it_was_settled, open_twin
from inbox.blockers.rules import options
from inbox.blockers.rules.bodies import ReturnBody, VerdictBody
from inbox.core.errors import Conflict
from inbox.core.events import record_event
from inbox.core.inputs import read
from inbox.core.transactions import atomic_write
from inbox.core.vocabulary import Route, Status
from inbox.models import Blocker, Event, Person


@atomic_write
def give_verdict(
    *, blocker_id: int, word: str, revision: int, by: Person, via: Route, note: str = "", digest: str = ""
) -> Blocker:
    require_responder(by)
    note = read(VerdictBody, {"verdict": word, "note": note}).note
    blocker = lock_blocker(blocker_id)
    if digest and digest != blocker.digest and revision == blocker.revision:
        # A restore takes revisions back, so one number can come to stand for two questions.
        raise Conflict(
            f"{blocker} no longer asks what you read. Read it again before you answer.",
            field="digest",
            code="stale_revision",
        )
    same_word = bool(blocker.verdict) and options.folded(word) == options.folded(blocker.verdict)
    if same_word and blocker.answered_by_id == by.pk and revision == blocker.revision:
        # The same answer twice is harmless, but a second note would vanish in silence.
        if note.strip() not in ("", blocker.note.strip()):
            raise Conflict(f"{how_it_was_settled(blocker)} This note was not added.", code="not_open")
        return blocker
    require_open(blocker, revision)
    verdict = options.match(blocker.options, word)["word"]
    _answer(blocker, Status.ANSWERED, by=by, verdict=verdict, note=note)
    record_event(blocker, Event.ANSWERED, by=by, via=via, detail=f"{verdict}: {note}" if note else verdict)
    return blocker


@atomic_write
def send_back(*, blocker_id: int, note: str, revision: int | None, by: Person, via: Route) -> Blocker:
    """For when no option fits. It approves nothing, so the revision may be left out."""
    require_responder(by)
    note = read(ReturnBody, {"note": note}).note
    blocker = lock_blocker(blocker_id)
    if blocker.answered_by_id == by.pk and not blocker.verdict and blocker.note == note:
        return blocker
    require_open(blocker, revision)
    _answer(blocker, Status.RETURNED, by=by, verdict="", note=note)
    record_event(blocker, Event.RETURNED, by=by, via=via, detail=note)
    return blocker


@atomic_write
def undo_answer(*, blocker_id: int, by: Person, via: Route) -> Blocker:
    require_responder(by)
    blocker = lock_blocker(blocker_id)
    if blocker.is_open:
        raise Conflict(f"{blocker} is open: there is no answer to undo.", code="not_answered")
    if not blocker.awaits_collection:
        why = "the agent has collected the answer" if blocker.collected_at else "it is closed"
        raise Conflict(f"{blocker} cannot be undone: {why}.", code="collected")
    if twin := open_twin(blocker).first():
        raise Conflict(f"{blocker} cannot be undone: the agent has since asked {twin}.", code="superseded")
    record_event(blocker, Event.UNDONE, by=by, via=via, detail=blocker.verdict or "sending it back")
    lifecycle.reopen(blocker)
    return blocker


def _answer(blocker: Blocker, status: Status, *, by: Person, verdict: str, note: str) -> None:
    lifecycle.settle(blocker, status, verdict=verdict, note=note, answered_by=by, answered_at=timezone.now())
    hooks.answered(blocker)
