from django.db import models


class Mark(models.Model):
    """A small named fact about the whole inbox: when something last ran, or a text."""

    TICK = "tick"
    WORKER_TICK = "worker-tick"
    SERVING = "serving"  # when a server last started, and at which address
    LISTENING = "listening"  # kept fresh by `serve` while Celery does the ticking
    WAITERS = "waiters:"  # followed by a web process's own id
    TEAM_RULES = "team-rules"

    name = models.CharField(max_length=200, primary_key=True)
    at = models.DateTimeField()
    text = models.TextField(default="")
