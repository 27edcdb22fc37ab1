"""Heartbeats and the outages that they reveal."""

from django.db import models

from inbox.models.agents import Agent, Filer
from inbox.models.blockers import Blocker


class Outage(models.Model):
    """A root cause that has its row. It is deleted when it ends, whatever became of the row."""

    blocker = models.OneToOneField(Blocker, models.CASCADE, primary_key=True, related_name="+")
    cause = models.CharField(max_length=16)
    wording = models.TextField()  # the action as the engine last wrote it, before any masking


class Heartbeat(models.Model):
    """The last beat of one copy of an agent."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="heartbeats", db_index=False)
    instance = models.TextField(default="")
    at = models.DateTimeField()
    every = models.DurationField(null=True)
    silent_at = models.DateTimeField(null=True)  # null while no beat is expected
    progress = models.TextField(default="")
    like_beats = models.IntegerField(default=0)  # in a row, with this marker and this wait; 0 while blocked
    waits_on = models.JSONField(default=list)
    blocked_by = models.ForeignKey(Blocker, models.SET_NULL, null=True, related_name="+")
    finished = models.BooleanField(default=False)
    gone = models.BooleanField(default=False)  # forgotten or revoked, and kept for those that wait on it
    stands_for_agent = models.BooleanField(default=False)  # a job that the agent's bare name also means
    running = models.BooleanField(default=False)  # a job, in a run that has outlasted its interval
    stops = models.JSONField(default=dict)  # by job: the Stop that keeps it off

    outage = models.ForeignKey(Outage, models.SET_NULL, null=True, related_name="roots")
    # An outage's row that was closed before this copy had read its answer. The next beat's reply carries it.
    unread = models.ForeignKey(Blocker, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "instance"], name="heartbeat_once")]

    @property
    def filer(self) -> Filer:
        return Filer(self.agent, self.instance)
