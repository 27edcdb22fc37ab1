"""What the table's and a row's templates are given."""

import re
from dataclasses import asdict
from typing import Any
from urllib.parse import urlencode

from django.http import Http404
from django.utils import timezone

from inbox.blockers.queries import standing
from inbox.blockers.queries.approvals import Team
from inbox.blockers.queries.blockers import get_blocker
from inbox.blockers.queries.filters import ANYBODY, SNOOZED, filter_choices, read_filters
from inbox.blockers.queries.messages import messages_of
from inbox.blockers.rules.standing import USUAL_SPANS
from inbox.core.errors import NotFound
from inbox.core.ids import read_id
from inbox.core.links import client_lines, curl_line
from inbox.core.vocabulary import Impact
from inbox.engine.health import scheduler_state
from inbox.models import Blocker
from inbox.notices.queries import missed_warnings
from inbox.oncall.queries.oncall import on_call_now
from inbox.oncall.queries.warnings import paging_warnings
from inbox.triage.queries.summary import inbox_version, summarise
from inbox.triage.queries.table import read_table
from inbox.triage.queries.table_rows import as_lines, earlier_answers
from inbox.triage.queries.timeline import timeline_of
from inbox.triage.queries.who import is_shared
from inbox.triage.typed import Typed
from inbox.web.access import PageRequest

Context = dict[str, Any]

ON_SCREEN_HEADER = "Inbox-On-Screen"
_MAX_ON_SCREEN = 500
_MAX_OPENED = 50
_NUMBER = re.compile(r"[0-9]{1,18}")
_KEPT = "kept_typed"
_TOKEN_PLACEHOLDER = "YOUR_TOKEN"
_STATUSES = (
    ("", "Open"),
    (SNOOZED, "Snoozed"),
    ("answered", "Answered"),
    ("returned", "Sent back"),
    ("closed", "Closed"),
    ("all", "All"),
)
_SNOOZES = (("1h", "1 hour"), ("4h", "4 hours"), ("1d", "1 day"), ("7d", "1 week"))


def table_version() -> str:
    now = timezone.now()
    return f"{inbox_version(now)}.{scheduler_state(now)}"


def live_table(request: PageRequest) -> Context:
    """The part of the table's page that is kept up to date."""
    version, now = table_version(), timezone.now()
    filters = read_filters(request.GET)
    on_screen = _NUMBER.findall(request.headers.get(ON_SCREEN_HEADER, ""))[:_MAX_ON_SCREEN]
    page = read_id(request.GET.get("page", "")) or 1
    opened = request.GET.getlist("open")[-_MAX_OPENED:]
    team = Team()
    table = read_table(
        filters,
        page=page,
        now=now,
        on_screen=[int(number) for number in on_screen],
        opened=opened,
        team=team,
        reader=request.user,
    )
    summary = summarise(now, request.user)
    address = [*filters.given.items(), *([("page", str(table.page))] if table.page > 1 else [])]
    view = urlencode([*address, *(("open", name) for name in opened)])
    connect = (
        [curl_line(_TOKEN_PLACEHOLDER), "\n".join(client_lines(_TOKEN_PLACEHOLDER))]
        if summary.is_new_inbox
        else []
    )
    return {
        "version": version,
        "filters": filters,
        "view": f"?{view}" if view else "",
        "table": table,
        "address": urlencode(address),
        "summary": summary,
        "on_call": on_call_now(now),
        "scheduler": scheduler_state(now),
        "paging_warnings": paging_warnings(now, for_admin=request.user.is_admin),
        "missed_warnings": missed_warnings(),
        "connect": connect,
        "standing_count": standing.unended(now).count(),
        "can_answer": request.user.can_answer,
        "assignees": _assignees(team),
        "is_away": request.user.can_answer and not request.user.is_here(now),
        "stuck": [pk for pk, _ in team.rows_that_cannot_be_approved()] if request.user.is_admin else [],
    }


def _assignees(team: Team) -> list[tuple[str, str]]:
    """Whom a row can be for, as a menu's choices. None in an inbox with one person."""
    now = timezone.now()
    people = [
        (each.name, each.name if each.is_here(now) else f"{each.name} (away)") for each in team.responders
    ]
    return [*people, (ANYBODY, "Anybody")] if is_shared(team) else []


def table_page(request: PageRequest) -> Context:
    return live_table(request) | {"choices": filter_choices(), "statuses": _STATUSES}


def find_row(blocker_id: int) -> Blocker:
    try:
        return get_blocker(blocker_id)
    except NotFound:
        raise Http404 from None


def row_evidence(request: PageRequest, blocker_id: int) -> Context:
    team = Team()
    line = as_lines([find_row(blocker_id).pk], now=timezone.now(), team=team, reader=request.user)[blocker_id]
    row = line.row  # One reading for both, or an old question could be shown under a new one's stamp.
    return {
        "row": row,
        "line": line,
        "earlier": earlier_answers(row),
        "conversation": messages_of([row])[row.pk],
        "typed": Typed(),
        "impacts": list(Impact),
        "snoozes": _SNOOZES,
        "covering": standing.covering(row, line.now),
        "standing_words": standing.words_that_can_stand(row) if row.is_open and line.who.may_answer else [],
        "assignees": _assignees(team),
        "spans": USUAL_SPANS,
        "can_answer": request.user.can_answer,
    }


def row_page(request: PageRequest, blocker_id: int, *, typed: Typed | None = None) -> Context:
    """`typed` goes back into its boxes, so it must hold no secret."""
    version, typed = table_version(), typed or Typed()
    context = row_evidence(request, blocker_id)
    return context | {
        "version": version,
        "timeline": timeline_of(blocker_id),
        "typed": typed,
        "exact_edit": typed.exact_edit(context["row"]),
        "is_stale": typed.is_stale_on(context["row"]),
        "fields": [(each, typed.values.get(each["name"], "")) for each in context["row"].inputs],
    }


def keep_typed(request: PageRequest, blocker_id: int, typed: Typed) -> None:
    """For the row's page to put in its boxes. A message would travel in a cookie, which is too small."""
    request.session[_KEPT] = {str(blocker_id): asdict(typed)}


def take_kept(request: PageRequest, blocker_id: int) -> Typed:
    return Typed(**request.session.pop(_KEPT, {}).get(str(blocker_id), {}))
