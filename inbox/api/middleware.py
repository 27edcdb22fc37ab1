"""What holds for every API route: a trailing slash is optional, and every error is a problem reply."""

from collections.abc import Callable

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse

from inbox.api.problems import as_problem, problem
from inbox.core.errors import NotFound, Refused

View = Callable[[HttpRequest], HttpResponse]


def api_conventions(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith("/api/"):
            return get_response(request)
        request.path_info = request.path_info.removesuffix("/")
        try:
            request.get_host()
        except DisallowedHost as error:
            return as_problem(request, error)
        response = get_response(request)
        if response.status_code == 404 and response["Content-Type"].startswith("text/html"):
            return problem(NotFound("There is no such route. /api/v1/openapi.json lists them."))
        if response.status_code == 405:
            allowed = response["Allow"]
            response = problem(Refused(f"This route takes {allowed}.", status=405))
            response["Allow"] = allowed
        return response

    return middleware
