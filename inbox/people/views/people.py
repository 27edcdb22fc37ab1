"""Inviting people, changing their roles and deactivating them."""

from typing import Any

from django import forms
from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse
from django.utils.decorators import method_decorator

from inbox.config import current
from inbox.core.links import base_url, sign_in_url
from inbox.models import Person, Role
from inbox.people.actions import people as actions
from inbox.people.actions.sign_on import allow_passwords, invite_by_email
from inbox.people.forms import EmailForm, InviteForm, RoleForm
from inbox.people.queries import all_people
from inbox.web.access import admins_only
from inbox.web.forms import PersonForm
from inbox.web.views import FormsView

_ENDED = " Their unused links and invitations for others have ended."


@method_decorator(admins_only, name="dispatch")
class PeopleView(FormsView):
    template_name = "settings/people.html"
    form_classes = {
        "invite": InviteForm,
        "role": RoleForm,
        "email": EmailForm,
        **dict.fromkeys(("link", "deactivate", "reactivate", "unlink"), PersonForm),
        **dict.fromkeys(("passwords-on", "passwords-off"), forms.Form),
    }

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return context | {
            "people": all_people(),
            "roles": Role.choices,
            "link_lasts": actions.LINK_LASTS,
            "issuer": current().oidc_issuer,
        }

    def do_invite(self, name: str, email: str, role: str) -> HttpResponse:
        if email.strip() and current().sign_on_is_on:
            return self._say_where(actions.add_person(name=name, email=email, role=Role(role), **self.actor))
        return self._show_link(*actions.invite_person(name=name, role=Role(role), **self.actor))

    def do_email(self, person: Person, email: str) -> HttpResponse:
        invite_by_email(person_id=person.pk, email=email, **self.actor)
        if email.strip():
            return self._say_where(person)
        return self.success(f"{person.name} has no invitation to single sign-on now.")

    def do_unlink(self, person: Person) -> HttpResponse:
        person = actions.unlink_person(person_id=person.pk, **self.actor)
        if person == self.request.user:
            update_session_auth_hash(self.request, person)
            return self.success("You are unlinked, and signed in only here.", to="settings")
        return self.success(
            f"{person.name} is unlinked, and signed out. Invite them again by email or by a link."
        )

    def do_passwords_on(self) -> HttpResponse:
        allow_passwords(allowed=True, **self.actor)
        return self.success("Passwords work again.")

    def do_passwords_off(self) -> HttpResponse:
        allow_passwords(allowed=False, **self.actor)
        return self.success("Passwords are off. Sign-in links still work.")

    def do_link(self, person: Person) -> HttpResponse:
        return self._show_link(*actions.replace_sign_in_link(person_id=person.pk, **self.actor))

    def do_reactivate(self, person: Person) -> HttpResponse:
        return self._show_link(*actions.reactivate_person(person_id=person.pk, **self.actor))

    def do_role(self, person: Person, role: str) -> HttpResponse:
        was_admin = person.is_admin
        person = actions.set_role(person_id=person.pk, role=Role(role), **self.actor)
        stepped_down = person == self.request.user and not person.is_admin
        article = "an" if role == Role.ADMIN else "a"
        ended = _ENDED if was_admin and not person.is_admin else ""
        return self.success(
            f"{person.name} is now {article} {role}.{ended}", to="settings" if stepped_down else ""
        )

    def do_deactivate(self, person: Person) -> HttpResponse:
        actions.deactivate_person(person_id=person.pk, **self.actor)
        ended = _ENDED if person.is_admin else ""
        return self.success(f"{person.name} is deactivated, and signed out everywhere.{ended}")

    def _say_where(self, person: Person) -> HttpResponse:
        return self.success(
            f"{person.name} is invited. No email is sent, so tell them to sign in at {base_url()}"
        )

    def _show_link(self, person: Person, token: str) -> HttpResponse:
        return self.show_once(invited=person.name, link=sign_in_url(token))
