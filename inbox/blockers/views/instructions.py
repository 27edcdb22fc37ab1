"""The rules that agents receive. Everyone can read them, and an admin can add to them."""

from django.http import HttpResponse
from django.http.response import HttpResponseBase

from inbox.blockers.actions.instructions import set_team_rules
from inbox.blockers.rules.instructions import INSTRUCTIONS, ROOM_BYTES
from inbox.core.errors import Conflict, Refused
from inbox.core.marks import marked_text
from inbox.core.tokens import sha256_hex
from inbox.core.vocabulary import Route
from inbox.models import Mark
from inbox.web import forms
from inbox.web.access import PageRequest, admins_only


def rules(request: PageRequest) -> HttpResponseBase:
    return forms.serve(request, _show, {"save": _save})


def _show(request: PageRequest, refusal: Refused | None = None) -> HttpResponse:
    additions = marked_text(Mark.TEAM_RULES)
    # The form vouches for the stored text only when the page shows it.
    shows_stored_text = refusal is None or isinstance(refusal, Conflict)
    return forms.page(
        request,
        "settings/rules",
        refusal=refusal,
        built_in=INSTRUCTIONS,
        additions=additions,
        replaces=sha256_hex(additions) if shows_stored_text else request.POST.get("replaces", ""),
        used_bytes=f"{len(additions.encode()):,}",
        room_bytes=f"{ROOM_BYTES:,}",
    )


@admins_only
def _save(request: PageRequest) -> HttpResponse:
    text, replaces = request.POST.get("rules", ""), request.POST.get("replaces", "")
    set_team_rules(text=text, replaces=replaces, by=request.user, via=Route.WEB)
    return forms.done(request, "Saved. Agents receive the rules with their next brief.")
