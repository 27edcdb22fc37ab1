"""People: inviting them, their roles, and shutting them out."""

from typing import Any

from django.http import HttpResponse
from django.http.response import HttpResponseBase

from inbox.core.errors import Invalid
from inbox.core.links import sign_in_url
from inbox.core.vocabulary import Route
from inbox.models import Person, Role
from inbox.people.actions import people as actions
from inbox.people.queries import all_people
from inbox.web import forms
from inbox.web.access import PageRequest, admins_only


@admins_only
def people(request: PageRequest) -> HttpResponseBase:
    steps = {
        "invite": _invite,
        "role": _role,
        "link": _link,
        "deactivate": _deactivate,
        "reactivate": _reactivate,
    }
    return forms.serve(request, _show, steps)


def _show(request: PageRequest, **shown: Any) -> HttpResponse:
    invite_refused = "refusal" in shown and request.POST.get("do") == "invite"
    return forms.page(
        request,
        "settings/people",
        people=all_people(),
        roles=Role.choices,
        invited_role=request.POST.get("role") if invite_refused else Role.RESPONDER,
        link_lasts=actions.LINK_LASTS,
        **shown,
    )


def _show_link(request: PageRequest, person: Person, token: str) -> HttpResponse:
    return _show(request, invited=person, link=sign_in_url(token))


def _invite(request: PageRequest) -> HttpResponse:
    name, role = request.POST.get("name", ""), _typed_role(request)
    return _show_link(request, *actions.invite_person(name=name, role=role, by=request.user, via=Route.WEB))


def _link(request: PageRequest) -> HttpResponse:
    return _show_link(request, *actions.replace_sign_in_link(**_about(request)))


def _reactivate(request: PageRequest) -> HttpResponse:
    return _show_link(request, *actions.reactivate_person(**_about(request)))


def _role(request: PageRequest) -> HttpResponse:
    person = actions.set_role(role=_typed_role(request), **_about(request))
    stepped_down = person == request.user and not person.is_admin
    article = "an" if person.role == Role.ADMIN else "a"
    said = f"{person.name} is now {article} {person.role}."
    return forms.done(request, said, then="settings" if stepped_down else "")


def _deactivate(request: PageRequest) -> HttpResponse:
    person = actions.deactivate_person(**_about(request))
    return forms.done(request, f"{person.name} is deactivated, and signed out everywhere.")


def _about(request: PageRequest) -> dict[str, Any]:
    return {"person_id": forms.number(request, "person"), "by": request.user, "via": Route.WEB}


def _typed_role(request: PageRequest) -> Role:
    try:
        return Role(request.POST.get("role", ""))
    except ValueError:
        raise Invalid(f"The role must be one of {', '.join(Role.values)}.") from None
