from django.db import models

from inbox.models.blockers import Blocker


class Secret(models.Model):
    """The value of a secret input, until its row closes or a day has passed."""

    blocker = models.ForeignKey(Blocker, models.CASCADE, related_name="secrets", db_index=False)
    name = models.TextField()
    ciphertext = models.TextField()  # empty in a backup
    expires_at = models.DateTimeField()
    read_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["blocker", "name"], name="secret_once")]
