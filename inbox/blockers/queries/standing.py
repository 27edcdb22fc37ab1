"""Finding standing answers, and the rows that could be given one."""

from datetime import datetime

from django.db.models import Count, F, Max, QuerySet
from django.db.models.functions import Coalesce

from inbox.blockers.queries.approvals import Team
from inbox.blockers.queries.serializers import Row, timestamp
from inbox.blockers.rules.standing import can_stand, never_covered
from inbox.core.links import blocker_url
from inbox.core.vocabulary import Route
from inbox.models import Blocker, Event, StandingAnswer

_ENDED_SHOWN = 10


def unended(now: datetime) -> QuerySet[StandingAnswer]:
    return StandingAnswer.objects.filter(ended_at=None, expires_at__gt=now)


def _with_uses(answers: QuerySet[StandingAnswer]) -> QuerySet[StandingAnswer]:
    return answers.prefetch_related("agent", "given_by", "source__agent").annotate(
        use_count=Count("uses"), last_used_at=Max("uses__created_at")
    )


def in_force(now: datetime) -> QuerySet[StandingAnswer]:
    return _with_uses(unended(now)).order_by("-pk")


def last_ended(now: datetime) -> QuerySet[StandingAnswer]:
    ended = StandingAnswer.objects.annotate(stopped_at=Coalesce("ended_at", "expires_at"))
    latest = ended.exclude(ended_at=None, expires_at__gt=now).order_by(F("stopped_at").desc())[:_ENDED_SHOWN]
    return _with_uses(ended.filter(pk__in=latest.values("pk"))).order_by(F("stopped_at").desc())


def covering(row: Blocker, now: datetime) -> StandingAnswer | None:
    """The one in force for this row's question and agent."""
    return unended(now).filter(agent_id=row.agent_id, digest=row.digest).select_related("given_by").first()


def why_none_can_be_given(row: Blocker) -> str:
    """The sort of row that this is, if no word on it can stand. Otherwise empty."""
    carried = {"has_inputs": bool(row.inputs), "has_attachments": bool(row.attachments)}
    if sort := never_covered(kind=row.kind, urgent=row.urgent, **carried):
        return sort
    if row.agent.is_revoked:
        return "an agent whose token is revoked"
    by_the_inbox = row.events.filter(kind=Event.FILED, via=Route.ENGINE).exists()
    return "a row that the inbox filed itself" if by_the_inbox else ""


def words_that_can_stand(row: Blocker) -> list[str]:
    if why_none_can_be_given(row):
        return []
    policy = Team().policy(row)
    return [each["word"] for each in row.options if can_stand(each) and policy.needed(each) == 1]


def only_answer_to(*, agent_id: int, digest: str) -> tuple[str, int]:
    """The one word that people have ever given this question, and how often. ("", 0) if they differed."""
    rows = Blocker.objects.filter(digest=digest, answered_at__isnull=False)
    by_people = rows.filter(agent_id=agent_id, standing_answer=None)
    answers = list(by_people.values_list("verdict", "edit_key").annotate(Count("pk")).order_by()[:2])
    if len(answers) != 1:
        return "", 0
    word, edit_key, count = answers[0]
    return (word, count) if word and not edit_key else ("", 0)


def as_item(standing: StandingAnswer) -> Row:
    """For the API. `standing` comes from `in_force`."""
    row, counted = standing.source, vars(standing)
    return {
        "id": standing.pk,
        "agent": standing.agent.name,
        "digest": standing.digest,
        "blocker": row.pk,
        "url": blocker_url(row.pk),
        **{name: getattr(row, name) for name in ("action", "kind", "item", "options")},
        **{name: getattr(row, name) or None for name in ("recommended", "body_format")},
        # On a task these two are its log, which the digest leaves out.
        "missing": None if row.is_task else row.missing or None,
        "links": [] if row.is_task else row.links,
        "body": row.body_text,
        "verdict": standing.verdict,
        "note": standing.note or None,
        "given_by": standing.given_by.name,
        "given_at": timestamp(standing.given_at),
        "expires_at": timestamp(standing.expires_at),
        "uses": counted["use_count"],
        "last_used_at": timestamp(counted["last_used_at"]),
    }
