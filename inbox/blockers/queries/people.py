"""The people whom a filing or a filter names, and who is there to answer."""

from collections.abc import Sequence
from datetime import datetime

from django.db.models import Q

from inbox.blockers.queries.approvals import Team, approvals_of
from inbox.core.errors import Invalid
from inbox.core.inputs import shown_name
from inbox.core.vocabulary import Status
from inbox.models import Blocker, Person, Role


def named(name: str) -> Person | None:
    try:
        return Person.objects.get_by_natural_key(name)
    except Person.DoesNotExist:
        return None


def read_approvers(names: Sequence[str]) -> list[str]:
    """As the inbox spells them, and sorted, so that one set of people has one digest."""
    found = set()
    for name in names:
        if (person := named(name)) is None:
            raise Invalid(
                f'`approvers` names "{shown_name(name)}", and there is no such person.', field="approvers"
            )
        found.add(person.name)
    return sorted(found)


def assigned_to(name: str) -> Q:
    return Q(assignee=person) if (person := named(name)) else Q(pk__in=[])


def waiting_for(person: Person | None) -> Q:
    """Their own rows, and those that lack their approval. An approval takes an open row off their list."""
    if person is None:
        return Q(pk__in=[])
    team, rows = Team(), Blocker.objects.filter(status=Status.OPEN, proposal__isnull=False)
    pending = list(rows.only("agent", "project", "kind", "approvers", "proposal"))
    given = approvals_of(pending)
    done = {row.pk for row in pending if any(each.person_id == person.pk for each in given[row.pk])}
    lacking = {row.pk for row in pending if person in team.approvers(row)} - done
    return (Q(assignee=person) & ~Q(pk__in=done)) | Q(pk__in=lacking)


def anybodys(now: datetime) -> Q:
    """Rows with no assignee, or with one who is away or can no longer answer."""
    absent = Person.objects.filter(Q(away_until__gt=now) | Q(is_active=False) | Q(role=Role.VIEWER))
    return Q(assignee=None) | Q(assignee__in=absent)


def away_until(people: Sequence[Person], now: datetime) -> datetime | None:
    """When the first of them is back, if none of them is here."""
    returns = [person.away_until or now for person in people]
    return min(returns) if returns and min(returns) > now else None
