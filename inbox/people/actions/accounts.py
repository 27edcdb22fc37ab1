"""What people change about themselves."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError

from inbox.config import readers
from inbox.core.errors import Invalid
from inbox.core.events import record_event
from inbox.core.inputs import read_typed
from inbox.core.transactions import atomic_write, save_fields
from inbox.core.vocabulary import Route
from inbox.models import Event, Person

MAX_PASSWORD = 1000


def set_password(*, person: Person, password: str, via: Route) -> None:
    """Ends the person's sessions. The caller renews the one in use."""
    if len(password) > MAX_PASSWORD or "\0" in password:
        raise Invalid(f"A password holds at most {MAX_PASSWORD:,} characters, and no NUL.", field="password")
    try:
        validate_password(password, person)
    except ValidationError as error:
        raise Invalid(" ".join(error.messages), field="password") from None
    # Hashing is slow on purpose, so it is done before the write lock is taken.
    _store_password(person, make_password(password), via)


@atomic_write
def _store_password(person: Person, hashed: str, via: Route) -> None:
    save_fields(person, password=hashed)
    record_event(None, Event.SETTINGS, by=person, via=via, detail="set their password")


@atomic_write
def set_time_zone(*, person: Person, name: str, via: Route) -> None:
    """An empty name means the inbox's own zone."""
    zone = (
        read_typed(readers.time_zone, name, what="The time zone", field="time_zone").key
        if name.strip()
        else ""
    )
    save_fields(person, time_zone=zone)
    record_event(
        None, Event.SETTINGS, by=person, via=via, detail=f"set their time zone to {zone or 'the default'}"
    )


@atomic_write
def revoke_personal_token(*, person: Person, token_id: int, via: Route) -> None:
    """Harmless to repeat, and never touches another person's token."""
    deleted, _ = person.tokens.filter(pk=token_id).delete()
    if deleted:
        record_event(None, Event.SETTINGS, by=person, via=via, detail="revoked a personal token")
