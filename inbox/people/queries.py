"""Looking up people."""

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from inbox.core.errors import NotFound
from inbox.core.tokens import sha256_hex
from inbox.models import Person, Role, SignInLink


def all_people() -> list[Person]:
    """Deactivated ones last. `has_link` says whether a sign-in link of theirs is still unused."""
    links = SignInLink.objects.filter(person=OuterRef("pk"), expires_at__gt=timezone.now())
    people = Person.objects.select_related("sign_on").annotate(has_link=Exists(links))
    return sorted(people, key=lambda person: (not person.is_active, person.name.casefold()))


def one_person(person_id: int) -> Person:
    for person in Person.objects.filter(pk=person_id):
        return person
    raise NotFound("There is no such person.", field="person")


def person_of_link(token: str) -> Person:
    """Does not use the link up."""
    links = SignInLink.objects.filter(
        made_with_rights("made_by"),
        token_hash=sha256_hex(token),
        expires_at__gt=timezone.now(),
        person__is_active=True,
    )
    for link in links.select_related("person"):
        return link.person
    raise NotFound("This sign-in link has been used or has expired.")


def made_with_rights(maker: str) -> Q:
    """Checked at use too, for what was being made just as its maker lost their rights."""
    return Q(**{maker: None}) | Q(**{f"{maker}__role": Role.ADMIN, f"{maker}__is_active": True})
