"""The base of pages that hold several forms."""

import json
import secrets
from collections.abc import Mapping
from typing import Any, ClassVar

from django.contrib import messages
from django.forms import Form
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.views import View

from inbox.core.errors import Invalid, Refused
from inbox.core.vocabulary import Route
from inbox.web.access import PageRequest


class FormsView(View):
    """Each form posts to the page's own address, with its name in `do`.

    A valid `do=time-zone` calls `do_time_zone(**cleaned_data)`, which redirects. Otherwise the page is shown
    again, and the template finds the errors and what was typed in `forms.time_zone`.
    """

    request: PageRequest
    template_name: str
    form_classes: ClassVar[Mapping[str, type[Form]]]
    status = 200

    def get_initial(self) -> dict[str, Any]:
        return {}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return context

    @property
    def actor(self) -> dict[str, Any]:
        """The arguments by which an action records who made a change."""
        return {"by": self.request.user, "via": Route.WEB}

    def get(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        is_get = request.method == "GET"  # A HEAD must not use up the secret.
        cookie, encrypted = request.session.pop(f"once {request.path}", ("", "")) if is_get else ("", "")
        if not (key := cookie and request.COOKIES.get(cookie)):
            return self._render({})
        response = self._render({}, **json.loads(_xor(bytes.fromhex(encrypted), key)))
        response.delete_cookie(cookie)
        return response

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        name = request.POST.get("do", "")
        form = self.form_classes.get(name, Form)(request.POST, initial=self.get_initial())
        self.status = Invalid.status
        try:
            if name not in self.form_classes:
                raise Invalid("That form is not one of this page's. Try again from here.")
            if form.is_valid():
                response: HttpResponse = getattr(self, f"do_{name.replace('-', '_')}")(**form.cleaned_data)
                return response
        except Refused as refusal:
            self.status = refusal.status
            form.add_error(refusal.field if refusal.field in form.fields else None, refusal.detail)
        return self._render({name: form}, errors=form.errors)

    def success(self, message: str, *, to: str = "") -> HttpResponse:
        messages.success(self.request, message)
        return redirect(to or self.request.path)

    def show_once(self, *, to: str = "", **context: str) -> HttpResponse:
        """Redirects, and adds `context` to that one view of the page, for a token or a sign-in link.

        The session holds it encrypted with a one-time pad, and a one-minute cookie holds the pad, so neither
        the database nor the cookie gives it away alone.
        """
        response, plain = HttpResponseRedirect(to or self.request.path), json.dumps(context).encode()
        cookie, key = f"inbox_once_{secrets.token_hex(4)}", secrets.token_hex(len(plain))
        self.request.session[f"once {response.url}"] = cookie, _xor(plain, key).hex()
        secure = self.request.is_secure()
        response.set_cookie(cookie, key, max_age=60, secure=secure, httponly=True, samesite="Lax")
        return response

    def _render(self, posted: dict[str, Form], **context: Any) -> HttpResponse:
        initial = self.get_initial()
        forms = {name: form_class(initial=initial) for name, form_class in self.form_classes.items()} | posted
        context["forms"] = {name.replace("-", "_"): form for name, form in forms.items()}
        return render(self.request, self.template_name, self.get_context_data(**context), status=self.status)


def _xor(data: bytes, hex_key: str) -> bytes:
    return bytes(a ^ b for a, b in zip(data, bytes.fromhex(hex_key), strict=True))
