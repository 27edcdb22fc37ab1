"""Changes to an open row's question, and an agent's other edits."""

from contextlib import suppress
from typing import Any

from inbox import hooks
from inbox.blockers.actions import approvals, attachments, lifecycle
from inbox.blockers.actions.locking import lock_blocker
from inbox.blockers.queries.blockers import earlier_questions, get_blocker
from inbox.blockers.queries.digest_key import digest_key
from inbox.blockers.queries.people import read_approvers
from inbox.blockers.rules import drafts, filing, options
from inbox.blockers.rules.bodies import EditBody
from inbox.blockers.rules.question import SUBJECT, Question
from inbox.core.errors import Conflict, Invalid
from inbox.core.events import record_event
from inbox.core.names import listing
from inbox.core.transactions import atomic_write, save_fields
from inbox.core.vocabulary import Route
from inbox.models import Blocker, BodyText, Event, Filer

_PART_NAMES = {
    "missing": "account of what is missing",
    "recommended": "pick",
    "body_format": "body's format",
    "editable": "permission to edit",
    "attachments": "pictures",
    "inputs": "fields",
}


def edit_blocker(*, blocker_id: int, body: EditBody, filer: Filer, via: Route) -> tuple[Blocker, str]:
    """The row, and the digest that it had before.

    Unlike a repeat, an edit can lower impact and urgency. What a person has set still stands.
    """
    while True:
        # Masking may be slow, so the edit is worked out before the lock, and again if the question has moved.
        before = _require_editable(get_blocker(blocker_id, reader=filer)).question(digest_key())
        edited = _edited(before, body, filer)
        if row := _store_edit(blocker_id, before, edited, body, filer, via):
            return row, before.digest if edited.digest != before.digest else _digest_before_a_retry(row, body)


def _require_editable(row: Blocker) -> Blocker:
    if not row.is_open:
        raise Conflict(f"{row} is {row.status}, so it cannot be edited. File a new blocker.", code="not_open")
    return row


@atomic_write
def _store_edit(
    blocker_id: int, before: Question, edited: Question, body: EditBody, filer: Filer, via: Route
) -> Blocker | None:
    row, given = _require_editable(lock_blocker(blocker_id, of=filer)), body.model_fields_set
    if row.question(before.digest_key) != before:
        return None
    if edited != before:
        if edited.digest == before.digest:
            what = "its links" if edited.links != before.links else "its spacing"
            what = "what is missing" if edited.missing != before.missing else what
            record_event(row, Event.EDITED, by=filer, via=via, detail=what)
        set_question(row, edited, by=filer, via=via)
    save_fields(row, thin=bool(row.lacking))
    if "impact" in given and body.impact != row.impact and not row.impact_set_by_person:
        lifecycle.set_impact(row, body.impact, by=filer, via=via)
    if "urgent" in given and body.urgent != row.urgent and not row.urgent_set_by_person:
        lifecycle.set_urgent(row, body.urgent, by=filer, via=via)
    return row


def _digest_before_a_retry(row: Blocker, body: EditBody) -> str:
    """If this edit already made the last revision, its reply was lost, and the retry must say the same."""
    for was in earlier_questions(row, limit=1):
        with suppress(Invalid):
            if _edited(was, body, row.filer).digest == row.digest:
                return was.digest
    return row.digest


def set_question(row: Blocker, question: Question, *, by: Filer | None, via: Route) -> None:
    """The one way to change what a locked, open row asks. A new digest is a new revision."""
    columns = Blocker.columns_of(question)
    has_other_approvers = question.approvers != row.approvers
    if question.digest != row.digest:
        before = row.question(question.digest_key)
        earlier = {"revision": row.revision, **before.parts, "exact": before.exact, "hidden": before.hidden}
        record_event(
            row, Event.REVISED, by=by, via=via, detail=_what_changed(before, question), question=earlier
        )
        columns |= {"revision": row.revision + 1, "earlier": None, "predates_digests": False}
    if question.action != row.action:
        columns["other_wordings"] = []
    save_fields(row, **columns)
    if "revision" in columns:
        approvals.require_reachable(row)
        approvals.clear(row, "the question changed", by=by, via=via)
    if has_other_approvers:
        hooks.approvers_revised(row)
    keep_carried(row, question)


def keep_carried(row: Blocker, question: Question) -> None:
    """Stores the parts of a row's question that have tables of their own."""
    if question.body and question.body_to_store:
        text = BodyText(key=question.body["key"], text=question.body_to_store)
        BodyText.objects.bulk_create([text], ignore_conflicts=True)
    attachments.attach(row)


def _what_changed(before: Question, after: Question) -> str:
    changed = before.differences(after)
    if not changed:
        return "Made what is missing, or its links, a part of the question."
    seen = [part for part in changed if getattr(before, part) != getattr(after, part)]
    names = [_PART_NAMES.get(part, part) for part in seen] + ["masked or cut text"] * (seen != changed)
    return f"Changed its {listing(names)}." + (f" It was: {before.action}" if "action" in seen else "")


def _edited(question: Question, body: EditBody, filer: Filer) -> Question:
    given = body.model_fields_set
    if "attachments" in given:
        question = question.with_attachments(attachments.contents_of(body.attachments, agent=filer.agent))
    question = _with_edited_body(question, body)
    parts: dict[str, Any] = {part: getattr(body, part) for part in (*SUBJECT, "missing") if part in given}
    offered = parts["options"] = filing.as_options(body.options) if "options" in given else question.options
    if "approvers" in given:
        parts["approvers"] = read_approvers(body.approvers)
    if "links" in given:
        parts["links"] = filing.as_links(body)
    inputs = filing.fitted(filing.as_inputs(body) if "inputs" in given else question.inputs, offered)
    kept = options.find(offered, question.recommended)
    pick = body.recommended if "recommended" in given else kept["word"] if kept else ""
    return question.with_parts(**parts, inputs=inputs, recommended=filing.pick(offered, pick))


def _with_edited_body(question: Question, body: EditBody) -> Question:
    given = body.model_fields_set
    edited = question.with_body(body.body) if "body" in given else question
    if edited.body is None:
        return edited.with_parts(body_format="", editable=False)
    body_format = body.body_format if "body_format" in given else question.body_format or body.body_format
    if edited is not question:
        drafts.require_format(body.body, body_format)
    elif body_format != question.body_format:
        drafts.require_format(BodyText.read(edited.body["key"]), body_format)
    editable = body.editable if "editable" in given else question.editable
    return edited.with_parts(body_format=body_format, editable=editable)
