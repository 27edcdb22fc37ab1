"""Who may come in by single sign-on, and whether passwords work beside it."""

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from inbox.config import current
from inbox.core.errors import Conflict, Forbidden, Invalid
from inbox.core.events import record_setting
from inbox.core.state import update_inbox_state
from inbox.core.transactions import advisory_lock, atomic_write, save_fields
from inbox.core.vocabulary import Route
from inbox.models import Person, SignOn
from inbox.people.client import Identity
from inbox.people.queries import made_with_rights, one_person
from inbox.web.ways_in import is_linked

MAX_EMAIL = 254


@atomic_write
def invite_by_email(*, person_id: int, email: str, via: Route, by: Person | None = None) -> Person:
    """Replaces an earlier invitation, or a link to a former provider. An empty `email` withdraws it."""
    email = _read_email(email)
    advisory_lock("people")
    person = one_person(person_id)
    if not person.is_active:
        raise Conflict(f"{person.name} is deactivated. Reactivate them first.", code="deactivated")
    if is_linked(person):
        raise Conflict(f"{person.name} is already linked. Unlink them first.", code="linked")
    if email and (other := SignOn.objects.filter(email=email).exclude(person=person).first()):
        raise Conflict(f"{other.person.name} already has that email address.", field="email")
    SignOn.objects.filter(person=person).delete()
    if email:
        SignOn.objects.create(person=person, email=email, invited_by=by)
    record_setting(
        f"invited {person.name} as {email}" if email else f"withdrew the invitation of {person.name}",
        by=by,
        via=via,
    )
    return person


@atomic_write
def admit(identity: Identity) -> Person:
    """The person with this issuer and subject, or else the one who was invited by this verified address."""
    advisory_lock("people")
    active = SignOn.objects.filter(person__is_active=True).select_related("person")
    if known := active.filter(issuer=identity.issuer, subject=identity.subject).first():
        _follow_email(known, identity)
        return known.person
    # Said before any look-up, so that an address that anyone can claim reveals nothing about the team.
    if not (identity.email and identity.is_verified):
        raise Forbidden(
            "The provider has not verified your email address, so no invitation can be matched to it. "
            "Sign in another way, and link your account in Settings."
        )
    invitation = active.filter(made_with_rights("invited_by"), email=_lowered(identity.email)).first()
    if not invitation:
        raise Forbidden(f"There is no invitation for {identity.email}. Ask an admin of this inbox for one.")
    if invitation.subject:
        raise Forbidden(
            f"The invitation for {identity.email} was taken up by another account, or at another provider. "
            "Ask an admin of this inbox for a new one."
        )
    _bind(invitation.person, identity)
    return invitation.person


@atomic_write
def link_own_account(*, person: Person, identity: Identity) -> None:
    """No address is needed: the person has just proved that both accounts are theirs."""
    advisory_lock("people")
    person = one_person(person.pk)
    if not person.is_active:
        raise Forbidden("Your account is deactivated.")
    if is_linked(person):
        raise Conflict("You are already linked. An admin can unlink you.", code="linked")
    if SignOn.objects.filter(issuer=identity.issuer, subject=identity.subject).exists():
        raise Conflict("That account at the provider is already linked to someone else here.", code="linked")
    _bind(person, identity)


@atomic_write
def allow_passwords(*, allowed: bool, by: Person, via: Route) -> None:
    """Stored passwords are kept, so they work again when single sign-on is removed."""
    advisory_lock("people")
    if not allowed and not current().sign_on_is_on:
        raise Conflict("Passwords can be turned off only while single sign-on is on.")
    if not allowed and not is_linked(one_person(by.pk)):
        raise Conflict("Link your own account first, in Settings > Account. That shows that sign-on works.")
    update_inbox_state(passwords_off_for="" if allowed else current().oidc_issuer)
    record_setting(f"turned passwords {'on' if allowed else 'off'}", by=by, via=via)


def _bind(person: Person, identity: Identity) -> None:
    sign_on, _ = SignOn.objects.get_or_create(person=person)
    save_fields(sign_on, issuer=identity.issuer, subject=identity.subject, invited_by=None)
    record_setting(f"linked their account at {identity.issuer}", by=person, via=Route.WEB)


def _follow_email(sign_on: SignOn, identity: Identity) -> None:
    """The address is only a label now. Keeping it current frees the old one for somebody else."""
    email = _lowered(identity.email)
    if identity.is_verified and email != sign_on.email:
        save_fields(sign_on, email="" if SignOn.objects.filter(email=email).exists() else email)


def _read_email(text: str) -> str:
    email = text.strip()
    try:
        if len(email) > MAX_EMAIL or not email.isprintable():
            raise ValidationError("")
        if email:
            validate_email(email)
    except ValidationError:
        raise Invalid("The email address must look like ana@example.com.", field="email") from None
    return _lowered(email)


def _lowered(email: str) -> str:
    """ASCII only: `str.lower` would turn the Kelvin sign into the k of somebody else's address."""
    return email.encode().lower().decode()
