from django.urls import include, path

handler500 = "inbox.web.middleware.server_error"

_FEATURES = ("api", "triage", "blockers", "people", "reports", "notices", "oncall", "chat", "fleet")

urlpatterns = [
    *(path("", include(f"inbox.{feature}.urls")) for feature in _FEATURES),
    path("", include("inbox.oncall.sms.views")),
    path("", include("inbox.operations.monitoring")),
]
