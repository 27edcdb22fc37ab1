from datetime import datetime

from django.db import models

from inbox.blockers.rules.standing import WHY_ENDED, Ending
from inbox.models.agents import Agent
from inbox.models.people import Person


class StandingAnswer(models.Model):
    """A person's verdict given in advance: to one digest, for one agent and its instances, until a date."""

    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+", db_index=False)
    digest = models.CharField(max_length=64)
    # The row that it was given on, which holds the question. An undo there ends it, before any revision.
    source = models.ForeignKey("inbox.Blocker", models.PROTECT, related_name="standing_given")
    revision = models.IntegerField()

    verdict = models.TextField()
    note = models.TextField(default="")
    given_by = models.ForeignKey(Person, models.PROTECT, related_name="+", db_index=False)
    given_at = models.DateTimeField()
    expires_at = models.DateTimeField()

    ended_at = models.DateTimeField(null=True)
    ending = models.CharField(max_length=16, default="")  # an Ending, or empty if it ran to its date

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["digest", "agent"], condition=models.Q(ended_at=None), name="one_standing_answer"
            )
        ]

    def is_in_force(self, now: datetime) -> bool:
        return self.ended_at is None and now < self.expires_at and self.given_by.can_answer

    @property
    def why_ended(self) -> str:
        return WHY_ENDED[Ending(self.ending)] if self.ending else "it expired"
