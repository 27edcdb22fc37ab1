"""The API's own way in. It takes no cookies, so it skips the middleware that pages need."""

from collections.abc import Callable
from functools import lru_cache

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, resolve

from inbox.api.problems import as_problem, problem
from inbox.core.errors import NotFound, Refused

View = Callable[[HttpRequest], HttpResponse]
_route_of = lru_cache(maxsize=256)(resolve)


def api_door(get_response: View) -> View:
    def door(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith("/api/"):
            return get_response(request)
        response = _call_route(request)
        response["Cache-Control"] = "no-store"
        return response

    return door


def _call_route(request: HttpRequest) -> HttpResponse:
    try:
        request.get_host()
        match = request.resolver_match = _route_of(request.path_info.removesuffix("/"))
    except DisallowedHost as error:
        return as_problem(request, error)
    except Resolver404:
        return problem(NotFound("There is no such route. /api/v1/openapi.json lists them."))
    response: HttpResponse = match.func(request, *match.args, **match.kwargs)
    if response.status_code == 405:
        allowed = response["Allow"]
        response = problem(Refused(f"This route takes {allowed}.", status=405))
        response["Allow"] = allowed
    return response
