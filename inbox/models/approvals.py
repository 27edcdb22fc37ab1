from django.db import models

from inbox.models.agents import Agent
from inbox.models.blockers import Blocker
from inbox.models.people import Person


class ApprovalRule(models.Model):
    """An admin's word on who may answer the rows of an agent or a project, and how many must approve."""

    agent = models.ForeignKey(Agent, models.CASCADE, null=True, related_name="+")
    project = models.TextField(default="")  # where there is no agent
    kinds = models.JSONField(default=list)  # empty: every kind
    approvers = models.JSONField(default=list)  # names; empty: anyone who may answer
    approvals = models.IntegerField(default=1)

    def covers(self, *, agent_id: int, project: str, kind: str) -> bool:
        is_theirs = self.agent_id == agent_id if self.agent_id else self.project == project
        return is_theirs and (not self.kinds or kind in self.kinds)


class Approval(models.Model):
    """One person's yes to a row's `proposal`. It stays once the row has been settled by it."""

    blocker = models.ForeignKey(Blocker, models.CASCADE, related_name="approvals", db_index=False)
    person = models.ForeignKey(Person, models.PROTECT, related_name="+")
    note = models.TextField(default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["blocker", "person"], name="one_approval_each")]
