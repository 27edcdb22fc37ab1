"""What a start sets up, so that a new inbox can be used at once."""

from dataclasses import dataclass

from django.utils import timezone

from inbox.core.state import last_run, record_run, update_inbox_state
from inbox.core.transactions import advisory_lock, atomic_write
from inbox.core.vocabulary import Route
from inbox.fleet.actions.agents import add_agent
from inbox.models import Agent, LastRun, Person, Role
from inbox.notices.actions.notices import prune_channel_results
from inbox.people.actions.people import add_person, issue_sign_in_link
from inbox.web.ways_in import needs_a_link

FIRST_ADMIN = "admin"
FIRST_AGENT = "first-agent"


@dataclass(frozen=True)
class Welcome:
    admin: Person | None  # someone who needs a link, since no admin has another way in
    link_token: str
    agent_token: str


@atomic_write
def welcome(address: str) -> Welcome:
    advisory_lock("welcome")
    is_first_start = last_run(LastRun.Job.SERVER_START) is None
    record_run(LastRun.Job.SERVER_START, at=timezone.now())
    update_inbox_state(served_address=address)
    prune_channel_results()
    if is_first_start and not Person.objects.filter(username__iexact=FIRST_ADMIN).exists():
        add_person(name=FIRST_ADMIN, role=Role.ADMIN, via=Route.COMMAND)
    agent_token = ""
    if is_first_start and not Agent.objects.filter(name__iexact=FIRST_AGENT).exists():
        _, agent_token = add_agent(name=FIRST_AGENT, via=Route.COMMAND)
    active = Person.objects.filter(role=Role.ADMIN, is_active=True).order_by("pk")
    admins = sorted(active, key=lambda person: person.name != FIRST_ADMIN)
    if not admins or any(not needs_a_link(person) for person in admins):
        return Welcome(None, "", agent_token)
    return Welcome(admins[0], issue_sign_in_link(person=admins[0], via=Route.COMMAND), agent_token)
