"""Exact questions that people have always answered alike, for which Insights offers a standing answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from inbox.blockers.queries import standing
from inbox.blockers.queries.blockers import get_blocker
from inbox.models import Blocker
from inbox.reports.rules.insights import FEWEST_ANSWERS, Wait, always_answered_alike

_MOST_CHECKED = 25  # each takes a few queries


@dataclass(frozen=True)
class Offer:
    row: Blocker  # it holds the question and the word
    times: int


def offers(settled: Sequence[Wait], now: datetime) -> Iterator[Offer]:
    """The period's rows only name the candidates. An answer from any time can rule one out."""
    covered = set(standing.unended(now).values_list("agent_id", "digest"))
    found = [row for row in always_answered_alike(settled) if (row.agent_id, row.digest) not in covered]
    for candidate in found[:_MOST_CHECKED]:
        word, times = standing.only_answer_to(agent_id=candidate.agent_id, digest=candidate.digest)
        if times < FEWEST_ANSWERS:
            continue
        row = get_blocker(candidate.id)
        is_as_counted = (row.digest, row.verdict) == (candidate.digest, word)
        if is_as_counted and word in standing.words_that_can_stand(row) and not _follows_the_pick(row):
            yield Offer(row, times)


def _follows_the_pick(row: Blocker) -> bool:
    """With another pick it was answered otherwise. Both standing, the agent could choose its own verdict."""
    alike = {name: getattr(row, name) for name in ("fingerprint", "agent_id", "wording_hash")}
    answered = Blocker.objects.filter(**alike, answered_at__isnull=False)
    return answered.exclude(recommended=row.recommended).exclude(verdict=row.verdict).exists()
