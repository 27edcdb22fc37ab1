"""An admin's rules on who may answer. They hold at once, also for the rows that are open."""

from collections.abc import Sequence

from inbox import hooks
from inbox.blockers.actions import approvals, standing
from inbox.blockers.queries.approvals import Team
from inbox.blockers.queries.people import read_approvers
from inbox.blockers.rules.approvals import MAX_APPROVALS, Policy, shortfall
from inbox.core.durations import counted
from inbox.core.errors import Forbidden, Invalid, NotFound
from inbox.core.events import record_setting
from inbox.core.inputs import read_typed
from inbox.core.transactions import advisory_lock, atomic_write
from inbox.core.vocabulary import Route, read_kind
from inbox.models import Agent, ApprovalRule, Person


@atomic_write
def set_rule(
    *,
    agent: Agent | None = None,
    project: str = "",
    kinds: Sequence[str] = (),
    approvers: Sequence[str] = (),
    count: int = 1,
    by: Person | None,
    via: Route,
) -> ApprovalRule:
    """Replaces any rule for the same agent or project, and kinds. `by` is None at the command line."""
    _lock(by)
    if bool(agent) == bool(project):
        raise Invalid("A rule is for one agent or for one project.", field="scope")
    if not 1 <= count <= MAX_APPROVALS:
        raise Invalid(f"The approvals must be from 1 to {MAX_APPROVALS}.", field="approvals")
    sorts = sorted({read_typed(read_kind, kind, what="A kind", field="kinds").value for kind in kinds})
    policy = Policy().tightened(names := read_approvers(approvers), count)
    if policy == Policy():
        raise Invalid("Name approvers, or ask for more than one approval.", field="approvers")
    if why := shortfall(count, [each.name for each in Team().responders if policy.allows(each.name)]):
        raise Invalid(f"No row could be approved under this rule: {why}.", field="approvers")
    alike = (
        rule for rule in ApprovalRule.objects.filter(agent=agent, project=project) if rule.kinds == sorts
    )
    rule = next(alike, ApprovalRule(agent=agent, project=project, kinds=sorts))
    rule.approvers, rule.approvals = names, count
    rule.save()
    if clashing := Team().clashes_with(rule):
        raise Invalid(
            f"Too few people would be named by both this rule and the one {describe(clashing[0])}.",
            field="approvers",
        )
    _take_effect(f"set the rule {describe(rule)}", by=by, via=via)
    return rule


@atomic_write
def remove_rule(*, rule_id: int, by: Person | None, via: Route) -> None:
    _lock(by)
    if (rule := ApprovalRule.objects.filter(pk=rule_id).first()) is None:
        raise NotFound("There is no such rule. It may have been removed already.")
    said = f"removed the rule {describe(rule)}"
    rule.delete()
    _take_effect(said, by=by, via=via)


def describe(rule: ApprovalRule) -> str:
    scope = f"the agent {rule.agent.name}" if rule.agent else f"the project {rule.project}"
    kinds = f" ({', '.join(rule.kinds)})" if rule.kinds else ""
    who = ", ".join(rule.approvers) or "anyone"
    return f"for {scope}{kinds}: {counted(rule.approvals, 'approval')} from {who}"


def _lock(by: Person | None) -> None:
    if by and not by.is_admin:
        raise Forbidden("Only an admin can say who may answer.")
    advisory_lock("people")


def _take_effect(said: str, *, by: Person | None, via: Route) -> None:
    record_setting(said, by=by, via=via)
    approvals.review_pending(by=by, via=via)
    standing.end_those_the_rules_forbid(by=by, via=via)
    hooks.approvers_changed()
