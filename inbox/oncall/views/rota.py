"""The rota: who is on call, in which order, and who stands in."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils import timezone
from django.utils.decorators import method_decorator

from inbox.config import current
from inbox.core.zones import zone_names
from inbox.models import Person, Rota
from inbox.oncall.actions import rota as actions
from inbox.oncall.forms import OverrideForm, RemoveOverrideForm, ScheduleForm
from inbox.oncall.queries import oncall
from inbox.oncall.queries import rota as queries
from inbox.oncall.rules.rota import shift_length_in_words
from inbox.web.access import responders_only
from inbox.web.forms import PersonForm
from inbox.web.views import FormsView


@method_decorator(responders_only, name="post")
class RotaView(FormsView):
    template_name = "oncall/rota.html"
    form_classes = {
        **dict.fromkeys(("add", "remove", "up", "down", "hand-over"), PersonForm),
        "schedule": ScheduleForm,
        "override": OverrideForm,
        "remove-override": RemoveOverrideForm,
    }

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        """Times are shown and typed in the rota's zone, not the reader's."""
        self.rota = Rota.objects.first()
        with timezone.override(self.rota.schedule.zone if self.rota else current().time_zone):
            return super().dispatch(request, *args, **kwargs)

    def get_initial(self) -> dict[str, Any]:
        if (rota := self.rota) is None:
            return {}
        handover = rota.schedule.wall_clock_end(rota.schedule.shift_at(timezone.now()))
        return {
            "length": shift_length_in_words(rota.shift_length),
            "handover_date": handover.date().isoformat(),
            "handover_time": f"{handover:%H:%M}",
            "time_zone": rota.time_zone,
        }

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        now, zone = timezone.now(), timezone.get_current_timezone_name()
        turns, responders = queries.turns(now), list(queries.responders())
        return context | {
            "now": now,
            "zone": zone,
            "zones": zone_names(zone),
            "on_call": oncall.on_call_now(now),
            "chain": oncall.reachable_chain(now),
            "sms_is_on": current().sms_is_on,
            "next_after": current().page_next_after,
            "turns": [(turn, queries.delivery_problem(turn.person)) for turn in turns],
            "overrides": [
                (one, queries.delivery_problem(one.person)) for one in queries.coming_overrides(now)
            ],
            "responders": responders,
            "others": [person for person in responders if all(turn.person != person for turn in turns)],
        }

    def do_add(self, person: Person) -> HttpResponse:
        actions.add_to_rota(person=person, **self.actor)
        return self.success(f"{person.name} is on the rota.")

    def do_remove(self, person: Person) -> HttpResponse:
        actions.remove_from_rota(person=person, **self.actor)
        return self.success(f"{person.name} is off the rota.")

    def do_up(self, person: Person, places: int = -1) -> HttpResponse:
        actions.move_in_rota(person=person, places=places, **self.actor)
        return self.success(f"Moved {person.name}. The current shift stays with its holder.")

    def do_down(self, person: Person) -> HttpResponse:
        return self.do_up(person, places=1)

    def do_hand_over(self, person: Person) -> HttpResponse:
        actions.start_shift_now(person=person, **self.actor)
        return self.success(f"{person.name} has the current shift.")

    def do_schedule(self, time_zone: ZoneInfo, **shifts: Any) -> HttpResponse:
        actions.set_schedule(zone=time_zone, **shifts, **self.actor)
        return self.success("The shifts are saved.")

    def do_override(self, person: Person, starts_at: datetime | None, ends_at: datetime) -> HttpResponse:
        starts_at = starts_at or timezone.now()
        actions.add_override(person=person, starts_at=starts_at, ends_at=ends_at, **self.actor)
        return self.success(f"Added an override for {person.name}.")

    def do_remove_override(self, override: int) -> HttpResponse:
        actions.remove_override(override_id=override, **self.actor)
        return self.success("The override is removed.")
