"""One's own password, time zone and tokens."""

from datetime import timedelta
from typing import Any

from django.contrib.auth import authenticate, update_session_auth_hash
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.utils import timezone

from inbox.config import current
from inbox.core.errors import Invalid
from inbox.core.inputs import MAX_LABEL
from inbox.core.links import base_url
from inbox.core.vocabulary import Route
from inbox.core.zones import zone_names
from inbox.people.actions import accounts
from inbox.people.actions.people import issue_token
from inbox.web import forms
from inbox.web.access import LINK_USED_AT, PageRequest

# A sign-in link is how a forgotten password is replaced, so for a while it stands in for the old one.
_LINK_VOUCHES_FOR = timedelta(minutes=15)


def account(request: PageRequest) -> HttpResponseBase:
    steps = {"password": _password, "time-zone": _time_zone, "token": _token, "revoke": _revoke}
    return forms.serve(request, _show, steps)


def _show(request: PageRequest, **shown: Any) -> HttpResponse:
    return forms.page(
        request,
        "settings/account",
        needs_old_password=_needs_old_password(request),
        zones=zone_names(request.user.time_zone),
        inbox_zone=current().time_zone.key,
        tokens=request.user.tokens.order_by("pk"),
        base_url=base_url(),
        **shown,
    )


def _password(request: PageRequest) -> HttpResponse:
    person, old, new = request.user, request.POST.get("old_password", ""), request.POST.get("password", "")
    # Through the sign-in backends, so that guesses here are throttled as they are there.
    if _needs_old_password(request) and not authenticate(request, username=person.name, password=old):
        raise Invalid("That is not your current password.", field="old_password")
    if new != request.POST.get("password_again", ""):
        raise Invalid("The two new passwords differ.", field="password_again")
    accounts.set_password(person=person, password=new, via=Route.WEB)
    update_session_auth_hash(request, person)
    request.session.pop(LINK_USED_AT, None)
    return forms.done(request, "Your password is set. Your other devices are signed out.")


def _time_zone(request: PageRequest) -> HttpResponse:
    accounts.set_time_zone(person=request.user, name=request.POST.get("time_zone", ""), via=Route.WEB)
    return forms.done(request, f"Times are now shown in {request.user.time_zone or current().time_zone.key}.")


def _token(request: PageRequest) -> HttpResponse:
    name = request.POST.get("label", "")
    if len(name) > MAX_LABEL:
        raise Invalid(f"A token's name holds at most {MAX_LABEL} characters.", field="label")
    return _show(request, token=issue_token(person=request.user, name=name, by=request.user, via=Route.WEB))


def _revoke(request: PageRequest) -> HttpResponse:
    accounts.revoke_personal_token(
        person=request.user, token_id=forms.number(request, "token"), via=Route.WEB
    )
    return forms.done(request, "The token is revoked.")


def _needs_old_password(request: PageRequest) -> bool:
    since_link = timezone.now().timestamp() - request.session.get(LINK_USED_AT, 0)
    return request.user.has_usable_password() and since_link > _LINK_VOUCHES_FOR.total_seconds()
