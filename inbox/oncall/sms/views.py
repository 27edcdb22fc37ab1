"""What Twilio calls: a person's reply, and the status of a text."""

import logging
import re
from collections.abc import Callable
from functools import wraps

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from inbox.core.links import base_url
from inbox.core.text import visible
from inbox.oncall.actions.texts import report_status
from inbox.oncall.sms import client
from inbox.oncall.sms.actions import receive_text

logger = logging.getLogger(__name__)

View = Callable[[HttpRequest], HttpResponse]
_SID = re.compile(r"[!-~]{1,64}")


def from_twilio(view: View) -> View:
    @wraps(view)
    def signed_only(request: HttpRequest) -> HttpResponse:
        # Twilio signs the address that it called, which a proxy may have changed on the way here.
        address, query = f"{base_url()}{request.path_info}", request.META.get("QUERY_STRING", "")
        signature = request.headers.get("X-Twilio-Signature", "")
        if not client.is_signed(f"{address}?{query}" if query else address, request.POST, signature):
            if signature:
                logger.warning(
                    "A request was not signed for %s. Check INBOX_URL and TWILIO_AUTH_TOKEN.", address
                )
            return HttpResponse("The signature does not match.", status=403, content_type="text/plain")
        if not _SID.fullmatch(request.POST.get("MessageSid", "")):
            return HttpResponse("MessageSid is missing or unreadable.", status=400, content_type="text/plain")
        return view(request)

    return login_not_required(csrf_exempt(require_POST(signed_only)))


@from_twilio
def sms(request: HttpRequest) -> HttpResponse:
    words = receive_text(
        sid=request.POST.get("MessageSid", ""),
        sender=visible(request.POST.get("From", "")),
        body=request.POST.get("Body", ""),
        opt_out_type=request.POST.get("OptOutType", ""),
    )
    return HttpResponse(client.reply_document(words), content_type="text/xml; charset=utf-8")


@from_twilio
def status(request: HttpRequest) -> HttpResponse:
    report_status(
        text_id=_number(request.GET.get("text", ""), digits=18),
        sid=request.POST.get("MessageSid", ""),
        status=request.POST.get("MessageStatus", ""),
        error_code=_number(request.POST.get("ErrorCode", ""), digits=9),
    )
    return HttpResponse(client.reply_document(""), content_type="text/xml; charset=utf-8")


def _number(text: str, *, digits: int) -> int | None:
    return int(text) or None if text.isdecimal() and len(text) <= digits else None


urlpatterns = [
    path("twilio/sms", sms, name="twilio-sms"),
    path("twilio/status", status, name="twilio-status"),
]
