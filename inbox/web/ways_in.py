"""Which ways of signing in work at present."""

from inbox.config import current
from inbox.core.state import inbox_state
from inbox.models import Person


def passwords_are_on() -> bool:
    """They are off only for the provider that was in use, so changing the settings cannot lock the inbox."""
    config = current()
    return not config.sign_on_is_on or inbox_state().passwords_off_for != config.oidc_issuer


def is_linked(person: Person) -> bool:
    """To an account at the provider that is in use."""
    config = current()
    return config.sign_on_is_on and hasattr(person, "sign_on") and person.sign_on.issuer == config.oidc_issuer


def needs_a_link(person: Person) -> bool:
    """Whether, once signed out, they have no other way back in."""
    return not (is_linked(person) or (person.has_usable_password() and passwords_are_on()))
