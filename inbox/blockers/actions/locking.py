"""Locking a blocker, and what must hold before a person changes it."""

from django.db import models

from inbox.blockers.queries.blockers import how_it_was_settled, only_readable
from inbox.core.errors import Conflict, Forbidden
from inbox.models import Blocker, Filer, Person


def blockers_for_update() -> models.QuerySet[Blocker]:
    # `no_key` does not block inserts of events and other rows with a foreign key to these.
    return Blocker.objects.select_for_update(no_key=True, of=["self"])


def lock_blocker(blocker_id: int, *, of: Filer | None = None) -> Blocker:
    """The row as it is now, locked until the transaction ends. With `of`, only if it is that filer's."""
    return only_readable(blockers_for_update().filter(pk=blocker_id), reader=of)


def require_responder(person: Person) -> None:
    if not person.can_answer:
        raise Forbidden("A viewer can read, but cannot answer or change anything. Ask an admin for the role.")


def require_open(blocker: Blocker, revision: int | None = None) -> None:
    if not blocker.is_open:
        raise Conflict(how_it_was_settled(blocker), code="not_open")
    if revision is not None and revision != blocker.revision:
        why = "has changed or reopened since" if revision < blocker.revision else "has not reached"
        raise Conflict(
            f"{blocker} {why} revision {revision}: it is at revision {blocker.revision}. "
            "Read it again before you answer.",
            field="revision",
            code="stale_revision",
        )
