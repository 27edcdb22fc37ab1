from typing import Any

from django.core.management.base import CommandParser

from inbox.core.vocabulary import Route
from inbox.fleet.actions.agents import add_agent
from inbox.management.base import InboxCommand, subcommands


class Command(InboxCommand):
    help = "Add an agent and print its token."

    def add_arguments(self, parser: CommandParser) -> None:
        add = subcommands(parser).add_parser("add", help=self.help)
        add.add_argument("name")
        add.add_argument(
            "--project", default="", help="Agents of one project see each other's blocked items."
        )
        add.add_argument("--strict", action="store_true", help="Refuse its thin filings.")
        add.add_argument("--callback", default="", metavar="URL", help="Push its answers to this address.")

    def handle(self, *, name: str, project: str, strict: bool, callback: str, **_: Any) -> None:
        self.use_database()
        agent, token = add_agent(
            name=name, project=project, strict=strict, callback_url=callback, via=Route.COMMAND
        )
        self.say(
            f"Added the agent {agent.name} to the project {agent.project}. Its token is shown only once."
        )
        if agent.callback_url:
            self.say(f"Its callbacks are signed with {agent.callback_secret}")
        self.give(token)
