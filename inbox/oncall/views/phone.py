"""One's own phone: the number, its code, and a test text."""

from typing import Any

from django.forms import Form
from django.http import HttpResponse
from django.utils import timezone

from inbox.config import current
from inbox.core.vocabulary import Route
from inbox.models import DeliveryStatus
from inbox.oncall.actions import phones as actions
from inbox.oncall.forms import CodeForm, PhoneForm
from inbox.oncall.queries import oncall
from inbox.oncall.queries import rota as queries
from inbox.oncall.queries.ways import phone_of
from inbox.people.queries import one_person
from inbox.web.views import FormsView


class PhoneView(FormsView):
    template_name = "oncall/phone.html"
    form_classes = {"code": PhoneForm, "confirm": CodeForm, "test": Form, "remove": Form}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        person = one_person(self.request.user.pk)  # A refused action may have changed the cached phone.
        phone, texts = phone_of(person), queries.last_texts(person)
        return context | {
            "sms_is_on": current().sms_is_on,
            "region": current().phone_region,
            "phone": phone,
            "problem": queries.delivery_problem(person) if phone.number else "",
            "awaits_code": actions.awaits_code(phone),
            "code_lasts": actions.CODE_LASTS,
            "is_on_rota": person in oncall.chain_at(timezone.now()),
            "texts": texts,
            "is_sending": any(text.fate == DeliveryStatus.WAITING for text in texts),
        }

    def do_code(self, phone: str) -> HttpResponse:
        number = actions.send_code(person=self.request.user, typed=phone, via=Route.WEB).new_number
        return self.success(f"A code is on its way to {number}.")

    def do_confirm(self, code: str) -> HttpResponse:
        actions.confirm_number(person=self.request.user, code=code, via=Route.WEB)
        return self.success("Your number is confirmed.")

    def do_test(self) -> HttpResponse:
        actions.send_test_text(person=self.request.user, via=Route.WEB)
        return self.success("A test text is on its way.")

    def do_remove(self) -> HttpResponse:
        actions.remove_number(person=self.request.user, via=Route.WEB)
        return self.success("Your number is removed, and pages will skip you.")
