"""The People page, with what a change of role or a deactivation does to the rota."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.utils import timezone

from inbox.models import Person
from inbox.oncall.actions.announcing import change_person
from inbox.oncall.queries.plan import read_plan
from inbox.oncall.queries.rota import has_shifts, loss_warning
from inbox.people.views.people import PeopleView


class PeopleOnCallView(PeopleView):
    def get_context_data(self, **context: Any) -> dict[str, Any]:
        context, now = super().get_context_data(**context), timezone.now()
        plan = read_plan(now)
        return context | {
            "on_call": plan.on_call(now),
            "team": [(person, loss_warning(plan, person, now)) for person in context["people"]],
        }

    def do_role(self, person: Person, role: str) -> HttpResponse:
        return self._change(
            person, partial(super().do_role, person, role), f"changed the role of {person.name}"
        )

    def do_deactivate(self, person: Person) -> HttpResponse:
        return self._change(person, partial(super().do_deactivate, person), f"deactivated {person.name}")

    def do_reactivate(self, person: Person) -> HttpResponse:
        return self._change(person, partial(super().do_reactivate, person), f"reactivated {person.name}")

    def _change(self, person: Person, change: Callable[[], HttpResponse], detail: str) -> HttpResponse:
        response, now = change_person(change, detail, by=self.request.user), timezone.now()
        if has_shifts(plan := read_plan(now), person):
            messages.info(self.request, plan.in_words(now))
        return response
