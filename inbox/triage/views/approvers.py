"""An admin's page of rules on who may answer."""

from collections.abc import Iterable
from typing import Any

from django.http import HttpResponse
from django.utils.decorators import method_decorator

from inbox.blockers.actions import approval_rules
from inbox.blockers.queries.approvals import Team
from inbox.blockers.queries.filters import filter_choices
from inbox.blockers.rules.approvals import MAX_APPROVALS
from inbox.models import Agent, ApprovalRule, Person
from inbox.triage.forms import RemoveRuleForm, RuleForm
from inbox.web.access import admins_only
from inbox.web.views import FormsView


@method_decorator(admins_only, name="dispatch")
class ApproversView(FormsView):
    template_name = "settings/approvers.html"
    form_classes = {"set": RuleForm, "remove": RemoveRuleForm}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        team = Team()
        return context | {
            "rules": ApprovalRule.objects.select_related("agent").order_by("pk"),
            "people": [person.name for person in team.responders],
            "choices": filter_choices(),
            "most": MAX_APPROVALS,
            "stuck": team.rows_that_cannot_be_approved(),
        }

    def do_set(
        self, scope: Agent | str, kinds: list[str], approvers: Iterable[Person], approvals: int
    ) -> HttpResponse:
        rule = approval_rules.set_rule(
            agent=scope if isinstance(scope, Agent) else None,
            project=scope if isinstance(scope, str) else "",
            kinds=kinds,
            approvers=[person.name for person in approvers],
            count=approvals,
            **self.actor,
        )
        return self.success(f"Set the rule {approval_rules.describe(rule)}.")

    def do_remove(self, rule: int) -> HttpResponse:
        approval_rules.remove_rule(rule_id=rule, **self.actor)
        return self.success("Removed the rule.")
