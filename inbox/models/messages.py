from django.db import models


class Message(models.Model):
    """Something to send. It is stored with the change that caused it, and the engine delivers it."""

    class Channel(models.TextChoices):
        SMS = "sms", "SMS"
        NOTICE = "notice"
        CALLBACK = "callback"
        SLACK = "slack"
        TELEGRAM = "telegram"

    class State(models.TextChoices):
        PENDING = "pending"
        SENDING = "sending"
        SENT = "sent"
        FAILED = "failed"
        CANCELLED = "cancelled"

    channel = models.CharField(max_length=16, choices=Channel.choices)
    purpose = models.CharField(max_length=32)
    destination = models.TextField()  # never a secret
    payload = models.JSONField(default=dict)  # the channel's courier decides its shape
    state = models.CharField(max_length=16, choices=State.choices, default=State.PENDING)
    # While pending, when to send it; while sending, when the lease ends; null once it is finished.
    due_at = models.DateTimeField(null=True)
    tries = models.IntegerField(default=0)
    interruptions = models.IntegerField(default=0)  # tries that may or may not have got through
    reference = models.TextField(default="")  # the outside service's id for it
    error = models.TextField(default="")
    error_code = models.IntegerField(null=True)
    created_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["due_at"], condition=models.Q(due_at__isnull=False), name="message_due"),
            models.Index(fields=["channel", "destination", "created_at"], name="message_by_destination"),
        ]
