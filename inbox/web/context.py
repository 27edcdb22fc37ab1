"""What every template can see."""

from functools import cache
from typing import Any

from django.http import HttpRequest

from inbox.config import current
from inbox.models import Person
from inbox.web.ways_in import needs_a_link, passwords_are_on

# The label, the route's name, and the first path segments for which it is highlighted.
_NAVIGATION = (
    ("Inbox", "table", ("", "b")),
    ("History", "history", ("history", "standing")),
    ("Decisions", "decisions", ("decisions",)),
    ("Insights", "insights", ("insights",)),
    ("Agents", "agents", ("agents",)),
    ("Rota", "rota", ("rota",)),
    ("Settings", "settings", ("settings",)),
)


def every_page(request: HttpRequest) -> dict[str, Any]:
    section = request.path_info.lstrip("/").partition("/")[0]
    return {
        "navigation": [
            {"label": label, "route": route, "is_current": section in sections}
            for label, route, sections in _NAVIGATION
        ],
        "sign_on_is_on": current().sign_on_is_on,
        # Functions, so that only a template that asks pays for the query.
        "passwords_are_on": cache(passwords_are_on),
        "needs_a_link": lambda: isinstance(request.user, Person) and needs_a_link(request.user),
    }
