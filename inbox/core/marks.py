from datetime import datetime

from inbox.models import Mark
from inbox.rules import conduct


def marked_at(name: str) -> datetime | None:
    return Mark.objects.filter(name=name).values_list("at", flat=True).first()


def marked_text(name: str) -> str:
    return Mark.objects.filter(name=name).values_list("text", flat=True).first() or ""


def rules_for_agents() -> str:
    return conduct.with_additions(marked_text(Mark.TEAM_RULES))
