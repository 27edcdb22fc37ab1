"""The page for a request that failed."""

import sys

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views import defaults

from inbox.core.connection import is_outage, reset_connection
from inbox.core.errors import Unavailable


def server_error(request: HttpRequest) -> HttpResponse:
    """Rendered without the request: finding out who is signed in would need the database."""
    if not is_outage(sys.exception()):
        return defaults.server_error(request)
    reset_connection()
    retry = {"Retry-After": str(Unavailable.retry_after)}
    return HttpResponse(render_to_string("503.html"), status=Unavailable.status, headers=retry)
