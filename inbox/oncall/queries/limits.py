"""What has been texted, and which limits that has reached."""

from datetime import datetime, timedelta

from django.db.models import Q, QuerySet

from inbox.config import current
from inbox.core.vocabulary import Status
from inbox.models import Agent, Chain, DeliveryStatus, Page, Person, Text
from inbox.oncall.queries.ways import SMS, Way
from inbox.oncall.rules import limits
from inbox.oncall.rules.limits import Limit

# How soon to check again when a limit depends on a text that Twilio has not accepted yet.
LOOK_AGAIN = timedelta(minutes=1)


def recent_texts(person: Person, *, since: datetime, channel: str = SMS) -> QuerySet[Text]:
    return Text.objects.filter(person=person, purpose=Text.PAGE, channel=channel, at__gt=since)


def gathering_text(person: Person, way: Way, now: datetime) -> Text | None:
    """A queued page whose body is not written yet, so more rows can be added to it."""
    waiting = recent_texts(person, since=now - LOOK_AGAIN, channel=way.channel).filter(
        fate=DeliveryStatus.WAITING, number=way.address
    )
    return waiting.filter(pages__revision=None, message__tries=0).first()


def throttled_until(
    person: Person, now: datetime, *, channel: str, besides: Text | None = None
) -> datetime | None:
    """A queued text counts towards the limit until it fails."""
    limit = limits.PAGES_TO_A_PERSON
    texts = list(recent_texts(person, since=now - limit.window, channel=channel))
    sent = [text.at for text in texts for _ in range(text.copies)]
    on_the_way = [
        now for text in texts if text.fate == DeliveryStatus.WAITING and not text.copies and text != besides
    ]
    if limit.lifts_at(sent + on_the_way, now) is None:
        return None
    return limit.lifts_at(sent, now) or now + LOOK_AGAIN


def capped_until(agent: Agent, now: datetime, *, channel: str) -> datetime | None:
    """The cap counts texts, as the bill does: one that lists several of the agent's rows counts once."""
    limit = Limit(current().pages_per_agent_per_day, limits.DAY)
    if not limit.count:
        return None
    pages = Page.objects.filter(agent=agent, created_at__gt=now - limit.window, text__channel=channel)
    billed = pages.filter(Q(text__copies__gt=0) | Q(text__fate=DeliveryStatus.WAITING))
    return limit.lifts_at(dict(billed.order_by("-pk").values_list("text_id", "created_at")).values(), now)


def asked_too_often_until(chain: Chain, now: datetime) -> datetime | None:
    """Counts this row's earlier chains, its siblings', and those of settled rows that asked the same.

    Open rows that have another item or a key of their own are separate matters, and each may page.
    """
    limit, blocker = limits.STARTS_OF_A_QUESTION, chain.blocker
    recent = Chain.objects.filter(texted_at__gt=now - limit.window).values_list("pk", "texted_at")
    siblings = Q(blocker__wording_hash=blocker.wording_hash, blocker__key=None)
    same_question = recent.filter(
        ~Q(blocker__status=Status.OPEN) | siblings,
        fingerprint=chain.fingerprint,
        agent_id=chain.agent_id,
        blocker__instance=blocker.instance,
    )
    starts = dict(same_question) | dict(recent.filter(blocker=blocker))
    return limit.lifts_at((at for at in starts.values() if at), now)


def pages_for(blocker_id: int) -> QuerySet[Page]:
    """The blocker's pages that were texted, or may have been."""
    return pages_by_any_way(blocker_id).filter(text__channel=SMS)


def pages_by_any_way(blocker_id: int) -> QuerySet[Page]:
    pages = Page.objects.filter(chain__blocker_id=blocker_id, revision__isnull=False, text__copies__gt=0)
    return pages.exclude(text__fate=DeliveryStatus.FAILED)


def last_row_paged_to(person: Person, now: datetime) -> int | None:
    """The id of the open blocker that they were last paged for, within a week."""
    texts = recent_texts(person, since=now - 7 * limits.DAY).filter(fate__in=Text.WENT_OUT)
    pages = Page.objects.filter(text__in=texts, chain__blocker__status=Status.OPEN)
    return pages.order_by("-pk").values_list("chain__blocker_id", flat=True).first()
