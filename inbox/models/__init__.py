"""Tables and their constraints."""

from inbox.models import heartbeats, oncall
from inbox.models.agents import Agent, Filer
from inbox.models.blockers import Blocker, Dependency, PageState, Receipt
from inbox.models.decisions import Decision
from inbox.models.digest_key import DigestKey
from inbox.models.events import Event
from inbox.models.marks import Mark
from inbox.models.messages import Message
from inbox.models.people import Person, PersonalToken, Role, SignInLink

# Whoever holds a token.
Reader = Filer | Person

__all__ = [
    "Agent",
    "Blocker",
    "Decision",
    "Dependency",
    "DigestKey",
    "Event",
    "Filer",
    "Mark",
    "Message",
    "PageState",
    "Person",
    "PersonalToken",
    "Reader",
    "Receipt",
    "Role",
    "SignInLink",
    "heartbeats",
    "oncall",
]
