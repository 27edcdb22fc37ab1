"""One's own chat accounts: linking, what comes there, and a test."""

from datetime import time
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django_htmx.http import HttpResponseClientRefresh

from inbox.chat.actions import linking
from inbox.chat.forms import ServiceForm, WishesForm
from inbox.chat.queries.accounts import health_of, shared_channel
from inbox.chat.rules.codes import CODE_LASTS
from inbox.config import current
from inbox.core.errors import Invalid
from inbox.core.vocabulary import Route
from inbox.web.views import FormsView


class ChatView(FormsView):
    template_name = "chat/accounts.html"
    form_classes = {
        "code": ServiceForm,
        "wishes": WishesForm,
        "test": ServiceForm,
        "test-channel": ServiceForm,
        "unlink": ServiceForm,
    }

    def get(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        """The page that shows a code asks here whether it has been used."""
        if service := request.GET.get("linked"):
            is_linked = self.request.user.chat_accounts.filter(service=service).exists()
            return HttpResponseClientRefresh() if is_linked else HttpResponse(status=204)
        return super().get(request, **kwargs)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        accounts = {account.service: account for account in self.request.user.chat_accounts.all()}
        typed = getattr(context["forms"]["wishes"], "cleaned_data", {})
        if refused := accounts.get(typed.get("service", "")):
            vars(refused).update(typed)  # So that the form shows what was typed.
        services = [
            (health_of(name, timezone.now()), accounts.get(name), shared_channel(name))
            for name in current().chat_services
        ]
        return context | {
            "services": services,
            "code_lasts": CODE_LASTS,
            "zone": timezone.get_current_timezone_name(),
        }

    def do_code(self, service: str) -> HttpResponse:
        return self.show_once(
            code=linking.issue_code(person=self.request.user, service=service), code_for=service
        )

    def do_wishes(self, quiet_from: time | None, quiet_until: time | None, **wishes: Any) -> HttpResponse:
        if (quiet_from is None) != (quiet_until is None):
            raise Invalid(f"Give both times of the quiet hours in {wishes['service'].title()}, or neither.")
        quiet = (quiet_from or time(), quiet_until or time())
        linking.choose(person=self.request.user, quiet=quiet, via=Route.WEB, **wishes)
        return self.success("Saved.")

    def do_test(self, service: str) -> HttpResponse:
        linking.send_test(service=service, with_channel=False, **self.actor)
        return self.success(f"A test is on its way to you in {service.title()}.")

    def do_test_channel(self, service: str) -> HttpResponse:
        linking.send_test(service=service, with_channel=True, **self.actor)
        return redirect(f"{reverse('settings-channels')}#{service}")

    def do_unlink(self, service: str) -> HttpResponse:
        linking.unlink(person=self.request.user, service=service, via=Route.WEB)
        return self.success(f"Your {service.title()} account is unlinked.")
