"""A filing made ready to store: compared, masked and cut, in that order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone, tzinfo
from typing import Any, TypedDict

from inbox.blockers.rules import options as option_rules
from inbox.blockers.rules.bodies import AttemptBody, EditBody, FilingBody, OptionBody
from inbox.blockers.rules.drafts import require_format
from inbox.blockers.rules.fingerprint import OLD_COUNTER_DIGITS, fingerprint, may_hold_a_counter
from inbox.blockers.rules.inputs import InputField, words_needing
from inbox.blockers.rules.links import Link
from inbox.blockers.rules.options import DEFAULT_OPTIONS, DONE, Option, folded, is_no_by_default
from inbox.blockers.rules.order import EARLIEST
from inbox.blockers.rules.question import Question
from inbox.core.errors import Invalid
from inbox.core.inputs import MAX_EVIDENCE_BYTES, Input, evidence, label, shown_name
from inbox.core.text import byte_length

MAX_ATTEMPTS = 20
_CLOCK_SKEW = timedelta(minutes=10)
_FIRST_TO_MIDNIGHT = timezone(timedelta(hours=14))


class Attempt(TypedDict):
    command: str
    output: str


@dataclass(frozen=True)
class Filing:
    question: Question
    old_fingerprint: str  # as a row that predates digests would have it
    impact: str
    urgent: bool
    key: str | None
    attempted: list[Attempt]
    depends_on: list[int]
    filed_at: datetime
    advice: list[str]
    assignee_id: int | None = None


def prepare(
    body: FilingBody,
    *,
    now: datetime,
    zone: tzinfo,
    digest_key: bytes,
    pictures: Mapping[int, str] | None = None,
    approvers: Sequence[str] = (),
) -> Filing:
    """`pictures` holds the hash of each attachment, and `approvers` the names as the inbox spells them."""
    options = as_options(body.options)
    subject: dict[str, Any] = {
        "kind": body.kind,
        "item": body.item,
        "action": body.action,
        "options": options,
    }
    question = Question(digest_key, exact=body.exact, approvers=list(approvers))
    if pictures:
        question = question.with_attachments(pictures)
    if body.body.strip():
        require_format(body.body, body.body_format)
        question = question.with_body(body.body).with_parts(
            body_format=body.body_format, editable=body.editable
        )
    if body.links or body.inputs:
        question = question.with_parts(links=as_links(body), inputs=fitted(as_inputs(body), options))
    question = question.with_parts(
        **subject, missing=body.missing, recommended=pick(options, body.recommended)
    )
    # Only a mask or a long counter can make the two differ.
    may_differ = question.hidden or may_hold_a_counter(str(subject).casefold())
    old = fingerprint(**subject, counter_digits=OLD_COUNTER_DIGITS) if may_differ else question.fingerprint
    return Filing(
        question=question,
        old_fingerprint=old,
        impact=body.impact,
        urgent=body.urgent,
        key=label(body.key) or None,
        attempted=_attempts(body.attempted),
        depends_on=sorted(set(body.depends_on)),
        filed_at=_read_filed_at(body.filed_at, now=now, zone=zone) if body.filed_at else now,
        advice=unknown_field_advice(body, *body.entries, *body.attempted[:MAX_ATTEMPTS]) + _cut_advice(body),
    )


def as_options(given: Sequence[OptionBody]) -> list[Option]:
    return [_as_option(option) for option in given] or DEFAULT_OPTIONS


def _as_option(given: OptionBody) -> Option:
    option = Option(word=given.word, meaning=given.meaning, fixes=given.fixes or folded(given.word) == DONE)
    if given.declines is not None and given.declines != is_no_by_default(given.word):
        option["declines"] = given.declines
    if given.approvals > 1 and option_rules.is_no(option):
        raise Invalid(f'"{given.word}" is a no, which never needs several `approvals`.', field="options")
    if given.approvals > 1:
        option["approvals"] = given.approvals
    return option


def as_links(body: EditBody) -> list[Link]:
    return [{"url": link.url, "label": link.label} for link in body.links]


def as_inputs(body: EditBody) -> list[InputField]:
    return [
        {"name": each.name, "label": each.label or each.name, "type": each.type, "for": each.words}
        for each in body.inputs
    ]


def fitted(inputs: Sequence[InputField], options: Sequence[Option]) -> list[InputField]:
    """The inputs, with each one's `for` checked against these options."""
    return [
        {**each, "for": words_needing(each["for"], options, field=f"inputs[{position}].for")}
        for position, each in enumerate(inputs)
    ]


def pick(options: Sequence[Option], word: str) -> str:
    return option_rules.match(options, word, field="recommended")["word"] if word else ""


def unknown_field_advice(*parts: Input) -> list[str]:
    names = list(dict.fromkeys(name for part in parts for name in part.model_extra or ()))
    if not names:
        return []
    listed = ", ".join(f"`{shown_name(name)}`" for name in names[:10])
    return [f"Unknown fields were ignored: {listed}{' and more' if names[10:] else ''}."]


def _attempts(given: Sequence[AttemptBody]) -> list[Attempt]:
    kept = [attempt for attempt in given if attempt.command.strip() or attempt.output.strip()]
    if len(kept) > MAX_ATTEMPTS:
        kept = kept[: MAX_ATTEMPTS // 2] + kept[-MAX_ATTEMPTS // 2 :]
    return [{"command": evidence(attempt.command), "output": evidence(attempt.output)} for attempt in kept]


def _cut_advice(body: FilingBody) -> list[str]:
    def too_long(text: str) -> bool:
        return byte_length(text) > MAX_EVIDENCE_BYTES

    advice = []
    if len(body.attempted) > MAX_ATTEMPTS:
        advice.append(f"`attempted` was cut to its first and last {MAX_ATTEMPTS // 2} entries.")
    if any(too_long(attempt.command) or too_long(attempt.output) for attempt in body.attempted):
        advice.append("A command or output in `attempted` was cut to 16 KB, with its head and tail kept.")
    if too_long(body.missing):
        advice.append("`missing` was cut to 16 KB, with its head and tail kept.")
    return advice


def _read_filed_at(text: str, *, now: datetime, zone: tzinfo) -> datetime:
    try:
        moment = datetime.fromisoformat(text.upper().replace(" UTC", "Z"))
    except ValueError:
        example = "2026-05-10 or 2026-05-10T14:30:00Z"
        raise Invalid(f"`filed_at` must be a date or time such as {example}.", field="filed_at") from None
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=zone)
    # The filer's clock may run a little fast, and its time zone may be a day ahead of ours.
    if _is_a_date(text):
        in_future = moment.date() > now.astimezone(_FIRST_TO_MIDNIGHT).date()
    else:
        in_future = moment > now + _CLOCK_SKEW
    if in_future or moment < EARLIEST:
        raise Invalid("`filed_at` must lie in the past, and no earlier than 1970.", field="filed_at")
    return min(moment, now).astimezone(EARLIEST.tzinfo)


def _is_a_date(text: str) -> bool:
    try:
        date.fromisoformat(text)
    except ValueError:
        return False
    return True
