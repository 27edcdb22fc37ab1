"""What every write shares: its transaction, its locks and its event."""

import hashlib
import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from datetime import datetime
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from django.db import OperationalError, connection, models, transaction
from django.utils import timezone

from inbox.models import Blocker, Event, Filer, Person
from inbox.models.statements import Prepared, Slot, execute, insert, update
from inbox.queries.blockers import find, how_it_was_settled
from inbox.rules.errors import Conflict, Forbidden
from inbox.rules.vocabulary import Route

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# SQLite's own lock makes waiting writers poll. Queueing here keeps the slowest write several times faster.
_sqlite_writer = threading.RLock()
_DEADLOCK = "40P01"
_DEADLOCK_RETRIES = 2


def write(action: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Runs an action in a transaction, and again if PostgreSQL chose it as the loser of a deadlock."""

    @wraps(action)
    def in_transaction(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        retries = 0 if connection.in_atomic_block else _DEADLOCK_RETRIES
        while True:
            try:
                with _sqlite_writer if connection.vendor == "sqlite" else nullcontext(), transaction.atomic():
                    return action(*args, **kwargs)
            except OperationalError as error:
                if not retries or getattr(error.__cause__, "sqlstate", None) != _DEADLOCK:
                    raise
                retries -= 1

    return in_transaction


def hold(*name: object) -> bool:
    """Takes a named lock until the transaction ends. True if what was read before may have changed since.

    SQLite needs no lock: it has one writer at a time.
    """
    if connection.vendor == "sqlite":
        return False
    number = int.from_bytes(hashlib.blake2b(repr(name).encode(), digest_size=8).digest(), signed=True)
    execute("SELECT pg_advisory_xact_lock(%s)", [number])
    return True


def locking_blockers() -> models.QuerySet[Blocker]:
    # The weaker lock lets other transactions go on adding rows that point at these.
    return Blocker.objects.select_for_update(no_key=True, of=["self"])


_locking_by_id = Prepared(lambda: locking_blockers().filter(pk=Slot("id")))


def lock(blocker_id: int, *, of: Filer | None = None) -> Blocker:
    """The row as it is now, locked until the transaction ends. With `of`, only if it is that filer's."""
    return find(blocker_id, reader=of, using=_locking_by_id)


def change(row: models.Model, **values: Any) -> None:
    """Sets and saves only these columns."""
    for name, value in values.items():
        setattr(row, name, value)
    update(row, tuple(values))


def record(
    blocker: Blocker | None,
    kind: str,
    *,
    by: Person | Filer | None,
    via: Route,
    detail: str = "",
    question: dict[str, Any] | None = None,
) -> None:
    """`by` is None when the inbox itself acts."""
    about, actor, now = blocker.pk if blocker else None, by.name if by else "", timezone.now()
    insert(Event(blocker_id=about, kind=kind, at=now, actor=actor, via=via, detail=detail, question=question))


def record_for_each(ids: Sequence[int], kind: str, *, at: datetime, detail: str = "") -> None:
    events = (Event(blocker_id=pk, kind=kind, at=at, via=Route.ENGINE, detail=detail) for pk in ids)
    Event.objects.bulk_create(events, batch_size=1000)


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
