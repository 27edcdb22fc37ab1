"""Where each row should have a message."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, QuerySet

from inbox.blockers.queries.approvals import Team, approvals_of
from inbox.chat.queries.accounts import SLACK, linked_accounts, shared_channel
from inbox.chat.rules.noise import Loudness, loudness_of
from inbox.config import current
from inbox.core.vocabulary import Status, rank
from inbox.models import Blocker, ChatAccount, DeliveryStatus, Page, Post

_READ = ("project", "kind", "approvers", "proposal", "assignee", "impact", "urgent", "created_at")


@dataclass(frozen=True)
class Place:
    service: str
    address: str
    account: ChatAccount | None = None  # None for the shared channel


def untold(rows: QuerySet[Blocker], now: datetime) -> dict[Place, list[Blocker]]:
    """For each place, those of the rows that belong there and have no message yet."""
    awake = rows.filter(Q(snoozed_until=None) | Q(snoozed_until__lte=now), status=Status.OPEN)
    found = list(awake.select_related("agent").only(*_READ, "agent__may_page").order_by("place", "pk"))
    if not found:
        return {}
    told, team, given = _told(awake), Team(), approvals_of(found)
    accounts = list(linked_accounts().filter(fault=""))
    channels = [Place(each, name) for each in current().chat_services if (name := shared_channel(each))]
    missing = defaultdict(list)
    for row in found:
        people = _people(row, team, [each.person_id for each in given[row.pk]], now)
        takers = [
            each
            for each in accounts
            if each.person_id in people and _takes(each, row, people[each.person_id])
        ]
        for place in [*channels, *(Place(each.service, each.user_id, each) for each in takers)]:
            # An edit is silent, so a person gets a new message for a row that has become louder.
            needed = loudness(row) if place.account else Loudness.SILENT
            if told.get((row.pk, place.service, place.address), -1) < needed:
                missing[place].append(row)
    return missing


def loudness(row: Blocker) -> Loudness:
    return loudness_of(impact=row.impact, urgent=row.urgent, may_page=row.agent.may_page)


def _people(row: Blocker, team: Team, approved: Sequence[int], now: datetime) -> dict[int, bool]:
    """By id. True if the row is theirs, and not merely anybody's."""
    able = [each.pk for each in team.approvers(row) if each.pk not in approved and each.is_here(now)]
    assignee = [each.pk for each in team.responders if each.pk == row.assignee_id and each.is_here(now)]
    if row.proposal:
        return dict.fromkeys(able, True)
    if row.assignee_id in able:
        return dict.fromkeys(assignee, True)
    return dict.fromkeys(able, team.policy(row).approvers is not None) | dict.fromkeys(assignee, True)


def _takes(account: ChatAccount, row: Blocker, is_theirs: bool) -> bool:
    if account.service == SLACK and shared_channel(SLACK) and loudness(row) == Loudness.SILENT:
        return False  # A direct message in Slack always sounds, and the channel has the row.
    is_weighty = row.urgent or rank(row.impact) <= rank(account.lowest_impact)
    return is_weighty and (is_theirs or not account.only_mine)


def _told(rows: QuerySet[Blocker]) -> dict[tuple[int, str, str], int]:
    """The loudest message of each row in each place. A page that is on its way is one too."""
    posts = Post.objects.filter(rows__in=rows, kind__in=(Post.Kind.CARD, Post.Kind.FOLD)).order_by("loudness")
    pages = Page.objects.filter(chain__blocker__in=rows, text__fate=DeliveryStatus.WAITING)
    told = {
        (row, service, place): level
        for row, service, place, level in posts.values_list("rows", "service", "place", "loudness")
    }
    return told | dict.fromkeys(
        pages.values_list("chain__blocker_id", "text__channel", "text__number"), Loudness.PAGE
    )
