"""One's own phone: the number, its code, and a test text."""

from datetime import timedelta
from typing import Any

from django.forms import Form
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from inbox.config import current
from inbox.core.vocabulary import Route
from inbox.models import DeliveryStatus, Text
from inbox.oncall.actions import phones as actions
from inbox.oncall.forms import CodeForm, PhoneForm
from inbox.oncall.queries import delivery
from inbox.oncall.queries.plan import read_plan
from inbox.oncall.queries.ways import phone_of
from inbox.people.queries import one_person
from inbox.web.views import FormsView

# A carrier's refusal comes some seconds after Twilio has taken the text.
_WATCHED_FOR = timedelta(minutes=1)


class PhoneView(FormsView):
    template_name = "oncall/phone.html"
    form_classes = {"code": PhoneForm, "confirm": CodeForm, "test": Form, "remove": Form}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        person = one_person(self.request.user.pk)  # A refused action may have changed the cached phone.
        phone, texts = phone_of(person), delivery.last_texts(person)
        plan, code = read_plan(timezone.now()), delivery.last_code(person)
        overrides = [one for one in plan.overrides if one.person == person]
        return context | {
            "sms_is_on": current().sms_is_on,
            "region": current().phone_region,
            "phone": phone,
            "problem": delivery.phone_problem(person),
            "chat_is_on": bool(current().chat_services),
            "chats": delivery.reach_of(person).chats,
            "code": code,
            "code_is_moving": code is not None and _is_moving(code),
            "awaits_code": actions.awaits_code(phone),
            "code_lasts": actions.CODE_LASTS,
            "is_on_rota": person in plan.people,
            "override": min(overrides, key=lambda one: one.starts_at, default=None),
            "texts": texts,
            "is_sending": any(map(_is_moving, texts)),
        }

    def do_code(self, phone: str) -> HttpResponse:
        actions.send_code(person=self.request.user, typed=phone, via=Route.WEB)
        return redirect(self.request.path)  # The page says what becomes of it.

    def do_confirm(self, code: str) -> HttpResponse:
        actions.confirm_number(person=self.request.user, code=code, via=Route.WEB)
        return self.success("Your number is confirmed.")

    def do_test(self) -> HttpResponse:
        actions.send_test_text(person=self.request.user, via=Route.WEB)
        return self.success("A test text is queued. Its status shows below.")

    def do_remove(self) -> HttpResponse:
        actions.remove_number(person=self.request.user, via=Route.WEB)
        return self.success("Your number is removed, and you get no more texts.")


def _is_moving(text: Text) -> bool:
    is_under_way = text.fate in (DeliveryStatus.ACCEPTED, DeliveryStatus.SENT)
    return text.fate == DeliveryStatus.WAITING or (is_under_way and timezone.now() - text.at < _WATCHED_FOR)
