"""Signing in with a password, or with a single-use link."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods

from inbox.core.errors import NotFound
from inbox.people.actions.people import spend_sign_in_link
from inbox.people.forms import SignInForm
from inbox.people.queries import person_of_link
from inbox.web.access import LINK_USED_AT

_BACKEND = "django.contrib.auth.backends.ModelBackend"


class SignIn(LoginView):
    template_name = "signin/form.html"
    form_class = SignInForm
    redirect_authenticated_user = True


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
def sign_in_by_link(request: HttpRequest, token: str) -> HttpResponse:
    """Only the form's POST spends the link, since chat apps and mail scanners open every address."""
    try:
        if request.method != "POST":
            return render(request, "signin/link.html", {"person": person_of_link(token)})
        person = spend_sign_in_link(token)
    except NotFound:
        return render(request, "signin/spent.html", status=404)
    login(request, person, backend=_BACKEND)
    # For a short while, Settings then asks for no old password: this is how a forgotten one is replaced.
    request.session[LINK_USED_AT] = timezone.now().timestamp()
    return redirect("table")
