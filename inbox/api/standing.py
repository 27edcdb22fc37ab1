"""The `/standing` routes."""

from django.http import HttpResponse
from django.utils import timezone
from ninja import Router

from inbox.api import schemas
from inbox.api.auth import AgentRequest, PersonRequest
from inbox.api.blockers import IDEMPOTENT_SPEC, agents_only, idempotency_key, people_only, shown_to
from inbox.api.schemas import reply
from inbox.blockers.actions import filing, standing
from inbox.blockers.queries.standing import as_item, in_force
from inbox.blockers.rules.bodies import FilingBody
from inbox.core.vocabulary import Route

router = Router(tags=["standing"], by_alias=True)


@router.get("/standing", auth=people_only, response=schemas.StandingAnswers)
def list_standing_answers(request: PersonRequest) -> HttpResponse:
    """Those in force, the newest first."""
    return reply({"items": [shown_to(request.auth, as_item(each)) for each in in_force(timezone.now())]})


@router.post(
    "/standing/use",
    auth=agents_only,
    response={201: schemas.FiledRow, 200: schemas.FiledRow},
    openapi_extra=IDEMPOTENT_SPEC,
)
def use_standing_answer(request: AgentRequest, body: FilingBody) -> HttpResponse:
    """Files only if a standing answer covers it. If none does: 404 `not_covered`, and nothing is stored."""
    key = idempotency_key(request)
    filed = filing.file_blocker(
        filer=request.auth, body=body, via=Route.API, idempotency_key=key, only_if_covered=True
    )
    return reply(filed.row, 201 if filed.created else 200)


@router.delete("/standing/{id}", auth=people_only, response=schemas.Revoked)
def revoke_standing_answer(request: PersonRequest, id: int) -> HttpResponse:
    """The rows that it has answered stay answered. Revoking twice is harmless."""
    standing.revoke(standing_id=id, by=request.auth, via=Route.API)
    return reply({"id": id})
