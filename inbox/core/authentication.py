"""Letting a token in: who it is, and whether it is within its rate."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from inbox.config import current
from inbox.core.errors import NotSignedIn, TooMany
from inbox.core.names import read_instance
from inbox.core.prepared import Prepared, Slot
from inbox.core.tokens import PERSON_PREFIX, sha256_hex
from inbox.models import Agent, Filer, Person, Reader

# For each valid token: how many requests it may still make, and when that was counted. Kept by each process.
_allowances: dict[str, tuple[float, float]] = {}
_counting = threading.Lock()
_working_for = threading.local()
# So many seconds of CPU use up a token's minute. Of each request, the first few hundredths are free.
_COSTLY_SECONDS_A_MINUTE, _FREE_SECONDS = 6, 0.05
_agent_with = Prepared(lambda: Agent.objects.filter(token_hash=Slot("token_hash")))
_person_with = Prepared(lambda: Person.objects.filter(tokens__token_hash=Slot("token_hash"), is_active=True))


def holder_of(token: str) -> Agent | Person | None:
    holders = _person_with if token.startswith(PERSON_PREFIX) else _agent_with
    found = holders(token_hash=sha256_hex(token))
    return found[0] if found else None


def admit(token: str, *, instance_header: str = "", counts: bool = True) -> Reader:
    """`counts` is false for the second half of a parked wait, which is the same request."""
    holder = holder_of(token)
    if holder is None:
        raise NotSignedIn(
            "This token is not valid. It may have been rotated or revoked.", field="Authorization"
        )
    _working_for.token_hash = sha256_hex(token)
    if counts:
        _count_request(_working_for.token_hash)
    return Filer(holder, read_instance(instance_header)) if isinstance(holder, Agent) else holder


@contextmanager
def charging_for_time() -> Iterator[None]:
    """Costly work counts as many requests, against the token that is admitted within."""
    _working_for.token_hash, began = "", time.thread_time()
    try:
        yield
    finally:
        seconds = time.thread_time() - began - _FREE_SECONDS
        if seconds > 0 and _working_for.token_hash in _allowances:
            cost = current().requests_per_minute * seconds / _COSTLY_SECONDS_A_MINUTE
            with _counting:
                in_hand, counted_at = _allowances[_working_for.token_hash]
                _allowances[_working_for.token_hash] = (in_hand - cost, counted_at)


def _count_request(token_hash: str) -> None:
    limit = current().requests_per_minute
    if not limit:
        return
    per_second = limit / 60
    with _counting:
        now = time.time()
        in_hand, counted_at = _allowances.get(token_hash, (limit, now))
        in_hand = min(limit, in_hand + max(0, now - counted_at) * per_second)
        _allowances[token_hash] = (in_hand - 1 if in_hand >= 1 else in_hand, now)
    if in_hand < 1:
        raise TooMany(
            f"This token is past its {limit} requests a minute (INBOX_REQUESTS_PER_MINUTE). "
            "One that is costly to read counts as many.",
            code="rate_limited",
            retry_after=math.ceil((1 - in_hand) / per_second),
        )
