"""A text from a person. A verdict goes through the same action as one from the browser."""

from datetime import datetime, timedelta

from django.utils import timezone

from inbox.blockers.actions.answering import give_verdict
from inbox.blockers.actions.locking import lock_blocker
from inbox.blockers.queries.blockers import how_it_was_settled
from inbox.blockers.rules import options
from inbox.core.errors import Conflict, Invalid, Refused
from inbox.core.links import base_url, blocker_url
from inbox.core.transactions import advisory_lock, atomic_write, save_fields
from inbox.core.vocabulary import Route
from inbox.models import Blocker, PageState, Person, Reply
from inbox.oncall.actions.paging import acknowledge
from inbox.oncall.actions.phones import set_opted_out
from inbox.oncall.queries import limits as queries
from inbox.oncall.rules import limits
from inbox.oncall.sms.rules.replies import (
    MAX_VALUE,
    Keyword,
    doubt_about,
    read_keyword,
    read_reply,
    read_word_and_value,
    what_to_type,
)
from inbox.oncall.sms.rules.wording import texted_input

_NOTHING = "Nothing was answered"
# Twilio stops trying a call again after 15 seconds.
_RETRIED_WITHIN = timedelta(seconds=20)


@atomic_write
def receive_text(*, sid: str, sender: str, body: str, opt_out_type: str = "") -> str:
    """Returns the words to text back. A stranger gets none, and a text that was seen before does nothing."""
    advisory_lock("reply", sender)
    now = timezone.now()
    person = Person.objects.filter(phone__number=sender).select_related("phone").first()
    reply, is_new = Reply.objects.get_or_create(sid=sid, defaults={"person": person, "at": now})
    if person is None:
        return ""
    if not is_new:
        return _what_came_of(reply) if now - reply.at < _RETRIED_WITHIN else ""
    if keyword := read_keyword(body, opt_out_type=opt_out_type, opted_out=person.phone.opted_out):
        set_opted_out(person, keyword is Keyword.STOP)
        return ""  # Twilio confirms these itself.
    if not person.can_answer:
        return ""
    try:
        confirmation = _act_on(body, person, now)
    except Refused as refusal:
        # Without a cap, a phone's auto-reply and the inbox would text each other for ever.
        if limits.ERROR_REPLIES.lifts_at(_errors_in_a_row(person, now), now):
            return ""
        save_fields(reply, drew_error=True)
        return refusal.detail
    save_fields(reply, took_effect=True)
    return confirmation


def _what_came_of(reply: Reply) -> str:
    """For a retry: Twilio gave up on the first answer, so the person has not seen it."""
    if reply.took_effect:
        return f"Your reply was taken. See\n{base_url()}/"
    return f"{_NOTHING}. Send it again to see why, or answer at\n{base_url()}/" if reply.drew_error else ""


def _act_on(body: str, person: Person, now: datetime) -> str:
    said = read_reply(body)
    if said.number is None:
        raise _lacks_its_number(person, now)
    if not queries.pages_for(said.number).exists():
        # The same words for a row that does not exist.
        raise Conflict(f"{_NOTHING}: nobody was paged for #{said.number}. See {base_url()}/")
    blocker = lock_blocker(said.number)
    if not blocker.is_open:
        raise Conflict(how_it_was_settled(blocker))
    if said.word is None:
        return _answer(blocker, person, *_word_and_value(body, blocker, person))
    if options.folded(said.word) == options.ACK:
        return _acknowledge(blocker, person)
    return _answer(blocker, person, said.word, "")


def _word_and_value(body: str, blocker: Blocker, person: Person) -> tuple[str, str]:
    found = read_word_and_value(body)
    if found and blocker.inputs_for(found[0]):
        if texted_input(blocker.inputs) and (doubt := doubt_about(found[1])):
            raise _try_again(f"{_NOTHING}: {doubt}.", blocker, person)
        return found
    value = f", and any value on the same line in at most {MAX_VALUE} characters"
    raise _try_again(
        f"{_NOTHING}: send only the number and one word{value * bool(texted_input(blocker.inputs))}.",
        blocker,
        person,
    )


def _answer(blocker: Blocker, person: Person, word: str, value: str) -> str:
    option = options.find(blocker.options, options.current_word(blocker.options, word, kind=blocker.kind))
    if why := _why_no_verdict(blocker, person, is_no=option is not None and options.is_no(option)):
        raise _try_again(f"{_NOTHING}: {why}.", blocker, person)
    if option is None:
        raise _try_again(f"{_NOTHING}: that is not an option of {blocker}.", blocker, person)
    names = [each["name"] for each in blocker.inputs_for(word)]
    if names and not texted_input(blocker.inputs):
        raise _try_again(f"{_NOTHING}: that word needs what a text cannot take.", blocker, person)
    # An approval by text would clear the others, of which the text said nothing.
    pending = blocker.proposal
    if (
        pending
        and not options.is_no(option)
        and (pending["edit"] or pending["values"] or pending["word"] != option["word"])
    ):
        raise Conflict(
            f"{_NOTHING}: a text cannot show what others have approved.\n{blocker_url(blocker.pk)}"
        )
    try:
        answered = give_verdict(
            blocker_id=blocker.pk,
            word=word,
            revision=blocker.revision,
            values=dict.fromkeys(names, value),
            by=person,
            via=Route.SMS,
        )
    except Invalid as refusal:
        why = refusal.detail.replace(f"`{refusal.field}`", "the value")
        raise _try_again(f"{_NOTHING}: {why}", blocker, person) from None
    if answered.is_open:
        count = f"{answered.approvals.count()} of {answered.proposal['needed']}"
        return f'{answered} has your "{option["word"]}", {count}. It stays open for the rest.'
    given = "".join(f" with {each}" for each in answered.values.values())
    return f'{answered} answered "{answered.verdict}"{given}.'


def _acknowledge(blocker: Blocker, person: Person) -> str:
    where = f"It stays open until it is answered:\n{blocker_url(blocker.pk)}"
    if blocker.page_state == PageState.ACKED:
        raise Conflict(f"{blocker}: {blocker.page_note} {where}")
    acknowledge(blocker_id=blocker.pk, by=person, via=Route.SMS)
    return f"{blocker} acknowledged, and paging has stopped. {where}"


def _why_no_verdict(blocker: Blocker, person: Person, *, is_no: bool = False) -> str:
    """A verdict by SMS needs the whole current question to have been texted to this person; a no, a part."""
    pages = queries.pages_for(blocker.pk).values_list("text__person_id", "revision", "whole")
    shown = [(revision, whole) for person_id, revision, whole in pages if person_id == person.pk]
    if (blocker.revision, True) in shown or (is_no and (blocker.revision, False) in shown):
        return ""
    if not shown:
        return f"{blocker} was not texted to you"
    if (blocker.revision, False) not in shown:
        return f"{blocker} has changed since it was texted to you"
    return f"the text did not show all of {blocker}"


def _try_again(problem: str, blocker: Blocker, person: Person) -> Refused:
    words = [] if _why_no_verdict(blocker, person) else blocker.options
    return Conflict(
        what_to_type(problem, blocker.pk, words, link=blocker_url(blocker.pk), inputs=blocker.inputs)
    )


def _lacks_its_number(person: Person, now: datetime) -> Refused:
    problem = f"{_NOTHING}: start with the row's number."
    if latest := queries.last_row_paged_to(person, now):
        return _try_again(problem, Blocker.objects.get(pk=latest), person)
    return Conflict(
        f'{problem} Reply with the number and one word, like "42 ack", or answer at\n{base_url()}/'
    )


def _errors_in_a_row(person: Person, now: datetime) -> list[datetime]:
    recent = Reply.objects.filter(person=person, at__gt=now - limits.ERROR_REPLIES.window)
    if success := recent.filter(took_effect=True).order_by("at").last():
        recent = recent.filter(at__gt=success.at)
    return list(recent.filter(drew_error=True).values_list("at", flat=True))
