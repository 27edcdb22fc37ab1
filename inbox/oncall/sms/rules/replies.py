"""Reading a text that a person sent, and the words that go back."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from inbox.blockers.rules.inputs import InputField
from inbox.blockers.rules.options import ACK, Option
from inbox.core.text import without_direction_marks
from inbox.oncall.sms.rules.segments import fits, plain
from inbox.oncall.sms.rules.wording import VALUE, reply_choices, texted_input

_QUOTES = "\"'「」"
_WORD = r"[^\s\"'「」.,:;!?。]+"
_QUOTED_GAP = rf"[\s{_QUOTES}]*+"
_NUMBER_THEN_REST = re.compile(rf"{_QUOTED_GAP}#?\s*(\d{{1,18}})(?!\d)(.*)")
# No question mark and no row of dots: "42 approve?" and "42 approve..." are not decisions.
_ONE_WORD = re.compile(
    rf"(?:[.,:]?[\s{_QUOTES}]++|[,:]|(?=[^\W\d_]))({_WORD}){_QUOTED_GAP}[.!。।]?{_QUOTED_GAP}"
)
_LONGEST = 1600
MAX_VALUE = 100
# A second line is most often a signature, so a value ends the first and only line.
_WORD_THEN_VALUE = re.compile(rf"#?\s*\d{{1,18}}[.,:]? +({_WORD})[,:]? +(\S.{{0,{MAX_VALUE - 1}}})")

_OPT_OUT = frozenset({"stop", "stopall", "unsubscribe", "cancel", "end", "quit", "revoke", "optout"})
_OPT_IN = frozenset({"start", "unstop"})


class Keyword(Enum):
    STOP = "STOP"
    START = "START"


@dataclass(frozen=True)
class Said:
    number: int | None
    word: str | None  # only when it is the one word after the number


def read_reply(body: str) -> Said:
    found = _NUMBER_THEN_REST.fullmatch(_tidied(body))
    if found is None:
        return Said(None, None)
    word = _ONE_WORD.fullmatch(found[2])
    return Said(int(found[1]), word[1] if word else None)


def read_word_and_value(body: str) -> tuple[str, str] | None:
    """For `42 done 482913`. The value is as it was typed, where `read_reply` would tidy it."""
    found = _WORD_THEN_VALUE.fullmatch(without_direction_marks(body[:_LONGEST]).strip())
    return (found[1], found[2]) if found else None


def doubt_about(value: str) -> str:
    """Why it may not be what was meant. A phone adds a full stop unasked, and an id may end in one."""
    if value.upper() == VALUE:
        return f"type the value in place of {VALUE}"
    return "end the value without a stop or a quote" if value[-1] in f".!?。”’{_QUOTES}" else ""


def read_keyword(body: str, *, opt_out_type: str, opted_out: bool) -> Keyword | None:
    """Twilio's own words, which count only as a whole text. `opt_out_type` names an account's added ones."""
    word = _tidied(body).rstrip(".!").casefold()
    if word in _OPT_OUT or opt_out_type == Keyword.STOP.value:
        return Keyword.STOP
    # From someone who has not opted out, YES is an answer that lacks its number.
    if word in _OPT_IN or (opted_out and (word == "yes" or opt_out_type == Keyword.START.value)):
        return Keyword.START
    return None


def what_to_type(
    problem: str, number: int, options: Sequence[Option], *, link: str, inputs: Sequence[InputField] = ()
) -> str:
    """With no options, the person has not seen the whole question."""
    listing = f"{problem} Reply {reply_choices(number, options, inputs=inputs)}"
    listing += f"\n{link}" if inputs and not texted_input(inputs) else ""
    if options and fits(listing):
        return listing
    return f'{problem} Reply "{number} {ACK}", or answer at\n{link}'


def _tidied(body: str) -> str:
    return plain(unicodedata.normalize("NFKC", without_direction_marks(body[:_LONGEST])))
