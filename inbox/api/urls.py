from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.decorators.csrf import csrf_exempt

from inbox.api.client_archive import client_archive
from inbox.api.root import api
from inbox.core.links import CLIENT_ARCHIVE

routes = api.urls
for route in routes[0]:
    if route.callback:
        route.callback = login_not_required(csrf_exempt(route.callback))  # They take a token, not a cookie.

urlpatterns = [path("api/v1/", routes), path(CLIENT_ARCHIVE, client_archive, name="client-archive")]
