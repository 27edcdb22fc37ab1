from django.contrib.auth.decorators import login_not_required
from django.urls import path

from inbox.api.client_archive import client_archive
from inbox.api.root import api
from inbox.core.links import CLIENT_ARCHIVE

routes = api.urls
for route in routes[0]:
    if route.callback:
        login_not_required(route.callback)  # They take a token instead.

urlpatterns = [path("api/v1/", routes), path(CLIENT_ARCHIVE, client_archive, name="client-archive")]
