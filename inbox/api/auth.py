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
    def authenticate(self, request: HttpRequest, token: str) -> Reader:
        instance = request.META.get("HTTP_BLOCKER_INSTANCE", "")
        return admit(token.strip(), instance_header=instance, counts=RESUMED not in request.META)


class AgentToken(AnyToken):
    def authenticate(self, request: HttpRequest, token: str) -> Reader:
        caller = super().authenticate(request, token)
        if not isinstance(caller, Filer):
            raise Forbidden("This route takes an agent's token, not a person's.", field="Authorization")
        return caller


class PersonToken(AnyToken):
    def authenticate(self, request: HttpRequest, token: str) -> Reader:
        caller = super().authenticate(request, token)
        if not isinstance(caller, Person):
            raise Forbidden("Only a person can answer. An agent's token never can.", field="Authorization")
        return caller
