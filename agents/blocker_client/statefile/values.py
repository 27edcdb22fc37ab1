"""Single values as people write them: levels, dates, statuses, options, and ways to say "nothing"."""

from __future__ import annotations

import re
from datetime import date, datetime

from blocker_client.row import Option

_LEVELS = {
    "CRITICAL": "critical crit p0 blocker blocking showstopper highest",
    "HIGH": "high p1 major",
    "MEDIUM": "medium med moderate normal low lowest minor p2 p3 p4",
    "PREREQ": "prereq prerequisite pre-req pre-requisite",
}
LEVELS = {word: level for level, words in _LEVELS.items() for word in words.split()}
DONE_WORDS = (
    "done|resolved|closed|completed?|finished|fixed|cleared|unblocked|cancell?ed|withdrawn|obsolete"
    "|superseded|dropped|won['’]?t ?(?:do|fix)|no longer needed|not needed"
)
VERDICT_WORDS = "approved?|answered|returned|granted|accepted|declined?|denied|deny|rejected"
TICKS = "✅✔✓☑☒"

_DECORATION = re.compile(r"(?::[a-z_]+:|[\W_ℹ])*")
_LEVEL = re.compile(
    r"(pre-\w+|\w+)( priority| impact| severity)?(\s*$|\s*[^\w\s'’-]|\s+-|-(?=\s))?", re.IGNORECASE
)
_DONE = re.compile(
    rf"(?!complete (?!on\b)[a-z])(?:{DONE_WORDS})\b(?!\s*(?:\?|(?:when|once|if|after|except)\b))",
    re.IGNORECASE,
)
_NOTHING = re.compile(
    r"(?:(?:currently|there (?:are|is)(?: currently)?) )?"
    r"(?:none|nothing|n/?a|nil|empty|tbd|all clear|(?:the )?queue (?:is )?empty"
    r"|(?:everything|all)(?: is| are)?(?: now)? (?:unblocked|clear|done|resolved|fine|good)|not blocked"
    r"|no (?:(?:open|active|current|pending|known|outstanding|new|human|user|owner|manual|critical"
    r"|other|more|further) )*"
    r"(?:blockers?|(?:action )?items?|actions?|tasks?|issues?|entries|concerns?|requests?|questions?))"
    r"(?: (?:yet|now|currently|open|active|pending|outstanding|known|identified|recorded|reported|here"
    r"|needed|required|blocking|blocked|waiting|remaining|left|today|so far|right now|to do|to report"
    r"|at (?:present|the moment|this (?:time|point|stage))))*"
    r"(?P<rest>\W*|\s*[.,;:(—–].*|\s+-.*)",
    re.IGNORECASE,
)
_ALL_CLEAR = re.compile(
    r"(?:(?:\w+ )?status: \W*)?(?:there (?:is|are) )?(?:all clear|none (?:for|in|as of|from)"
    r"|no (?:[\w-]+ ){0,3}(?:blockers|(?:action|input|item|task|step)s? (?:\w+ ){0,2}(?:need|requir|pend)\w+)"
    r"|no(?:thing|body) (?:\w+ ){0,2}(?:need|requir|block|wait|pend)\w+)\b(?!.*\b(?:but|except|other)\b)"
    r"(?P<rest>.*)",
    re.IGNORECASE,
)
_HARMLESS = re.compile(
    r"(?:[\W\d_]|\b(?:as|at|for|from|in|of|is|are|the|this|you|right|now|today|week|time|present|moment|loop"
    r"|milestone|phase|all|everything|clear|done|resolved|unblocked|last|checked|updated|utc)\b)*+",
    re.IGNORECASE,
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_DATES = [
    re.compile(rf"(?<!\d){pattern}(?!\d)", re.IGNORECASE)
    for pattern in (
        r"(?P<year>\d{4})[-/.年‑–](?P<month>\d\d?)[-/.月‑–](?P<day>\d\d?)",
        r"(?P<year>20\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)",
        rf"{_DAY}\.?[ -](?:of )?{_MONTH},?[ -](?P<year>\d{{4}})",
        rf"\b{_MONTH} {_DAY},? (?P<year>\d{{4}})",
        r"(?P<day>\d\d?)(?P<either>[-/.])(?P<month>\d\d?)[-/.](?P<year>\d{4}|\d\d)",
    )
]
_TIME = re.compile(r"[T ](\d\d:\d\d(?::\d\d)?)(?:\.\d+)? ?(?:Z|UTC|GMT|(?=[+-]))([+-]\d\d:?\d\d)?(?![\w+-])")
_OPTION = re.compile(r"([^\s=:(),;/|]{1,24})(?:\s*[=:]\s*(.*)|\s+[-—–]\s+(.*)|\s*\((.*)\))?")
_PICK = re.compile(r"\s*(?:[(\[](?:my |our )?(?:pick|recommended|preferred|default)[)\]]|[★⭐*]$)", re.I)


def undecorated(text: str) -> str:
    """Without the emoji and punctuation in front."""
    decoration = _DECORATION.match(text)
    return text[decoration.end() if decoration else 0 :]


def is_blank(text: str) -> bool:
    return not any(character.isalnum() for character in text)


def is_placeholder(text: str, *, alone: bool = False) -> bool:
    """Whether this starts by saying that there is nothing. With `alone`, whether it says no more."""
    words = undecorated(text)
    found = _NOTHING.fullmatch(words) or (not alone and _ALL_CLEAR.match(words))
    return not words or bool(found and (not alone or is_blank(found["rest"])))


def is_all_clear(text: str) -> bool:
    """Whether it surely asks for nothing, which "None, except the refund" does not."""
    words = undecorated(text)
    found = _NOTHING.fullmatch(words) or _ALL_CLEAR.match(words)
    return not words or bool(found and _HARMLESS.fullmatch(found["rest"]))


def impact(text: str) -> str | None:
    """A level word, perhaps with a remark after it. "High load on the server" is prose."""
    found = _LEVEL.match(undecorated(text))
    if found and (found[3] is not None or found[1].isupper()):
        return LEVELS.get(found[1].lower())
    return None


def says_yes(text: str) -> bool:
    return bool(re.match(r"(?:yes|true)\b(?!\s*[/?])", undecorated(text), re.IGNORECASE))


def says_done(status: str) -> bool:
    words = undecorated(status)
    if re.match(r"\W*\[[xX]\]", status) or _DONE.match(words):
        return True
    return status.startswith(tuple(TICKS)) and not words[:1].isalpha()


def claims_verdict(status: str) -> bool:
    return bool(re.match(rf"(?:{VERDICT_WORDS})\b(?!\?)", undecorated(status), re.IGNORECASE))


def filed(text: str) -> str | None:
    """The ISO date in the text, with its time if a zone is given. ValueError if the date is in doubt."""
    found = min(filter(None, (pattern.search(text) for pattern in _DATES)), key=re.Match.start, default=None)
    if not found:
        return None
    year, day, name = int(found["year"]), int(found["day"]), found["month"].lower()
    month = _MONTHS.index(name) + 1 if name in _MONTHS else int(name)
    if "either" in found.groupdict():
        if len(found["year"]) == 2 or (day != month and max(day, month) <= 12):
            raise ValueError(f'the date "{found[0]}" is ambiguous; write it as YYYY-MM-DD')
        day, month = max(day, month), min(day, month)
    try:
        calendar_day = date(year, month, day).isoformat()
        if time := _TIME.match(text, found.end()):
            return datetime.fromisoformat(f"{calendar_day}T{time[1]}{time[2] or '+00:00'}").isoformat()
    except ValueError:
        raise ValueError(f'"{text}" is not a date in the calendar') from None
    return calendar_day


def options(text: str) -> tuple[tuple[Option, ...], str | None]:
    """The options and the one marked as the pick. ValueError if they are not one word each."""
    # The commas in a meaning are its own when semicolons part the options, or brackets hold it.
    separator = r";" if ";" in text else r"(?:,\s*or\s|[,/|·]|\sor\s)(?![^()]*\))"
    found, pick = [], None
    for part in filter(None, (part.strip() for part in re.split(separator, text))):
        option = _OPTION.fullmatch(_PICK.sub("", part).strip("\"'“”. "))
        if not option or re.search(r"[!-,./:-@\[-^`{-~]", option[1]):
            raise ValueError(f'the option "{part}" is not one word, or word=meaning')
        found.append(Option(option[1], (option[2] or option[3] or option[4] or "").strip()))
        if _PICK.search(part):
            pick = option[1]
    return tuple(found), pick
