"""Who may open a page. Every page needs a sign-in unless its view is marked `login_not_required`."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django_htmx.middleware import HtmxDetails

from inbox.models import Person

View = Callable[..., HttpResponseBase]


class PageRequest(HttpRequest):
    """The request that a signed-in page's view receives."""

    user: Person
    htmx: HtmxDetails


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        # A script that followed the redirect would put the sign-in form into the table.
        if request.headers.get("HX-Request"):
            return HttpResponse("Your sign-in has expired.", status=401, content_type="text/plain")
        return super().handle_no_permission(request, view_func)


def responders_only(view: View) -> View:
    return _only(view, lambda person: person.can_answer, "Viewers can read, but cannot change anything.")


def admins_only(view: View) -> View:
    return _only(view, lambda person: person.is_admin, "Only an admin can do this.")


def _only(view: View, allowed: Callable[[Person], bool], message: str) -> View:
    @wraps(view)
    def guarded(request: PageRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not allowed(request.user):
            raise PermissionDenied(message)
        return view(request, *args, **kwargs)

    return guarded
