"""One's own phone: the number, its code, and a test text."""

from typing import Any

from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.utils import timezone

from inbox.config import current
from inbox.core.errors import Refused
from inbox.core.vocabulary import Route
from inbox.models.oncall import DeliveryStatus
from inbox.oncall.actions import phones as actions
from inbox.oncall.queries import oncall
from inbox.oncall.queries import rota as queries
from inbox.people.queries import one_person
from inbox.web import forms
from inbox.web.access import PageRequest


def phone(request: PageRequest) -> HttpResponseBase:
    return forms.serve(request, _show, {"code": _code, "confirm": _confirm, "test": _test, "remove": _remove})


def _show(request: PageRequest, refusal: Refused | None = None) -> HttpResponse:
    person = one_person(request.user.pk)
    own, texts = oncall.phone_of(person), queries.last_texts(person)
    context: dict[str, Any] = {
        "sms_is_on": current().sms_is_on,
        "region": current().phone_region,
        "phone": own,
        "trouble": queries.reachability(person) if own.number else "",
        "awaits_code": actions.awaits_code(own),
        "code_lasts": actions.CODE_LASTS,
        "is_on_rota": person in oncall.chain_at(timezone.now()),
        "texts": texts,
        "is_sending": any(text.fate == DeliveryStatus.WAITING for text in texts),
    }
    return forms.page(request, "oncall/phone", refusal=refusal, **context)


def _code(request: PageRequest) -> HttpResponse:
    own = actions.send_code(person=request.user, typed=request.POST.get("phone", ""), via=Route.WEB)
    return forms.done(request, f"A code is on its way to {own.new_number}.")


def _confirm(request: PageRequest) -> HttpResponse:
    actions.confirm_number(person=request.user, code=request.POST.get("code", ""), via=Route.WEB)
    return forms.done(request, "Your number is confirmed.")


def _test(request: PageRequest) -> HttpResponse:
    actions.send_test_text(person=request.user, via=Route.WEB)
    return forms.done(request, "A test text is on its way.")


def _remove(request: PageRequest) -> HttpResponse:
    actions.remove_number(person=request.user, via=Route.WEB)
    return forms.done(request, "Your number is removed, and pages will skip you.")
