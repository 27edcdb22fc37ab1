"""A filing's pictures: reading them, and turning them into the ids of uploads."""

from __future__ import annotations

import os
import re
from typing import Any

from blocker_client import older_inbox
from blocker_client.errors import Refused
from blocker_client.transport import Transport

Picture = str | os.PathLike[str] | bytes

MAX_PICTURE_BYTES = 5 * 1024 * 1024
_SIGNATURES = re.compile(rb"\x89PNG\r\n\x1a\n|\xff\xd8\xff|RIFF....WEBP", re.DOTALL)


def read_picture(picture: Picture) -> bytes:
    """The bytes, unless the inbox is sure to refuse them."""
    if isinstance(picture, bytes):
        name, content = "An attachment", picture
    else:
        name = os.fspath(picture)
        try:
            with open(picture, "rb") as file:
                content = file.read(MAX_PICTURE_BYTES + 1)
        except OSError as error:
            raise Refused(f"Cannot read {name}: {error.strerror}.", field="attachments") from error
    if not _SIGNATURES.match(content):
        raise Refused(f"{name} is not a PNG, JPEG or WebP picture.", field="attachments")
    if len(content) > MAX_PICTURE_BYTES:
        raise Refused(f"{name} is larger than the 5 MB that a picture may be.", field="attachments")
    return content


def upload(transport: Transport, content: bytes, *, instance: str | None = None) -> int:
    """The same bytes get the same id, so a filing that is sent twice is the same request both times."""
    return int(transport.send("POST", "/attachments", content, instance=instance, expect="id")["id"])


def with_uploads(
    transport: Transport, body: dict[str, Any], *, instance: str | None = None
) -> dict[str, Any]:
    """The request with an id in place of each picture, or with none if the inbox is too old for them."""
    attachments = body.get("attachments") or ()
    if not any(isinstance(each, bytes) for each in attachments):
        return body
    if older_inbox.is_older(transport):
        return {name: value for name, value in body.items() if name != "attachments"}
    ids = []
    for place, each in enumerate(attachments, 1):
        try:
            ids.append(upload(transport, each, instance=instance) if isinstance(each, bytes) else each)
        except Refused as refusal:
            if refusal.status in (413, 422):
                refusal.advice += (f"That is picture {place} of {len(attachments)}.",)
            raise
    return {**body, "attachments": ids}
