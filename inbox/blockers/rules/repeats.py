"""When a filing repeats a row's question, and what the row asks once it has landed.

A missed repeat costs a person one more row. A false one hands an agent the answer to another question.
"""

from dataclasses import replace
from enum import StrEnum
from typing import Any

from inbox.blockers.rules.fingerprint import same_words
from inbox.blockers.rules.question import BODY, CARRIED, LOG_OF_A_TASK, PARTS, SUBJECT, Question, plain
from inbox.core.inputs import label
from inbox.core.masking import mask


class Match(StrEnum):
    """How a row's question stands to a filing's. The closest comes first."""

    SAME = "same"
    LOOSE = "loose"  # the same task in other words, or a filing that a "no" covers
    PARTIAL = "partial"  # the row states more than the filing did
    OTHER = "other"


# With these, the row's answer is an answer to the filing.
ANSWERS_IT = (Match.SAME, Match.LOOSE)


def match(stored: Question, sent: Question, *, keyed: bool) -> Match:
    if _is_the_same(stored, sent, keyed=keyed):
        return Match.SAME
    if not _agrees(stored, sent, keyed=keyed):
        return Match.OTHER
    adds_nothing = _filled_in(stored, sent).digest == stored.digest
    if stored.is_task and (adds_nothing or not keyed):
        return Match.LOOSE
    return Match.PARTIAL if adds_nothing else Match.OTHER


def question_after_repeat(stored: Question, sent: Question, *, keyed: bool) -> Question | None:
    """What an open row asks once this filing has landed on it. None if the filing needs a row of its own."""
    if sent.exact and _is_the_same(stored, sent, keyed=keyed):
        return replace(stored, exact=True)
    if _agrees(stored, sent, keyed=keyed):
        filled = _filled_in(stored, sent)
        if not stored.exact or filled.digest == stored.digest:
            return filled
    if not keyed:
        return None
    # A row stays exact, since an act is waiting on its answer.
    revised = replace(sent, exact=sent.exact or stored.exact)
    unstated = [part for part in LOG_OF_A_TASK if not getattr(sent, part)]
    return revised.copying(unstated, of=stored) if stored.is_task and revised.is_task else revised


def says_nothing_new(stored: Question, sent: Question, *, keyed: bool) -> bool:
    """Whether a "no" to the stored question covers this filing too."""
    if not _agrees(stored, sent, keyed=keyed):
        return _is_the_same(stored, sent, keyed=keyed)
    return not sent.missing or same_words(sent.missing, stored.missing)


def upgraded(stored: Question, sent: Question) -> Question:
    """The question of a row from before digests, with `hidden` and `exact` taken from its repeat.

    The caller has matched its old fingerprint. Such a row was masked as broadly as a log is.
    """
    equal = [
        part
        for part in PARTS
        if plain(getattr(stored, part)) in (plain(getattr(sent, part)), plain(_broadly_masked(sent, part)))
    ]
    if not set(SUBJECT) <= set(equal):
        return stored
    return replace(stored.copying(equal, of=sent), exact=sent.exact and len(equal) == len(PARTS))


def _is_the_same(stored: Question, sent: Question, *, keyed: bool) -> bool:
    if stored.is_task and sent.is_task:
        return stored.digest == sent.digest
    if sent.is_task:
        return keyed and not stored.differences(sent)
    # A task's digest leaves out `missing` and links, but the person reads them.
    return stored.digest == sent.digest and not (stored.is_task and (stored.missing or stored.links))


def _agrees(stored: Question, sent: Question, *, keyed: bool) -> bool:
    """Whether a filing that is not exact states nothing different, apart from its pick."""
    if sent.exact or stored.differences(sent, _carried_by(sent, onto_a_task=stored.is_task)):
        return False
    if sent.is_task and not keyed:
        return stored.is_task and (stored.digest == sent.digest or stored.fingerprint == sent.fingerprint)
    both_state_missing = stored.missing and sent.missing and not stored.is_task
    return not stored.differences(sent, (*SUBJECT, "missing") if both_state_missing else SUBJECT)


def _carried_by(sent: Question, *, onto_a_task: bool) -> list[str]:
    """What a filing leaves out, it does not contradict. On a task too, a new picture is a new question."""
    parts = ("attachments", "inputs", "approvers", *(() if onto_a_task else ("links",)))
    return [part for part in parts if getattr(sent, part)] + (list(BODY) if sent.body else [])


def _filled_in(stored: Question, sent: Question) -> Question:
    stated = [part for part in ("missing", "recommended", "links") if getattr(sent, part)]
    new = stored.differences(sent, stated)
    return stored.copying(new, of=sent) if new else stored


def _broadly_masked(question: Question, part: str) -> Any:
    if part == "options":
        return [{**option, "meaning": mask(option["meaning"])} for option in question.options]
    if part in CARRIED:
        return getattr(question, part)
    return (label if part == "item" else mask)(getattr(question, part) or "")
