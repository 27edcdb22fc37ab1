from django.db import models

from inbox.models.agents import Agent
from inbox.models.blockers import Blocker
from inbox.models.columns import partial_index


class Attachment(models.Model):
    """A picture. It is kept in the database, so that backups and several machines need nothing more."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+", db_index=False)
    blockers = models.ManyToManyField(Blocker, related_name="+")  # the rows that show it, or once did
    sha256 = models.CharField(max_length=64)
    media_type = models.CharField(max_length=16)
    width = models.IntegerField()
    height = models.IntegerField()
    size = models.IntegerField()
    uploaded_at = models.DateTimeField()
    expires_at = models.DateTimeField(null=True)  # null while a row uses it
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "sha256"], name="attachment_once")]
        indexes = [
            models.Index(fields=["agent", "uploaded_at"], name="attachment_of_agent"),
            partial_index("attachment_unused", "expires_at", expires_at__isnull=False),
        ]
