"""Inviting people, changing their roles and deactivating them."""

from typing import Any

from django.http import HttpResponse
from django.utils.decorators import method_decorator

from inbox.core.links import sign_in_url
from inbox.models import Person, Role
from inbox.people.actions import people as actions
from inbox.people.forms import InviteForm, RoleForm
from inbox.people.queries import all_people
from inbox.web.access import admins_only
from inbox.web.forms import PersonForm
from inbox.web.views import FormsView


@method_decorator(admins_only, name="dispatch")
class PeopleView(FormsView):
    template_name = "settings/people.html"
    form_classes = {
        "invite": InviteForm,
        "role": RoleForm,
        **dict.fromkeys(("link", "deactivate", "reactivate"), PersonForm),
    }

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return context | {"people": all_people(), "roles": Role.choices, "link_lasts": actions.LINK_LASTS}

    def do_invite(self, name: str, role: str) -> HttpResponse:
        return self._show_link(*actions.invite_person(name=name, role=Role(role), **self.actor))

    def do_link(self, person: Person) -> HttpResponse:
        return self._show_link(*actions.replace_sign_in_link(person_id=person.pk, **self.actor))

    def do_reactivate(self, person: Person) -> HttpResponse:
        return self._show_link(*actions.reactivate_person(person_id=person.pk, **self.actor))

    def do_role(self, person: Person, role: str) -> HttpResponse:
        person = actions.set_role(person_id=person.pk, role=Role(role), **self.actor)
        stepped_down = person == self.request.user and not person.is_admin
        article = "an" if role == Role.ADMIN else "a"
        return self.success(f"{person.name} is now {article} {role}.", to="settings" if stepped_down else "")

    def do_deactivate(self, person: Person) -> HttpResponse:
        actions.deactivate_person(person_id=person.pk, **self.actor)
        return self.success(f"{person.name} is deactivated, and signed out everywhere.")

    def _show_link(self, person: Person, token: str) -> HttpResponse:
        return self.show_once(invited=person.name, link=sign_in_url(token))
