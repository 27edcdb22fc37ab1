from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import path

from inbox.people.views import account, sign_on, signin

urlpatterns = [
    path("sign-in", signin.SignIn.as_view(), name="sign-in"),
    path("sign-out", login_not_required(LogoutView.as_view(next_page="sign-in")), name="sign-out"),
    path("sign-on", sign_on.start, name="sign-on"),
    path("sign-on/link", sign_on.start_linking, name="sign-on-link"),
    path("sign-on/callback", sign_on.callback, name="sign-on-callback"),
    path("link/<str:token>", signin.sign_in_by_link, name="sign-in-link"),
    path("settings", account.AccountView.as_view(), name="settings"),
]
