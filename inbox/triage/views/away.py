"""Who is away, and until when."""

from datetime import date, datetime, time
from typing import Any

from django.http import HttpResponse
from django.utils import timezone
from django.utils.decorators import method_decorator

from inbox.blockers.queries.approvals import Team
from inbox.core.zones import zone_of
from inbox.models import Person
from inbox.people.actions.people import set_away
from inbox.triage.forms import AwayForm
from inbox.web.access import responders_only
from inbox.web.forms import PersonForm
from inbox.web.views import FormsView


@method_decorator(responders_only, name="dispatch")
class AwayView(FormsView):
    template_name = "settings/away.html"
    form_classes = {"away": AwayForm, "back": PersonForm}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        now, people = timezone.now(), Team().responders
        away = [
            (person, person.away_until.astimezone(zone_of(person)).date(), str(zone_of(person)))
            for person in people
            if person.away_until and not person.is_here(now)
        ]
        chosen = self.request.POST.get("person", str(self.request.user.pk))
        return context | {"people": people, "away": away, "chosen": chosen}

    def do_away(self, person: Person, until: date) -> HttpResponse:
        set_away(person_id=person.pk, until=datetime.combine(until, time(), zone_of(person)), **self.actor)
        return self.success(f"{person.name} is away, and back on {until.day} {until:%b %Y}.")

    def do_back(self, person: Person) -> HttpResponse:
        set_away(person_id=person.pk, until=None, **self.actor)
        return self.success(f"{person.name} is back.")
