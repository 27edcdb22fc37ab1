"""The route that takes pictures."""

from django.http import HttpResponse
from ninja import Router

from inbox.api import schemas
from inbox.api.auth import AgentRequest
from inbox.api.blockers import agents_only
from inbox.api.schemas import reply
from inbox.blockers.actions import attachments
from inbox.blockers.rules.pictures import MAX_PICTURE_BYTES, picture_too_large

UPLOAD_PATH = "/api/v1/attachments"
_BYTES = {"schema": {"type": "string", "format": "binary"}}
_SPEC = {"requestBody": {"required": True, "content": {"application/octet-stream": _BYTES}}}

router = Router(tags=["blockers"])


@router.post("/attachments", auth=agents_only, response={201: schemas.Upload}, openapi_extra=_SPEC)
def upload_attachment(request: AgentRequest) -> HttpResponse:
    """The bytes of a PNG, JPEG or WebP of up to 5 MB. An upload that no row uses goes after a day."""
    content = request.read(MAX_PICTURE_BYTES + 1)  # `request.body` stops at the 1 MB of other routes.
    if len(content) > MAX_PICTURE_BYTES:
        raise picture_too_large()
    return reply({"id": attachments.upload(agent=request.auth.agent, content=content)}, 201)
