from typing import Any

from django.core.management.base import CommandParser

from inbox.blockers.queries.people import named
from inbox.core.errors import Invalid
from inbox.core.inputs import shown_name
from inbox.core.transactions import atomic_write
from inbox.core.vocabulary import Route
from inbox.fleet.actions.agents import add_agent, set_owner
from inbox.management.base import InboxCommand, subcommands
from inbox.models import Agent


@atomic_write
def _add(*, owner: str, **fields: Any) -> tuple[Agent, str]:
    """One transaction, so that a wrong owner leaves no agent whose token was never shown."""
    person = named(owner) if owner else None
    if owner and person is None:
        raise Invalid(f'There is no person named "{shown_name(owner)}".', field="owner")
    agent, token = add_agent(**fields, via=Route.COMMAND)
    return set_owner(agent_id=agent.pk, owner=person, by=None, via=Route.COMMAND), token


class Command(InboxCommand):
    help = "Add an agent and print its token."

    def add_arguments(self, parser: CommandParser) -> None:
        add = subcommands(parser).add_parser("add", help=self.help)
        add.add_argument("name")
        add.add_argument(
            "--project", default="", help="Agents of one project see each other's blocked items."
        )
        add.add_argument("--owner", default="", metavar="NAME", help="The person whom its rows are for.")
        add.add_argument("--strict", action="store_true", help="Refuse its thin filings.")
        add.add_argument("--callback", default="", metavar="URL", help="Push its answers to this address.")

    def handle(self, *, name: str, project: str, owner: str, strict: bool, callback: str, **_: Any) -> None:
        self.use_database()
        agent, token = _add(name=name, project=project, owner=owner, strict=strict, callback_url=callback)
        self.say(
            f"Added the agent {agent.name} to the project {agent.project}. Its token is shown only once."
        )
        if agent.callback_url:
            self.say(f"Its callbacks are signed with {agent.callback_secret}")
        self.give(token)
