"""The steps that a person can take on rows: each reads its form, calls an action, and says what it did."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from inbox.blockers.actions.answering import give_verdict, send_back
from inbox.blockers.rules.bodies import MAX_NOTE
from inbox.blockers.rules.options import is_no
from inbox.core.durations import counted, in_words, read_duration
from inbox.core.errors import Invalid, Refused
from inbox.core.ids import listed, read_id
from inbox.core.inputs import read_typed
from inbox.core.masking import looks_secret
from inbox.core.vocabulary import Route, read_impact
from inbox.models import Person
from inbox.oncall.actions.paging import acknowledge
from inbox.triage import actions
from inbox.triage.queries.timeline import last_change

Form = Mapping[str, str]

USUAL_SNOOZE = "4h"
STEPS_WITH_NOTES = ("answer", "return")
SECRET_WARNING = (
    "This note looks like it holds a secret. Notes are stored as typed, and everyone here can read them. "
    "Say where the secret is kept instead."
)
_PROBLEMS_SHOWN = 5


@dataclass(frozen=True)
class Target:
    """A row, and the question of it that the person read."""

    blocker_id: int
    revision: int
    digest: str = ""
    is_unread: bool = False  # its line could not show what sets it apart, and no panel was opened


@dataclass(frozen=True)
class Done:
    sentence: str
    note: str = ""  # taken back with an answer


@dataclass
class Outcome:
    done: list[int] = field(default_factory=list)
    said: str = ""
    problems: list[str] = field(default_factory=list)
    status: int = 200
    is_secret: bool = False
    notes: dict[int, str] = field(default_factory=dict)  # to go back to their boxes

    @property
    def notes_as_json(self) -> str:
        return json.dumps(self.notes)

    @property
    def problem(self) -> str:
        more = len(self.problems) - _PROBLEMS_SHOWN
        return " ".join(self.problems[:_PROBLEMS_SHOWN] + ([f"And {more} more."] if more > 0 else []))


def take_step(step: str, targets: Sequence[Target], form: Form, *, by: Person) -> Outcome:
    """Each row has its own transaction, so one that someone else got to first does not hold up the rest."""
    if not targets:
        return Outcome(problems=["Select at least one row first."], status=422)
    if step in STEPS_WITH_NOTES and holds_secret(_note(form)) and not form.get("warned"):
        problem = f"Nothing was sent. {SECRET_WARNING} To send it all the same, answer again."
        return Outcome(problems=[problem], status=422, is_secret=True)
    outcome, sentence = Outcome(), ""
    if step == "answer":
        try:
            _require_one_verdict_fits(targets, form.get("verdict", ""))
        except Refused as refusal:
            return Outcome(problems=[refusal.detail], status=refusal.status)
    for target in targets:
        try:
            done = STEPS[step](target, form, by)
            sentence = done.sentence
            if done.note:
                outcome.notes[target.blocker_id] = done.note
            outcome.done.append(target.blocker_id)
        except Refused as refusal:
            outcome.status = refusal.status
            if (problem := _explained(refusal, target)) not in outcome.problems:
                outcome.problems.append(problem)
    if outcome.done:
        rows = f"#{outcome.done[0]}" if len(outcome.done) == 1 else counted(len(outcome.done), "row")
        outcome.said = sentence.replace("{rows}", rows)
    return outcome


def holds_secret(note: str) -> bool:
    return looks_secret(note[: 2 * MAX_NOTE])


def _require_one_verdict_fits(targets: Sequence[Target], word: str) -> None:
    ids = [target.blocker_id for target in targets]
    if len(ids) > 1:
        actions.require_same_options(ids)
    if is_no(word):
        return
    if len(ids) > 1:
        actions.require_no_siblings(ids)
    if unread := [target.blocker_id for target in targets if target.is_unread]:
        raise Invalid(
            f"Nothing was sent: what sets {listed(unread)} apart is too long for its line. "
            "Read what is missing on the row's page, and answer there."
        )


def _explained(refusal: Refused, target: Target) -> str:
    if refusal.code == "stale_revision":
        return (
            f"#{target.blocker_id} has changed since you read it, so your answer was not sent. "
            f"{last_change(target.blocker_id)} Read it, then answer again."
        )
    return refusal.detail.replace("`note`", "The note").replace("`verdict`", "The verdict")


def _note(form: Form) -> str:
    # A browser sends each line break as two characters, and counts it as one.
    return form.get("note", "").replace("\r\n", "\n")


def _answer(target: Target, form: Form, by: Person) -> Done:
    row = give_verdict(
        blocker_id=target.blocker_id,
        revision=target.revision,
        digest=target.digest,
        word=form.get("verdict", ""),
        note=_note(form),
        by=by,
        via=Route.WEB,
    )
    return Done(f"Answered {{rows}}: {row.verdict}.")


def _return(target: Target, form: Form, by: Person) -> Done:
    if not _note(form).strip():
        raise Invalid("Write a note first: it is all that the agent gets from a row sent back.", field="note")
    send_back(blocker_id=target.blocker_id, note=_note(form), revision=target.revision, by=by, via=Route.WEB)
    return Done("Sent {rows} back.")


def _undo(target: Target, form: Form, by: Person) -> Done:
    given_by = read_id(form.get("given_by", ""))
    note = actions.undo_seen_answer(
        blocker_id=target.blocker_id, revision=target.revision, given_by=given_by, by=by, via=Route.WEB
    )
    return Done("Undid the answer to {rows}.", note)


def _ack(target: Target, form: Form, by: Person) -> Done:
    acknowledge(blocker_id=target.blocker_id, by=by, via=Route.WEB)
    return Done("Acknowledged {rows}. It still needs an answer.")


def _impact(target: Target, form: Form, by: Person) -> Done:
    impact = read_typed(read_impact, form.get("impact", ""), what="The impact", field="impact")
    actions.choose_impact(blocker_id=target.blocker_id, impact=impact, by=by, via=Route.WEB)
    return Done(f"Set {{rows}} to {impact}.")


def _urgency(target: Target, form: Form, by: Person) -> Done:
    if form.get("urgent") not in ("0", "1"):
        raise Invalid("The urgency must be 1 or 0.", field="urgent")
    row = actions.choose_urgency(
        blocker_id=target.blocker_id, urgent=form["urgent"] == "1", by=by, via=Route.WEB
    )
    return Done("Marked {rows} urgent." if row.urgent else "Marked {rows} not urgent.")


def _snooze(target: Target, form: Form, by: Person) -> Done:
    duration = read_typed(
        read_duration, form.get("duration", USUAL_SNOOZE), what="The duration", field="duration"
    )
    actions.snooze(blocker_id=target.blocker_id, duration=duration, by=by, via=Route.WEB)
    return Done(f"Snoozed {{rows}} for {in_words(duration)}.")


def _unsnooze(target: Target, form: Form, by: Person) -> Done:
    actions.unsnooze(blocker_id=target.blocker_id, by=by, via=Route.WEB)
    return Done("Brought {rows} back to the table.")


STEPS: dict[str, Callable[[Target, Form, Person], Done]] = {
    "answer": _answer,
    "return": _return,
    "undo": _undo,
    "ack": _ack,
    "impact": _impact,
    "urgency": _urgency,
    "snooze": _snooze,
    "wake": _unsnooze,
}
