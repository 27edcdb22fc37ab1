"""The people whom a filing or a filter names, and who is there to answer."""

from collections.abc import Sequence
from datetime import datetime

from django.db.models import Q

from inbox.blockers.queries.approvals import Team
from inbox.core.errors import Invalid
from inbox.core.inputs import shown_name
from inbox.models import Person, Role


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


def anybodys(now: datetime) -> Q:
    """Rows with no assignee, or with one who is away or can no longer answer."""
    absent = Person.objects.filter(Q(away_until__gt=now) | Q(is_active=False) | Q(role=Role.VIEWER))
    return Q(assignee=None) | Q(assignee__in=absent)


def everyone_away_until(now: datetime) -> datetime | None:
    """When the first person is back, if nobody who may answer is here."""
    returns = [person.away_until or now for person in Team().responders]
    return min(returns) if returns and min(returns) > now else None
