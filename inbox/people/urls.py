from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import path

from inbox.people.views import account, people, signin

urlpatterns = [
    path("sign-in", signin.SignIn.as_view(), name="sign-in"),
    path("sign-out", login_not_required(LogoutView.as_view(next_page="sign-in")), name="sign-out"),
    path("link/<str:token>", signin.sign_in_by_link, name="sign-in-link"),
    path("settings", account.AccountView.as_view(), name="settings"),
    path("settings/people", people.PeopleView.as_view(), name="settings-people"),
]
