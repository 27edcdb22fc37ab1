"""Taking one urgent row a step along its chain.

Each step is worked out afresh from the row's pages, the rota and the limits. So a step that is taken twice,
or 120 days late, sends nothing extra.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from django.utils import timezone

from inbox.blockers.actions.locking import lock_blocker
from inbox.blockers.queries.approvals import Team
from inbox.config import current
from inbox.core.durations import counted, in_words
from inbox.core.events import record_event
from inbox.core.names import listing
from inbox.core.transactions import atomic_write, save_fields
from inbox.core.vocabulary import Route
from inbox.models import Chain, DeliveryStatus, Event, Message, Page, PageState, Person, Text
from inbox.notices.actions.notices import post_notice
from inbox.oncall.actions.texts import claim_once_per_day, lock_available, lock_paging, queue_text
from inbox.oncall.queries import limits as queries
from inbox.oncall.queries import oncall
from inbox.oncall.queries.ways import phone_of, why_unreachable
from inbox.oncall.rules import limits
from inbox.oncall.sms.rules.twilio_errors import ErrorCategory

ROUNDS = 2
# A person's pages are this far apart. One that has to wait takes in more rows, while they keep coming.
GATHER = timedelta(seconds=0.6)
GATHER_AT_MOST = timedelta(seconds=10)
PAUSE_AFTER_FAILURE = timedelta(seconds=30)
PAUSE_IN_OUTAGE = timedelta(minutes=5)

URGENT, NOT_PAGED, UNANSWERED = NEWS = ("urgent", "not_paged", "unanswered")
_SUBJECTS = {
    URGENT: "Urgent: {}",
    NOT_PAGED: "Urgent, and nobody was paged: {}",
    UNANSWERED: "Urgent, and nobody answered: {}",
}


@dataclass(frozen=True)
class StepResult:
    """Where a chain stands after a step. With no time to go on, it has ended or waits for people."""

    state: PageState
    note: str
    due_at: datetime | None = None
    waits_for_people: bool = False
    is_news: bool = True


@atomic_write
def advance_chain(*, chain_id: int, blocker_id: int) -> None:
    blocker = lock_blocker(blocker_id)
    lock_paging()
    now = timezone.now()
    chain = Chain.objects.filter(pk=chain_id, due_at__lte=now).select_related("agent").first()
    if chain is None:
        return
    chain.blocker = blocker
    is_new, chain.round = not chain.round, chain.round or 1
    standing = _Run(chain, now).step()
    if standing.state != PageState.PAGING and standing.note != blocker.page_note:
        record_event(blocker, Event.PAGING, by=None, via=Route.ENGINE, detail=standing.note)
    if standing.is_news and (is_new or standing.state not in (blocker.page_state, PageState.PAGING)):
        chain.news = URGENT if standing.state == PageState.PAGING else standing.state
    chain.due_at, chain.waits_for_people = standing.due_at, standing.waits_for_people
    chain.save(update_fields=["round", "news", "due_at", "waits_for_people"])
    save_fields(blocker, page_state=standing.state, page_note=standing.note)


@atomic_write
def announce_news() -> None:
    """Rows that have the same news share a notice."""
    lock_paging()
    owed = lock_available(Chain.objects.filter(news__in=NEWS))
    groups = defaultdict(list)
    for news, note, blocker_id in owed.order_by("pk").values_list("news", "blocker__page_note", "blocker_id"):
        groups[news, note].append(blocker_id)
    for (news, note), ids in groups.items():
        which = f"#{ids[0]}" if len(ids) == 1 else f"{len(ids)} blockers"
        post_notice(purpose=news, subject=_SUBJECTS[news].format(which), lines=[note], about=ids)
    owed.update(news="")


class _Run:
    def __init__(self, chain: Chain, now: datetime) -> None:
        self.chain, self.now = chain, now
        pages = chain.pages.exclude(text__fate=DeliveryStatus.CANCELLED).select_related("text__person__phone")
        self.pages = list(pages.order_by("pk"))
        self.texts = [page.text for page in self.pages]
        reached = dict.fromkeys(text.person.name for text in self.texts if text.fate in Text.WENT_OUT)
        self.reached = listing([*reached])

    @cached_property
    def people(self) -> list[Person]:
        return oncall.chain_for(self.chain.blocker, self.now)

    def step(self) -> StepResult:
        if self.reached and self.chain.blocker.page_state == PageState.UNANSWERED:
            return StepResult(PageState.UNANSWERED, self.chain.blocker.page_note)
        return self._waiting_on_last_page() or self._barred() or self._page_next() or self._nobody_left()

    def _waiting_on_last_page(self) -> StepResult | None:
        if not self.texts:
            return None
        last = self.texts[-1]
        if last.fate == DeliveryStatus.WAITING:
            return self._texting(last)
        patience_ends = last.at + current().page_next_after
        if (
            last.fate in Text.WENT_OUT
            and self.now < patience_ends
            and not why_unreachable(last.person)
            and self._can_help(last.person)
        ):
            return StepResult(PageState.PAGING, f"Paged {self.reached}.", patience_ends)
        return None

    def _can_help(self, person: Person) -> bool:
        row = self.chain.blocker
        has_approved = row.proposal and row.approvals.filter(person=person).exists()
        return not has_approved and Team().policy(row).allows(person.name)

    def _barred(self) -> StepResult | None:
        agent = self.chain.agent
        if not agent.may_page:
            return self._stopped(f"{agent.name} is set not to page.")
        if not current().sms_is_on:
            return self._stopped("Twilio is not set up.", waits_for_people=True)
        if self.chain.texted_at is None and (lifts := queries.asked_too_often_until(self.chain, self.now)):
            why = "This question has already been paged twice in 24 hours."
            is_news = claim_once_per_day(f"asked-again-{agent.pk}-{self.chain.fingerprint}")
            return self._stopped(why, until=lifts, is_news=is_news)
        return None

    def _page_next(self) -> StepResult | None:
        throttled: dict[str, datetime] = {}
        for round_, person in self._turns_left():
            text = queries.gathering_text(person, self.now)
            if text is None and (lifts := queries.throttled_until(person, self.now)):
                throttled[person.name] = lifts
                continue
            if pause := self._pause_before(person, round_):
                return pause
            rides_free = text is not None and text.pages.filter(agent=self.chain.agent).exists()
            if not rides_free and (lifts := queries.capped_until(self.chain.agent, self.now)):
                return self._capped(lifts)
            return self._page(person, round_, text)
        if not throttled:
            return None
        limit = limits.PAGES_TO_A_PERSON
        why = f"{listing([*throttled])} already had {limit.count} pages in {in_words(limit.window)}."
        if self.texts and self.texts[-1].fate == DeliveryStatus.FAILED:
            why += f" {_what_failed(self.texts[-1])}"
        return self._stopped(why, until=min(throttled.values()))

    def _turns_left(self) -> list[tuple[int, Person]]:
        """The rota is read at every step, so that a hand-over or an override counts at once."""
        refused = {
            text.person_id
            for text in self.texts
            if text.error_category is ErrorCategory.SET_UP and (self.reached or phone_of(text.person).fault)
        }
        people = [each for each in self.people if each.pk not in refused and not why_unreachable(each)]
        taken = {(page.round, page.text.person_id) for page in self.pages}
        this_round = self.chain.round
        rounds = [this_round, this_round + 1] if this_round < ROUNDS or self._in_outage() else [this_round]
        return [
            (round_, person) for round_ in rounds for person in people if (round_, person.pk) not in taken
        ]

    def _in_outage(self) -> bool:
        """While Twilio takes nothing, nobody is billed or woken, so the chain goes round for a day."""
        if self.reached or not self.texts or self.now - self.chain.created_at > limits.DAY:
            return False
        return self.texts[-1].error_category is ErrorCategory.PASSING and not self.texts[-1].copies

    def _pause_before(self, person: Person, round_: int) -> StepResult | None:
        last = next((text for text in reversed(self.texts) if text.person_id == person.pk), None)
        if (
            last is None
            or last.failed_at is None
            or last.error_category in (ErrorCategory.OPTED_OUT, ErrorCategory.NUMBER)
        ):
            return None
        until = last.failed_at + (PAUSE_AFTER_FAILURE if round_ <= ROUNDS else PAUSE_IN_OUTAGE)
        if self.now >= until:
            return None
        if self.reached:
            return StepResult(PageState.PAGING, f"Paged {self.reached}. {_what_failed(last)}", until)
        return self._stopped(f"{_what_failed(last)} It will be tried again.", until=until)

    def _page(self, person: Person, round_: int, text: Text | None) -> StepResult:
        if text is None:
            last = queries.recent_texts(person, since=self.now - GATHER).order_by("at").last()
            due_at = min(last.at, self.now) + GATHER if last else None
            text = queue_text(person, number=str(person.phone.number), purpose=Text.PAGE, due_at=due_at)
        else:
            _hold_back(text, self.now)
        self.chain.round = round_
        Page.objects.create(
            chain=self.chain, text=text, agent=self.chain.agent, round=round_, created_at=self.now
        )
        return self._texting(text)

    def _texting(self, text: Text) -> StepResult:
        blocker, look_again = self.chain.blocker, self.now + queries.LOOK_AGAIN
        if blocker.page_state == PageState.NOT_PAGED:
            # It stays so until a text has really gone out.
            return StepResult(PageState.NOT_PAGED, blocker.page_note, look_again)
        trouble = f" {text.error} Trying again." if text.error else ""
        return StepResult(PageState.PAGING, f"Texting {text.person.name}.{trouble}", look_again)

    def _capped(self, lifts: datetime) -> StepResult:
        agent, cap = self.chain.agent, counted(current().pages_per_agent_per_day, "page")
        if claim_once_per_day(f"page-cap-{agent.pk}"):
            post_notice(
                purpose="page_cap",
                subject="An agent has reached its daily cap of pages",
                lines=[
                    f"{agent.name} has sent {cap} in 24 hours (INBOX_PAGES_PER_AGENT_PER_DAY).",
                    "Its urgent rows stay in the table, and page again as the cap lifts.",
                ],
            )
        return self._stopped(f"{agent.name} has reached its daily cap of {cap}.", until=lifts)

    def _nobody_left(self) -> StepResult:
        people = self.people
        if not people and oncall.chain_at(self.now):
            return self._stopped(oncall.NOBODY_CAN_SETTLE, waits_for_people=True)
        if self.reached:
            return self._stopped("")
        skipped = [f"{person.name} {why}." for person in people if (why := why_unreachable(person))]
        if len(skipped) == len(people):
            return self._stopped(" ".join(skipped) or oncall.NOBODY_ON_CALL, waits_for_people=True)
        return self._stopped(_what_failed(self.texts[-1]))

    def _stopped(
        self, why: str, *, until: datetime | None = None, waits_for_people: bool = False, is_news: bool = True
    ) -> StepResult:
        """Only a row that has reached nobody waits for the obstacle to go."""
        if self.reached:
            outcome = "it needs another approval" if self.chain.blocker.proposal else "nobody answered"
            return StepResult(PageState.UNANSWERED, f"Paged {self.reached}, and {outcome}. {why}".strip())
        return StepResult(PageState.NOT_PAGED, f"Nobody was paged. {why}", until, waits_for_people, is_news)


def _what_failed(text: Text) -> str:
    outcome = "may not have gone out" if text.fate == DeliveryStatus.UNKNOWN else "failed"
    return f"The text to {text.person.name} {outcome}. {text.error}"


def _hold_back(text: Text, now: datetime) -> None:
    """A message that is locked is being claimed, and that claim waits for the lock that this holds."""
    held = Message.objects.filter(pk=text.message_id, state=Message.State.PENDING, due_at__gt=now)
    for message in held.select_for_update(skip_locked=True):
        save_fields(message, due_at=min(now + GATHER, message.created_at + GATHER_AT_MOST))
