"""How a page takes its forms: each posts to the page's own address, and names its step in `do`."""

from collections.abc import Mapping
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render

from inbox.core.errors import Invalid, Refused
from inbox.core.ids import read_id
from inbox.web.access import PageRequest, View


def serve(request: PageRequest, show: View, steps: Mapping[str, View], **address: Any) -> HttpResponseBase:
    """A refusal shows the page again, with its cause and with what was typed."""
    if request.method != "POST":
        return show(request, **address)
    try:
        step = steps.get(request.POST.get("do", ""))
        if step is None:
            raise Invalid("That form is not one of this page's. Try again from here.")
        return step(request, **address)
    except Refused as refusal:
        return show(request, **address, refusal=refusal)


def page(
    request: PageRequest, template: str, *, refusal: Refused | None = None, **context: Any
) -> HttpResponse:
    context |= {"refusal": refusal, "typed": request.POST if refusal else {}}
    return render(request, f"{template}.html", context, status=refusal.status if refusal else 200)


def done(request: PageRequest, words: str, *, then: str = "") -> HttpResponse:
    """`words` travel in a cookie, so a step that shows a secret renders its page instead."""
    messages.success(request, words)
    return redirect(then or request.path)


def number(request: PageRequest, field: str) -> int:
    found = read_id(request.POST.get(field, ""))
    if found is None:
        raise Invalid(f"The form names no {field}. Try again from here.")
    return found
