from django.urls import include, path

handler500 = "inbox.web.failures.server_error"

urlpatterns = [
    path("", include("inbox.api.urls")),
    path("", include("inbox.triage.urls")),
    path("", include("inbox.blockers.urls")),
    path("", include("inbox.people.urls")),
    path("", include("inbox.reports.urls")),
    path("", include("inbox.notices.urls")),
    path("", include("inbox.oncall.urls")),
    path("", include("inbox.fleet.urls")),
    path("", include("inbox.oncall.sms.views")),
    path("", include("inbox.operations.monitoring")),
]
