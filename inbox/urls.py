from django.urls import include, path

from inbox.api.client_archive import client_archive
from inbox.api.root import api
from inbox.core.links import CLIENT_ARCHIVE

handler500 = "inbox.web.failures.server_error"

urlpatterns = [
    path("api/v1/", api.urls),
    path("", include("inbox.triage.urls")),
    path("", include("inbox.blockers.urls")),
    path("", include("inbox.people.urls")),
    path("", include("inbox.reports.urls")),
    path("", include("inbox.notices.urls")),
    path("", include("inbox.oncall.urls")),
    path("", include("inbox.fleet.urls")),
    path("", include("inbox.oncall.sms.views")),
    path("", include("inbox.operations.monitoring")),
    path(CLIENT_ARCHIVE, client_archive, name="client-archive"),
]
