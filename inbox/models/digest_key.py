from django.db import models


class DigestKey(models.Model):
    """The one key of all digests. It is stored, so that they outlast a restore and a new secret key."""

    value = models.CharField(max_length=64)
