"""What a session knows of how it began. A recent sign-in may do more than an old one."""

from datetime import timedelta

from django.contrib.auth import login
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from inbox.models import Person

FRESH_FOR = timedelta(minutes=15)
SIGNED_IN_AT = "signed_in_at"
LINK_USED_AT = "link_used_at"


def sign_in(request: HttpRequest, person: Person) -> None:
    login(request, person, backend="django.contrib.auth.backends.ModelBackend")
    note_time(request, SIGNED_IN_AT)


def note_time(request: HttpRequest, key: str) -> None:
    request.session[key] = timezone.now().timestamp()


def is_recent(request: HttpRequest, key: str, within: timedelta = FRESH_FOR) -> bool:
    return bool(timezone.now().timestamp() - request.session.get(key, 0) <= within.total_seconds())


def stamp(request: HttpRequest, purpose: str) -> str:
    """Put into a page, it later proves that this session was shown that page."""
    return salted_hmac(
        f"inbox.people.{purpose}", request.session.session_key or "", algorithm="sha256"
    ).hexdigest()


def is_stamp(request: HttpRequest, purpose: str, given: str) -> bool:
    return constant_time_compare(given, stamp(request, purpose))
