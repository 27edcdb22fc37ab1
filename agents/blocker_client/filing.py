"""A filing on its way to the inbox."""

from __future__ import annotations

import json
import os
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, date, datetime
from typing import Any, TypedDict

from blocker_client.checks import Check
from blocker_client.limits import require_sendable_body
from blocker_client.pictures import Picture, read_picture
from blocker_client.row import Option, Row
from blocker_client.state import digest
from blocker_client.transport import as_utf8, header_value

# The inbox keeps 16 KB of a text. Cutting far above that leaves the last cut, and its advice, to the inbox.
_EVIDENCE_CHARACTERS = 40_000
_EVIDENCE_BYTES = 800_000
_NEVER_CUT = ("body", "links", "inputs")
_LISTS = ("options", "attempted", "depends_on", "links", "attachments", "inputs", "approvers")
_UNSAID = (("declines", None), ("approvals", 1))


class Question(TypedDict, total=False):
    """The fields that `revise` can change, beside the action."""

    impact: str | None
    urgent: bool | None
    kind: str | None
    item: str | None
    missing: str | None
    options: Sequence[str | Option | Mapping[str, Any]] | None
    recommended: str | None
    body: str | None
    body_format: str | None
    editable: bool | None
    links: Sequence[str | Mapping[str, Any]] | None
    #: Paths, bytes, or the ids of uploads.
    attachments: Sequence[Picture | int] | None
    inputs: Sequence[str | Mapping[str, Any]] | None
    approvers: Sequence[str] | None


class Fields(Question, total=False):
    """The fields of a filing, beside the action."""

    attempted: Sequence[str | Mapping[str, str]] | None
    key: str | None
    assignee: str | None
    depends_on: Sequence[int] | None
    filed_at: date | str | None
    exact: bool | None


@dataclass(frozen=True)
class Filing:
    #: The request. Its `attachments` hold the bytes of the pictures that are still to be uploaded.
    body: dict[str, Any]
    instance: str
    idempotency_key: str
    check: Check | None = None
    made_at: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="microseconds"))
    #: The idempotency keys of spooled filings that it depends on. Their numbers join `depends_on` when known.
    after: tuple[str, ...] = ()

    def spooled_row(self) -> Row:
        reply: dict[str, Any] = {**self.body, "id": None, "status": "spooled", "verdict": None, "note": None}
        if "attachments" in reply:
            reply["attachments"] = [
                None if isinstance(each, bytes) else each for each in reply["attachments"]
            ]
        simple = ("action", "impact", "urgent", "kind", "item", "key", "missing", "recommended", "exact")
        shown = {name: self.body[name] for name in simple if name in self.body}
        return Row(id=Ticket(self), status="spooled", raw=reply, **shown)


class Ticket(int):
    """The id of a spooled row. It is 0 and remembers its filing, so `wait(row.id)` outlasts an outage."""

    filing: Filing

    def __new__(cls, filing: Filing) -> Ticket:
        ticket = super().__new__(cls, 0)
        ticket.filing = filing
        return ticket

    def __reduce__(self) -> tuple[type[Ticket], tuple[Filing]]:
        return Ticket, (self.filing,)


def prepare(
    action: str, fields: Fields, *, instance: str, idempotency_key: str | None, check: Check | None
) -> Filing:
    if unknown := fields.keys() - Fields.__optional_keys__:
        raise TypeError(f"A filing has no field {min(unknown)!r}.")
    require_sendable_body(fields.get("body"))
    key = idempotency_key or uuid.uuid4().hex
    if len(header_value(key)) > 255:
        key = digest(key)
    body = with_pictures_read(tidy({"action": action, **fields}))
    spooled = [each for each in body.get("depends_on", ()) if isinstance(each, Ticket)]
    if spooled:
        body["depends_on"] = [each for each in body["depends_on"] if not isinstance(each, Ticket)]
    return Filing(body, instance, key, check, after=tuple(each.filing.idempotency_key for each in spooled))


def tidy(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The body of a filing: plain JSON, without what is absent, and small enough to send."""
    return _with_evidence_cut({name: value for name, value in as_json(fields).items() if value is not None})


def as_json(fields: Mapping[str, Any]) -> dict[str, Any]:
    body = dict(fields)
    for name in _LISTS:
        if (entries := body.get(name)) is not None:
            is_one = isinstance(entries, str | bytes | int | os.PathLike | Mapping | Option)
            body[name] = [_entry_as_json(each) for each in ([entries] if is_one else entries)]
    if isinstance(when := body.get("filed_at"), date):
        body["filed_at"] = (when.astimezone() if isinstance(when, datetime) else when).isoformat()
    return body


def _entry_as_json(entry: object) -> object:
    if isinstance(entry, Option):
        # Without these, a filing stays the request that an older client sent under the same key.
        return {name: value for name, value in asdict(entry).items() if (name, value) not in _UNSAID}
    return os.fspath(entry) if isinstance(entry, os.PathLike) else entry


def with_pictures_read(body: dict[str, Any]) -> dict[str, Any]:
    """Paths become bytes at once, so that a filing that is sent later shows what the file holds now."""
    if not body.get("attachments"):
        return body
    read = [read_picture(each) if isinstance(each, str | bytes) else each for each in body["attachments"]]
    return {**body, "attachments": read}


def cut(text: str, limit: int) -> str:
    """At most about `limit` characters, from the head and the tail."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n[... {len(text) - limit:,} characters cut ...]\n{text[-(limit // 2) :]}"


def _with_evidence_cut(body: dict[str, Any]) -> dict[str, Any]:
    """Evidence is cut, never refused: a build log must not push a filing past the 1 MB of a request."""
    attempts = body.get("attempted", [])
    whole = {name: body[name] for name in _NEVER_CUT if name in body}
    room = _EVIDENCE_BYTES - (len(as_utf8(json.dumps(whole, ensure_ascii=False))) if whole else 0)
    # Six bytes is the most that JSON spends on a character, and an attempt has two texts.
    limit = max(2, min(_EVIDENCE_CHARACTERS, room // (6 * (2 * len(attempts) + 1))))
    rest = {name: value for name, value in body.items() if name not in (*_NEVER_CUT, "attachments")}
    if len(ascii(rest)) * 2 < room:
        return body

    def shorten(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {name: shorten(text) for name, text in value.items()}
        return cut(value, limit) if isinstance(value, str) else value

    missing = shorten(body.get("missing"))
    if isinstance(missing, str) and missing != body["missing"]:
        # It can be part of the question, and two that differ only in what was cut must stay two.
        missing += f"\n[whole text: {digest(' '.join(body['missing'].split()))}]"
    return {**body, "attempted": [shorten(each) for each in attempts], "missing": missing}
