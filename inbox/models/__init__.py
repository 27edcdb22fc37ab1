"""Tables and their constraints."""

from inbox.models import heartbeats, oncall
from inbox.models.agents import Agent, Filer
from inbox.models.blockers import Blocker, Dependency, PageState, Receipt
from inbox.models.decisions import Decision
from inbox.models.digest_key import DigestKey
from inbox.models.events import Event
from inbox.models.messages import Message
from inbox.models.people import Person, PersonalToken, Role, SignInLink
from inbox.models.state import ChannelResult, InboxState, LastRun, PendingEscalation, ThrottleHit, WaiterCount

# Whoever holds a token.
Reader = Filer | Person

__all__ = [
    "Agent",
    "Blocker",
    "ChannelResult",
    "Decision",
    "Dependency",
    "DigestKey",
    "Event",
    "Filer",
    "InboxState",
    "LastRun",
    "Message",
    "PageState",
    "PendingEscalation",
    "Person",
    "PersonalToken",
    "Reader",
    "Receipt",
    "Role",
    "SignInLink",
    "ThrottleHit",
    "WaiterCount",
    "heartbeats",
    "oncall",
]
