"""The hook's one visit to the inbox, under a deadline that holds for name look-ups and slow replies too."""

from __future__ import annotations

import json
import re
import threading
from dataclasses import dataclass, field

from blocker_client import state
from blocker_client.checks import CheckStore
from blocker_client.client import Client
from blocker_client.errors import BlockerError
from blocker_client.filing import cut
from blocker_client.row import Row
from blocker_client.settings import Settings

PATIENCE = 1.5
PATIENCE_AT_START = 2.5
_LONGEST_BRIEF = 9000
_MOST_ANSWERS = 200


@dataclass
class News:
    answers: dict[str, str] = field(default_factory=dict)
    brief: str = ""
    in_brief: list[str] = field(default_factory=list)
    failure: str = ""
    silent: bool = False


def ask_inbox(settings: Settings, *, with_brief: bool) -> News:
    patience = PATIENCE_AT_START if with_brief else PATIENCE
    found: list[News] = []

    def visit() -> None:
        try:
            client = Client(
                settings.url,
                settings.token,
                instance=settings.instance,
                state_dir=settings.state_dir,
                retries=0,
            )
            found.append(_collect(client, with_brief=with_brief))
        except BlockerError as error:
            found.append(News(failure=str(error)))

    visitor = threading.Thread(target=visit, daemon=True)
    visitor.start()
    visitor.join(patience)
    return found[0] if found else News(failure=f"{settings.url} was silent for {patience:g} s.", silent=True)


def _collect(client: Client, *, with_brief: bool) -> News:
    flushed = client.flush()
    if flushed.outage:
        raise flushed.outage
    rows = client.list(status=("answered", "returned"), limit=_MOST_ANSWERS)
    news = News({state.digest(words): f"- {cut(words, 800)}" for words in flushed.refused})
    checked = set(CheckStore(client.settings).ids())
    news.answers.update((_stamp(row), _line(row, has_check=row.id in checked)) for row in rows)
    if with_brief:
        # The cut takes the middle, which leaves the answers at the top and the rules at the end.
        brief = client.brief()
        pointer = "\nThe middle was cut: get_brief or `blocker brief` has all of it." * (
            len(brief) > _LONGEST_BRIEF
        )
        news.brief = "\n".join([cut(brief, _LONGEST_BRIEF) + pointer, *flushed.refused[:1]])
        shown = set(re.findall(r"#(\d+)", news.brief))
        news.in_brief = [_stamp(row) for row in rows if str(row.id) in shown]
    return news


def _stamp(row: Row) -> str:
    return f"{row.id}/{row.revision}/{row.answered_at}"


def _line(row: Row, *, has_check: bool) -> str:
    """The texts are quoted, so that none can pass for another line of news."""
    action = json.dumps(cut(row.action, 300), ensure_ascii=False)
    answer = f"was answered `{row.verdict}`" if row.verdict else "was sent back with no verdict"
    note = f" Note: {json.dumps(cut(row.note, 2000), ensure_ascii=False)}" if row.note else ""
    verify = " Do not close it: run `blocker verify`." if has_check and row.fixed else ""
    # Several rows may differ only in this.
    missing = f" (missing: {json.dumps(cut(row.missing, 300), ensure_ascii=False)})" if row.missing else ""
    return f"- #{row.id} {action}{missing} {answer} by {row.answered_by}.{verify}{note}"[:5000]
