"""The rules that agents receive. Everyone can read them, and an admin can add to them."""

from typing import Any

from django.http import HttpResponse
from django.utils.decorators import method_decorator

from inbox.blockers.actions.instructions import set_team_instructions
from inbox.blockers.forms import InstructionsForm
from inbox.blockers.queries.brief import team_instructions
from inbox.blockers.rules.instructions import INSTRUCTIONS, ROOM_BYTES
from inbox.core.errors import Conflict
from inbox.core.tokens import sha256_hex
from inbox.web.access import admins_only
from inbox.web.views import FormsView


@method_decorator(admins_only, name="post")
class InstructionsView(FormsView):
    template_name = "settings/rules.html"
    form_classes = {"save": InstructionsForm}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        additions, form = team_instructions(), context["forms"]["save"]
        is_conflict = self.status == Conflict.status
        # The next save may overwrite the stored text only if this page shows it.
        shows_stored_text = is_conflict or not form.is_bound
        return context | {
            "built_in": INSTRUCTIONS,
            "additions": additions,
            "is_conflict": is_conflict,
            "replaces": sha256_hex(additions) if shows_stored_text else form.cleaned_data["replaces"],
            "used_bytes": f"{len(additions.encode()):,}",
            "room_bytes": f"{ROOM_BYTES:,}",
        }

    def do_save(self, rules: str, replaces: str) -> HttpResponse:
        set_team_instructions(text=rules, replaces=replaces, **self.actor)
        return self.success("Saved. Agents receive the rules with their next brief.")
