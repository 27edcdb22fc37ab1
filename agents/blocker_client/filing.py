"""A filing on its way to the inbox."""

from __future__ import annotations

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, date, datetime
from typing import Any, TypedDict

from blocker_client.checks import Check
from blocker_client.row import Option, Row
from blocker_client.state import digest
from blocker_client.transport import header_value

# The inbox keeps 16 KB of a text. Cutting far above that leaves the last cut, and its advice, to the inbox.
_EVIDENCE_CHARACTERS = 40_000
_EVIDENCE_BYTES = 800_000


class Question(TypedDict, total=False):
    """The fields that `revise` can change, beside the action."""

    impact: str | None
    urgent: bool | None
    kind: str | None
    item: str | None
    missing: str | None
    options: Sequence[str | Option | Mapping[str, Any]] | None
    recommended: str | None


class Fields(Question, total=False):
    """The fields of a filing, beside the action."""

    attempted: Sequence[str | Mapping[str, str]] | None
    key: str | None
    depends_on: Sequence[int] | None
    filed_at: date | str | None
    exact: bool | None


@dataclass(frozen=True)
class Filing:
    body: dict[str, Any]
    instance: str
    idempotency_key: str
    check: Check | None = None
    made_at: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="microseconds"))
    #: The idempotency keys of spooled filings that it depends on. Their numbers join `depends_on` when known.
    after: tuple[str, ...] = ()

    def spooled_row(self) -> Row:
        reply = {**self.body, "id": None, "status": "spooled", "verdict": None, "note": None}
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
    key = idempotency_key or uuid.uuid4().hex
    if len(header_value(key)) > 255:
        key = digest(key)
    body = tidy({"action": action, **fields})
    spooled = [each for each in body.get("depends_on", ()) if isinstance(each, Ticket)]
    if spooled:
        body["depends_on"] = [each for each in body["depends_on"] if not isinstance(each, Ticket)]
    return Filing(body, instance, key, check, after=tuple(each.filing.idempotency_key for each in spooled))


def tidy(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The body of a filing: plain JSON, without what is absent, and small enough to send."""
    return _with_evidence_cut({name: value for name, value in as_json(fields).items() if value is not None})


def as_json(fields: Mapping[str, Any]) -> dict[str, Any]:
    body = dict(fields)
    for name in ("options", "attempted", "depends_on"):
        if (entries := body.get(name)) is not None:
            entries = [entries] if isinstance(entries, str | int | Mapping | Option) else entries
            body[name] = [asdict(each) if isinstance(each, Option) else each for each in entries]
    if isinstance(when := body.get("filed_at"), date):
        body["filed_at"] = (when.astimezone() if isinstance(when, datetime) else when).isoformat()
    return body


def cut(text: str, limit: int) -> str:
    """At most about `limit` characters, from the head and the tail."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n[... {len(text) - limit:,} characters cut ...]\n{text[-(limit // 2) :]}"


def _with_evidence_cut(body: dict[str, Any]) -> dict[str, Any]:
    """Evidence is cut, never refused: a build log must not push a filing past the 1 MB of a request."""
    attempts = body.get("attempted", [])
    # Six bytes is the most that JSON spends on a character, and an attempt has two texts.
    limit = max(2, min(_EVIDENCE_CHARACTERS, _EVIDENCE_BYTES // (6 * (2 * len(attempts) + 1))))
    if len(ascii(body)) * 2 < _EVIDENCE_BYTES:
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
