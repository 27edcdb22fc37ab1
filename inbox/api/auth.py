"""Which kind of token a route takes."""

from django.http import HttpRequest
from ninja.security import HttpBearer

from inbox.api.parking import RESUMED
from inbox.core.authentication import admit
from inbox.core.errors import Forbidden
from inbox.models import Filer, Person, Reader


class AnyRequest(HttpRequest):
    auth: Reader


class AgentRequest(HttpRequest):
    auth: Filer


class PersonRequest(HttpRequest):
    auth: Person


class AnyToken(HttpBearer):
    holder: type = object
    refusal = ""

    def authenticate(self, request: HttpRequest, token: str) -> Reader:
        instance = request.META.get("HTTP_BLOCKER_INSTANCE", "")
        caller = admit(token.strip(), instance_header=instance, counts=RESUMED not in request.META)
        if not isinstance(caller, self.holder):
            raise Forbidden(self.refusal, field="Authorization")
        return caller


class AgentToken(AnyToken):
    holder, refusal = Filer, "This route takes an agent's token, not a person's."


class PersonToken(AnyToken):
    holder, refusal = Person, "Only a person can answer. An agent's token never can."
