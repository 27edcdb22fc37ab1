from dataclasses import dataclass

from django.db import models
from django.utils import timezone

from inbox.models.people import Person

DEFAULT_PROJECT = "default"


class Agent(models.Model):
    """The holder of a token."""

    name = models.TextField(unique=True)
    project = models.TextField(default=DEFAULT_PROJECT)
    token_hash = models.CharField(max_length=64, unique=True, null=True)  # null once revoked
    owner = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+", db_index=False)
    strict = models.BooleanField(default=False)
    may_page = models.BooleanField(default=True)
    callback_url = models.TextField(default="", blank=True)
    callback_secret = models.TextField(default="", blank=True)
    gone_callback_hash = models.CharField(max_length=64, default="")  # of a URL that answered 410
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    @property
    def is_revoked(self) -> bool:
        return self.token_hash is None


@dataclass(frozen=True)
class Filer:
    """One copy of an agent. Copies share the token and its limits, and each has rows of its own."""

    agent: Agent
    instance: str = ""

    @property
    def name(self) -> str:
        return f"{self.agent.name}/{self.instance}" if self.instance else self.agent.name

    @property
    def owns(self) -> models.Q:
        """Selects this copy's rows in any table that has `agent` and `instance` columns."""
        return models.Q(agent_id=self.agent.pk, instance=self.instance)
