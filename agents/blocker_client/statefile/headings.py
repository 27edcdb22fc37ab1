"""What a heading names: the queue, a group of rows in it, finished business, or something aside."""

from __future__ import annotations

import re
from pathlib import PurePath

from blocker_client.statefile import values
from blocker_client.statefile.inline import plain

_QUEUE_FILES = {"blockers", "human_todo", "human_todos", "human_actions", "needs_human"}
_WHO = r"(?:human|user|owner|operator|maintainer|founder|admin|person|people|manual|you)s?(?:['’]s?)?"
_WORK = (
    r"(?:action|task|to-? ?do|item|input|decision|step|gate|approval|review|intervention|attention"
    r"|question|request|blocker|queue)s?"
)
_STILL = r"(?:(?:open|active|current|pending|outstanding|known|remaining|required|critical|unresolved|key) )*"
_NOT_PEOPLE = r"(?:agent|ai|bot|claude|codex|auto\w*|system|github|ci|next|my|git|code)\b"
_FOR_PEOPLE = re.compile(
    rf"{_STILL}(?:"
    rf"pending (?!{_NOT_PEOPLE})[^\s:]+(?: [^\s:]+)? actions?"
    rf"|(?:(?:blocked|waiting|pending|stuck)\W+)?"
    rf"(?:needs?|requires?|awaiting|pending|(?:waiting|blocked)[ -](?:on|for|by))[ -](?:an? |the )?{_WHO}"
    rf"|(?:human|owner|operator|founder|maintainer)(?:['’]s)?(?:[ _-](?:only|required|needed))?[ _-]{_WORK}"
    rf"|(?:user|manual|admin) (?:actions?|{_WORK} (?:required|needed|pending))"
    rf"|human (?:help )?(?:required|needed)"
    rf"|{_WORK}(?: items)? (?:for|(?:needed|required) (?:from|by)|needing|requiring) (?:an? |the )?{_WHO}"
    r")\b"
)
_LOOSE = r"(?:what(?: is|['’]s| are we)|currently|still) (?:block|wait)\w*|blocked (?:work|on$)"
_BLOCKERS = re.compile(
    rf"{_STILL}(?:(?:issues|risks|concerns|questions) ?(?:and|&|/) ?)?"
    rf"(?:blockers|blocker\(s\)|blocking issues|blocked(?: items| tasks)?(?=\W*$)|{_LOOSE})"
    r"(?!\w| (?:we |i |that were )?(?:overc[ao]me|removed|addressed|solved|resolved|fixed|cleared)\b)"
)
_FINISHED = r"(?:resolved|done|completed?|closed|finished|cleared|archived?|history|answered|fixed)"
_THINGS = r"(?: (?:human |user |owner )?(?:blockers?|items?|actions?|tasks?|issues?|questions?|log))?"
_RESOLVED = re.compile(
    rf"(?:(?:recently|previously|already) )?(?:{_FINISHED}|past|previous|old)"
    rf"(?: ?(?:/|&|and) ?{_FINISHED})?{_THINGS}(?: (?:this|last) \w+| today| recently| earlier)?"
    rf"(?:\W*|\s*\(.*|\W+\d[\d\W]*)"
    rf"|(?:blockers?|items|actions)\W+{_FINISHED}\W*"
)
_ASIDE = re.compile(
    r"(?:(?:[\w'’-]+ ){0,2}(?:format|template|legend|examples?|notes?|usage|instructions|rules|conventions"
    r"|purpose|overview|summary|references?|reading|resources|links|(?:change)?log|history|context|background"
    r"|definitions|levels|guide(?:lines)?|handbook|process|procedure|workflow|protocol|metrics|statistics)"
    r"|about|next (?:steps|loop)|details|key|(?:current )?status|see also)(?:\W*|\s*[(:].*)"
    r"|(?:how|when to|about this|fyi|for your information|meanwhile|in the meantime)\b.*|what .* means?\W*"
    r"|what (?:i|we|the agent)\b(?!.*\b(?:need|want|wait|block|ask|require|can['’n])).*"
    r"|(?:after|once|when) (?:\S+ ){0,3}(?:finish|done|complete)\w*\W*|.*\(no action (?:needed|required)\)\W*"
    rf"|(?:\w+ )?{_WORK} for (?:the )?(?:agent|ai|bot|claude|codex)\W*"
    rf"|(?:my|agent(?:['’]s)?) (?:next )?{_WORK}\W*"
    rf"|.*[^a-z\s]\s*{_FINISHED}(?:[\W\d]*| (?:on|in|by) .*):"
)
_GROUP = re.compile(
    r"(?:(?:open|active|current|pending|outstanding|waiting|blocked|blocking|unresolved|new|now|later|soon"
    r"|optional|required|urgent|other|to-? ?do|non-blocking|nice to have|backlog|deferred|in progress"
    rf"|{'|'.join(values.LEVELS)})(?: (?:priority|items?|actions?|tasks?|issues?|questions?|blockers?))?)"
    r"(?:\W*|\s*\(.*)|.*[,—–-] (?:open|not done)\W*"
)


def words(markdown: str) -> str:
    """A heading in lower case, without the number or the emoji in front."""
    text = values.undecorated(plain(markdown).casefold())
    number = r"^(?:(?:section|part) )?(?:\d+(?:\.\d+)*[a-z]?\b|(?:[ivx]+|[a-z])[.)])"
    return values.undecorated(re.sub(number, "", text))


def is_queue_file(name: str) -> bool:
    return PurePath(name).stem.casefold().replace("-", "_").lstrip("._") in _QUEUE_FILES


def queue_name(heading: str) -> str | None:
    """The part of a heading's `words` that names a queue, which outlasts changes to a remark or a count."""
    found = _FOR_PEOPLE.match(heading) or _BLOCKERS.match(heading)
    if not found or re.fullmatch(rf"\W*{_FINISHED}\W*", heading[found.end() :]):
        return None
    return found[0]


def is_for_people(name: str) -> bool:
    return bool(_FOR_PEOPLE.match(name))


def is_resolved(heading: str, *, has_subheadings: bool = False) -> bool:
    return bool(_RESOLVED.fullmatch(heading) or (has_subheadings and re.match(rf"{_FINISHED}\b", heading)))


def is_aside(heading: str) -> bool:
    return bool(_ASIDE.fullmatch(heading) or (heading and values.is_placeholder(heading)))


def is_queue_group(heading: str) -> bool:
    name = queue_name(heading)
    return name is not None and bool(re.fullmatch(r"(?: \w+)?(?:\W*|\s*[(/&].*)", heading[len(name) :]))


def is_loose(name: str) -> bool:
    """Such a name may as well head an essay, as "What's blocking growth" does."""
    return bool(re.search(_LOOSE, name))


def is_group(heading: str) -> bool:
    return is_queue_group(heading) or bool(_GROUP.fullmatch(heading))
