from datetime import datetime

from inbox.models import Mark


def marked_at(name: str) -> datetime | None:
    return Mark.objects.filter(name=name).values_list("at", flat=True).first()


def marked_text(name: str) -> str:
    return Mark.objects.filter(name=name).values_list("text", flat=True).first() or ""
