"""What a notice says, and when one is due."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from inbox.core.text import one_line, shorten, visible

ONLY_SOME = "Only some recipients got it."
ROWS_LISTED = 20
_SUMMARY_CHARS = 300
_SHORTEST_SUMMARY = 20

BATCH_WINDOW = timedelta(minutes=10)
# The pause after the first, second and third escalation notice of a window. There is no fifth notice.
_ESCALATION_PAUSES = (timedelta(seconds=5), timedelta(seconds=15), timedelta(minutes=1))
_DIGEST_STILL_USEFUL = timedelta(hours=12)

# Escaping does not work: a backslash shows in some services, and others find mentions behind it. So a
# character is swapped for a look-alike, and only where it could take effect.
_REPLACEMENTS = [
    (re.compile(pattern), harmless)
    for pattern, harmless in (
        (r"<([^ <>=0-9][^<>]*|[^ <>]+)>", r"‹\1›"),
        (r"<(?![ =0-9])", "‹"),
        # All but the one in ana@example.com or react@18.2.
        (
            r"(?<![A-Za-z0-9])@|@(?i:(?=everyone|here|channel|all|room))"
            r"|@(?![A-Za-z][A-Za-z0-9-]*\.[A-Za-z0-9]|[0-9]{1,4}\.[0-9])",
            "(at)",
        ),
        (r"(?<! )\*|\*(?! )", "∗"),
        (r"(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])", "＿"),
        (r"(?<=[^ ])~|~(?![/0-9 ])", "∼"),
        (r"`", "'"),
        (r"\\$", "∖"),
        (r"\|(?=\|)|(?<=\|)\|", "¦"),
        (r"\](?=\()", "] "),
        (r"&(?=#?[A-Za-z0-9]+;)", "& "),
        (r"(?<![\w:]):(?=[a-z0-9_+-]+:)", "∶"),
    )
]


def plain(text: str) -> str:
    """One line that mentions nobody and holds no markup. It must follow other words on its line."""
    line = one_line(visible(text))
    for pattern, harmless in _REPLACEMENTS:
        line = pattern.sub(harmless, line)
    return line


@dataclass(frozen=True)
class Entry:
    """A row in a notice. `summary` starts with the inbox's own words, and may go on with an agent's."""

    summary: str
    link: str

    def text(self, summary_chars: int = _SUMMARY_CHARS) -> str:
        # Shorten before `plain`: cutting ana@example.com could leave a mention, such as ana@exam.
        return f"{plain(shorten(one_line(self.summary), summary_chars))}\n{self.link}"


@dataclass(frozen=True)
class Notice:
    subject: str
    table_link: str
    lines: Sequence[str] = ()
    entries: Sequence[Entry] = ()
    unlisted: int = 0
    is_warning: bool = False

    @property
    def title(self) -> str:
        return plain(self.subject)

    def body(self, limit_chars: int, fits: Callable[[str], bool] = lambda body: True) -> str:
        """As much as fits. Rows are dropped from the end, then words; never a link."""
        lead = "\n".join(map(plain, self.lines))
        if not self.entries:
            room = max(0, limit_chars - len(self.table_link) - 2)
            return _paragraphs(shorten(lead, room), self.table_link)
        texts = [entry.text() for entry in self.entries]
        for listed in range(len(texts), 0, -1):
            body = _paragraphs(lead, *texts[:listed], self._rest(listed))
            if len(body) <= limit_chars and fits(body):
                return body
        first, rest = self.entries[0], self._rest(1)
        room = limit_chars - len(_paragraphs(first.link, rest)) - 1
        return _paragraphs(first.text(min(max(room, _SHORTEST_SUMMARY), _SUMMARY_CHARS)), rest)

    def _rest(self, listed: int) -> str:
        more = len(self.entries) - listed + self.unlisted
        return f"And {more} more: {self.table_link}" if more else ""


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def has_passed(pause: timedelta, *, since: datetime | None, now: datetime) -> bool:
    """Also true if `since` is far in the future: a wrong clock must not silence the channels until then."""
    return since is None or abs(now - since) >= pause


def may_notice_escalations(earlier: Sequence[datetime], now: datetime) -> bool:
    """The first goes at once. The pauses then grow, so that an import of old rows gives a few notices."""
    recent = [at for at in earlier if not has_passed(BATCH_WINDOW, since=at, now=now)]
    if len(recent) > len(_ESCALATION_PAUSES):
        return False
    return not recent or has_passed(_ESCALATION_PAUSES[len(recent) - 1], since=recent[-1], now=now)


def digest_due(now: datetime, *, at: time, zone: ZoneInfo, last: date | None) -> date | None:
    """The local day whose digest should go now, if any. `last` is the day of the one before.

    A time that a clock change skips falls an hour later, and one that it repeats counts the first time.
    """
    today = now.astimezone(zone).date()
    for day in (today, today - timedelta(days=1)):
        late = now - datetime.combine(day, at, zone).astimezone(UTC)
        if late >= timedelta(0):
            # Another scheduler, whose clock is a little ahead, may have sent the next day's already.
            was_sent = last is not None and 0 <= (last - day).days <= 1
            is_useful = day == today or late < _DIGEST_STILL_USEFUL
            return day if is_useful and not was_sent else None
    return None
