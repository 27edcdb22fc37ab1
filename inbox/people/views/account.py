"""One's own password, time zone and tokens."""

from datetime import timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.contrib.auth import authenticate, update_session_auth_hash
from django.http import HttpResponse
from django.utils import timezone

from inbox.config import current
from inbox.core.errors import Invalid
from inbox.core.links import base_url
from inbox.core.vocabulary import Route
from inbox.core.zones import zone_names
from inbox.people import forms
from inbox.people.actions import accounts
from inbox.people.actions.people import issue_token
from inbox.web.access import LINK_USED_AT
from inbox.web.views import FormsView

# A forgotten password is reset by a sign-in link, so the old one is not asked for this long after using one.
_RESET_WINDOW = timedelta(minutes=15)


class AccountView(FormsView):
    template_name = "settings/account.html"
    form_classes = {
        "password": forms.PasswordForm,
        "time-zone": forms.TimeZoneForm,
        "token": forms.TokenForm,
        "revoke": forms.RevokeTokenForm,
    }

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return context | {
            "needs_old_password": self._needs_old_password(),
            "zones": zone_names(self.request.user.time_zone),
            "inbox_zone": current().time_zone.key,
            "tokens": self.request.user.tokens.order_by("pk"),
            "base_url": base_url(),
        }

    def do_password(self, old_password: str, password: str, password_again: None) -> HttpResponse:
        request, user = self.request, self.request.user
        # Through the sign-in backends, so that guesses here are throttled as they are there.
        if self._needs_old_password() and not authenticate(
            request, username=user.name, password=old_password
        ):
            raise Invalid("That is not your current password.", field="old_password")
        accounts.set_password(person=user, password=password, via=Route.WEB)
        update_session_auth_hash(request, user)
        request.session.pop(LINK_USED_AT, None)
        return self.success("Your password is set. Your other devices are signed out.")

    def do_time_zone(self, time_zone: ZoneInfo | None) -> HttpResponse:
        accounts.set_time_zone(
            person=self.request.user, zone=time_zone.key if time_zone else "", via=Route.WEB
        )
        return self.success(f"Times are now shown in {time_zone or current().time_zone}.")

    def do_token(self, label: str) -> HttpResponse:
        return self.show_once(token=issue_token(person=self.request.user, name=label, **self.actor))

    def do_revoke(self, token: int) -> HttpResponse:
        accounts.revoke_personal_token(person=self.request.user, token_id=token, via=Route.WEB)
        return self.success("The token is revoked.")

    def _needs_old_password(self) -> bool:
        since_link = timezone.now().timestamp() - self.request.session.get(LINK_USED_AT, 0)
        return self.request.user.has_usable_password() and since_link > _RESET_WINDOW.total_seconds()
