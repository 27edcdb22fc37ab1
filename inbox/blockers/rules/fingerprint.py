"""What the retries of a task have in common: its words, without case, timestamps and attempt counters.

Where a number could be either a counter or the thing asked about, it tells the rows apart.
"""

import json
import re
import unicodedata
from collections.abc import Sequence
from functools import partial

from inbox.blockers.rules.options import Option
from inbox.core.text import one_line, visible
from inbox.core.tokens import sha256_hex
from inbox.core.vocabulary import DECISION_KINDS

# A longer number is more likely an id, as in "Refund payment attempt 88412".
COUNTER_DIGITS = 3
OLD_COUNTER_DIGITS = 6  # in the fingerprints of rows that predate digests

# Marks where something was taken out, until the punctuation around it is gone too. `visible` leaves no NUL.
_GAP = "\0"

_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?,?[ ]"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"(?:[0-2]?\d|3[01])(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20|21)\d\d"
_DATE = rf"""(?:{_WEEKDAY})?(?:
    {_YEAR}[-/.]\d\d?[-/.]\d\d?
  | \d\d?[-/.]\d\d?[-/.]{_YEAR} | \d\d?/\d\d?/\d\d
  | {_DAY}[-/ ]{_MONTH}(?:[-/ ]{_YEAR})?
  | {_MONTH}[ ]{_DAY}(?:,?[ ]{_YEAR})?
)"""
_OFFSET = r"[-+](?:0\d|1[0-4])"
_ZONE_NAME = r"(?:utc|gmt|[ecmp][sd]?t|[ce]es?t|[bijkh]st|a[ecw][sd]t|nz[sd]t|msk|sgt|hkt)"
_ZONE = rf"""
    (?: z | {_OFFSET}(?!:?\d) | [ ]?{_ZONE_NAME} (?:[-+]\d\d?(?!:?\d))? )?
    (?: [ ]?{_OFFSET}:?(?:00|30|45) (?:[ ]utc|[ ]\([a-z ]{{1,40}}[ ]time\)|[ ]\([a-z]{{2,3}}[tc]\))? )?
"""
_FRACTION = r"(?:[.,]\d{1,9})?"
_TIME = rf"(?:[01]?\d|2[0-3]):[0-5]\d:(?:[0-5]\d|60){_FRACTION}(?:[ ]?[ap]m)?{_ZONE}"
_HAS_SECONDS = re.compile(r":\d\d:\d\d|t\d{6}")
_TIMESTAMP = re.compile(
    rf"""(?<![a-z0-9]) (?=\d|[adfjmnostw][a-z.,]{{1,9}}[ ]) (?:(?:at|on)[ ])? (?:
        {_WEEKDAY}(?:{_MONTH}[ ]{_DAY}|{_DAY}[ ]{_MONTH})[ ]{_TIME}(?:[ ][-+]\d\d)?[ ]{_YEAR}    # `date`
      | {_DATE}(?:[t_:]|,?[ ](?:at[ ])?){_TIME}
      | {_YEAR}[01]\d[0-3]\dt[0-2]\d[0-5]\d[0-6]\d{_FRACTION}{_ZONE}
      | (?<![\d:]:)(?<!\b[0-9a-f]{{2}}:)(?<!\b[0-9a-f]{{4}}:) {_TIME}    # not part of a MAC or IPv6 address
    )(?![a-z0-9]|:[0-9a-f]{{2}}\b)""",
    re.VERBOSE,
)

_COUNTER = re.compile(
    r"""\b(?:(?:on|at|after)[ ](?:the[ ])?)? (?:
        \d{1,6}(?:st|nd|rd|th)[ ](?:attempt|retry)\b
      | (?P<word> (?:retry[ ])?attempt[:=]? | retry ) [ ]?(?:\#[ ]?|no\.?[ ]?|number[ ])?
        (?P<count>\d{1,6}+) (?>(?P<total>(?:[ ]?/[ ]?|[ ](?:out[ ])?of[ ])\d{1,6}+)?)
        (?![\w%]|[-.,:/]\d|-[a-z])
    )""",
    re.VERBOSE,
)
# "Attempt" and "retry" are verbs too, and then the number is what the question is about.
_SURELY_A_VERB = re.compile(r"\b(?:to|i|we|you|please|should|must|can|may|not|don't) $")
_STARTS_A_CLAUSE = re.compile(r"(?:^|[.:;,!?] |\b(?:and|or|then|\w+ly) )$")
_FOLLOWS_A_COUNTER = re.compile(
    rf"""(?:[ ](?:also|still|just))? (?:[ ](?:failed|timed[ ]out))?
    (?: $ | [ ]?[,.:;!()\[\]|{_GAP}\u2013\u2014] | [ ]-[ ]
      | [ ](?:at|on|in|to|for|with|after|and|but|because|again|is|was|has|got|gave|hit|fails|cannot|can't
             |could|did|please|while|since|returned[ ]\d{{3}})\b )""",
    re.VERBOSE,
)
_THINGS_COUNTED = re.compile(
    r" ?[$€£¥]|(?: [\w-]{1,30}){0,2} "
    r"(?:\w{1,30}[^\Wsui]s|people|children|more|[kmgt]b|usd|eur|gbp|chf|jpy|inr)\b"
)

_SEPARATOR = r"[ ,;:|\u2013\u2014]|-(?= )"
_GAPS = rf"{_GAP}(?>(?:(?:{_SEPARATOR}){{0,3}}{_GAP})*)"
_GAP_IN_BRACKETS = re.compile(rf"[(\[] ?{_GAPS} ?[)\]]")
_GAP_OPENING = re.compile(rf"(?:^|(?<=[(\[])|(?<=[.!?] )){_GAPS}(?:{_SEPARATOR}|\.(?= |$))*")
_GAP_ELSEWHERE = re.compile(rf"(?:{_SEPARATOR}){{0,3}}{_GAPS}")
_FULL_STOP = re.compile(r"(?<=[\w)])\.$")


def fingerprint(
    *, kind: str, item: str, action: str, options: Sequence[Option], counter_digits: int = COUNTER_DIGITS
) -> str:
    """Finds the rows that a filing may repeat. Only a task is folded on this alone.

    Rows store it, so a change to what is ignored makes each affected open row appear once more.
    """
    of = partial(essence, keep_times=kind in DECISION_KINDS, counter_digits=counter_digits)
    meanings = sorted((_fold(option["word"]), of(option["meaning"])) for option in options)
    return sha256_hex(json.dumps([kind, of(item), of(action), meanings]))


def same_words(a: str, b: str) -> bool:
    """Whether two texts differ only in case, spacing, attempt counters and timestamps."""
    return a == b or essence(a) == essence(b)


def may_hold_a_counter(folded: str) -> bool:
    return "attempt" in folded or "retry" in folded


def _fold(text: str) -> str:
    text = one_line(visible(text)).casefold()
    # Sorting combining marks takes quadratic time, so a long text is normalised piece by piece.
    return "".join(unicodedata.normalize("NFC", text[at : at + 1000]) for at in range(0, len(text), 1000))


def essence(text: str, *, keep_times: bool = False, counter_digits: int = COUNTER_DIGITS) -> str:
    text = _fold(text)
    if not keep_times and _HAS_SECONDS.search(text):
        text = _TIMESTAMP.sub(_GAP, text)
    if may_hold_a_counter(text):
        text = _COUNTER.sub(lambda found: _GAP if _counts_tries(found, counter_digits) else found[0], text)
    if _GAP in text:
        text = _GAP_OPENING.sub("", _GAP_IN_BRACKETS.sub(_GAP, text))
        text = one_line(_GAP_ELSEWHERE.sub("", text))
    return text[:-1] if _FULL_STOP.match(text, len(text) - 1) else text


def _counts_tries(found: re.Match[str], most_digits: int) -> bool:
    """Tell "deploy failed, retry 3" from "retry 3 failed payments"."""
    if max(map(len, re.findall(r"\d+", found[0]))) > most_digits:
        return False
    if not found["count"]:
        return True
    text, start, end = found.string, found.start("word"), found.end()
    before = text[max(start - 20, 0) : start]
    if _SURELY_A_VERB.search(before):
        return False
    may_be_verb = _STARTS_A_CLAUSE.search(before) is not None
    stands_alone = _FOLLOWS_A_COUNTER.match(text, end) is not None
    if found["word"] != "retry":
        return stands_alone or not (may_be_verb and _THINGS_COUNTED.match(text, end))
    if start > found.start():  # After "on", "at" or "after" it is a noun.
        return True
    is_all_of_it = start == 0 and len(text) - end <= 1
    may_be_id = len(found["count"]) > 3 and not found["total"] and not before.endswith(("(", "["))
    if is_all_of_it or may_be_id:
        return False
    return stands_alone or not (may_be_verb or _THINGS_COUNTED.match(text, end))
