"""What every template can see."""

from typing import Any

from django.http import HttpRequest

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
        ]
    }
