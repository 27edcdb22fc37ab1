"""Who a token belongs to."""

from inbox.core.prepared import Prepared, Slot
from inbox.core.tokens import PERSON_PREFIX, sha256_hex
from inbox.models import Agent, Person

_agent_with = Prepared(lambda: Agent.objects.filter(token_hash=Slot("token_hash")))
_person_with = Prepared(lambda: Person.objects.filter(tokens__token_hash=Slot("token_hash"), is_active=True))


def holder_of(token: str) -> Agent | Person | None:
    holders = _person_with if token.startswith(PERSON_PREFIX) else _agent_with
    found = holders(token_hash=sha256_hex(token))
    return found[0] if found else None
