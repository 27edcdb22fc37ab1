"""The `/heartbeat` route."""

from typing import Literal

from django.http import HttpResponse
from ninja import Router
from pydantic import BaseModel, Field

from inbox.api.auth import AgentRequest, AgentToken
from inbox.api.schemas import reply
from inbox.core.vocabulary import Route
from inbox.fleet.actions.heartbeats import beat
from inbox.fleet.rules.heartbeats import HeartbeatBody

router = Router(tags=["loop"])
_BARE_BEAT = HeartbeatBody.model_validate({})


class Pulse(BaseModel):
    mode: Literal["normal", "degraded"]
    upstream: list[str] = Field(description="The root causes among the agents that you wait on.")
    unknown: list[str] = Field(
        description="The names in `waits_on` that no agent of your project beats under."
    )
    advice: list[str]


@router.post("/heartbeat", auth=AgentToken(), response=Pulse)
def heartbeat(request: AgentRequest, body: HeartbeatBody = _BARE_BEAT) -> HttpResponse:
    """`degraded`: an agent that you wait on is silent, stalled, deadlocked or blocked. See `advice`."""
    return reply(beat(filer=request.auth, body=body, via=Route.API))
