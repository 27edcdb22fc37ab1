"""The routes that an agent's loop, or its dispatcher, uses besides `/blockers`."""

from django.http import HttpResponse
from ninja import Router

from inbox.api import schemas
from inbox.api.auth import AgentRequest, AnyRequest
from inbox.api.blockers import IDEMPOTENT_SPEC, agents_only, idempotency_key
from inbox.api.schemas import MARKDOWN, MARKDOWN_SPEC, reply
from inbox.blockers.actions import collecting, decisions
from inbox.blockers.queries.blockers import unclosed_on_item
from inbox.blockers.queries.brief import instructions_for_agents
from inbox.blockers.queries.serializers import decision_row
from inbox.blockers.rules.bodies import DecisionBody
from inbox.core.errors import Invalid
from inbox.core.vocabulary import Route
from inbox.fleet.actions.heartbeats import beat
from inbox.fleet.rules.heartbeats import JobHeartbeatBody
from inbox.models import Filer

router = Router(tags=["loop"])
_BARE_BEAT = JobHeartbeatBody.model_validate({})


@router.get("/readiness", response=schemas.Readiness)
def read_readiness(request: AnyRequest, item: str, project: str | None = None) -> HttpResponse:
    """Ready: no agent of the project has an unclosed row on the item. Only a person may choose `project`."""
    if not item.strip():
        raise Invalid("`item` must not be empty.", field="item")
    if isinstance(request.auth, Filer):
        project = request.auth.agent.project
    rows = collecting.collect(
        unclosed_on_item(item, project=project or None), reader=request.auth, via=Route.API
    )
    blockers = [{"id": row.pk, "status": row.status, "verdict": row.verdict or None} for row in rows]
    return reply({"ready": not rows, "blockers": blockers})


@router.get("/brief", auth=agents_only, openapi_extra=MARKDOWN_SPEC)
def read_brief(request: AgentRequest) -> HttpResponse:
    """Markdown for the top of a loop: answers, open rows, blocked items, reversed decisions, the rules."""
    return HttpResponse(collecting.read_brief(filer=request.auth, via=Route.API), content_type=MARKDOWN)


@router.get("/rules", openapi_extra=MARKDOWN_SPEC)
def read_rules(request: AnyRequest) -> HttpResponse:
    """When to stop, ask or proceed, with the team's additions."""
    return HttpResponse(instructions_for_agents(), content_type=MARKDOWN)


@router.post(
    "/decisions",
    auth=agents_only,
    response={201: schemas.Decision, 200: schemas.Decision},
    openapi_extra=IDEMPOTENT_SPEC,
)
def record_decision(request: AgentRequest, body: DecisionBody) -> HttpResponse:
    """409 for a choice that changes scope or crosses a boundary: file a blocker instead."""
    decision, created = decisions.record_decision(
        filer=request.auth, body=body, via=Route.API, idempotency_key=idempotency_key(request)
    )
    return reply(decision_row(decision), 201 if created else 200)


@router.get("/me", response=schemas.AgentIdentity | schemas.PersonIdentity)
def read_identity(request: AnyRequest) -> HttpResponse:
    """Whose token this is."""
    caller = request.auth
    if isinstance(caller, Filer):
        return reply({"agent": caller.name, "project": caller.agent.project})
    return reply({"person": caller.name, "role": caller.role})


@router.post("/heartbeat", auth=agents_only, response=schemas.Pulse)
def heartbeat(request: AgentRequest, body: JobHeartbeatBody = _BARE_BEAT) -> HttpResponse:
    """`degraded`: an agent that you wait on is down, blocked, stopped or gone. See `advice`."""
    return reply(beat(filer=request.auth, body=body, via=Route.API))
