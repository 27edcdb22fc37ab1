"""The words of a page. They come from the question alone: evidence never goes into a text."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from inbox.blockers.rules.inputs import InputField, InputType
from inbox.blockers.rules.options import ACK, Option
from inbox.core.text import visible
from inbox.oncall.sms.rules.segments import fits, most_that_fits, plain, start_of

_LONGEST_NAME = 40
_SHORTEST_USEFUL_START = 24
_MOST_LISTED = 150
VALUE = "VALUE"
# Carriers require the sender's name in every text, and the way to opt out in the first.
SENDER = "Blocker Inbox"
_OPT_OUT = "Text STOP to opt out."

# Text from an agent that imitates the inbox's own heading or reply instructions.
_FORGED_LINE = re.compile(r"reply\W*(?:with\W+)?\d+\W+\w[\w-]*|urgent\W*#\s*\d+(?:\W+\w+)?", re.IGNORECASE)
_OMITTED = "(omitted)"  # letters, so that what stood on either side cannot join into another
_QUOTED_REPLY = re.compile(r'"(#?\d+ [\w-]+)"')


@dataclass(frozen=True)
class Question:
    number: int
    agent: str
    action: str
    options: Sequence[Option]
    pick: str
    link: str
    needs_evidence: bool = False  # it has a long body or a picture, or would pass for another question
    short_body: str = ""
    inputs: Sequence[InputField] = ()


@dataclass(frozen=True)
class Wording:
    body: str
    whole: bool  # it shows the action, any body and every option whole, so it can take a verdict


def page(questions: Sequence[Question], *, table_link: str, is_first: bool = False) -> Wording:
    last_line = f"\n{_OPT_OUT}" if is_first else ""

    def signed(text: str) -> str:
        return f"{SENDER}: {text}{last_line}"

    if len(questions) > 1:
        return Wording(_folded(questions, table_link, signed), whole=False)
    [question] = questions
    shown, asked = question.short_body.strip(), texted_input(question.inputs)
    lines = [_heading(question), *([f"> {shown}"] if shown else [])]
    lines += [plain(f"{one['word']} = {one['meaning']}") for one in question.options if one["meaning"]]
    lines += [plain(f"{VALUE} = {asked['label']}")] if asked else []
    # A body is approved to the letter, so one that a text would alter is left to the browser.
    if not question.needs_evidence and plain(visible(shown)) == shown and not any(map(_forgeries, lines)):
        choices = reply_choices(question.number, question.options, pick=question.pick, inputs=question.inputs)
        told = "\n".join([f"URGENT #{question.number} {lines[0]}", *lines[1:]])
        body = signed("\n".join([_unquoted(told), f"Reply {choices}", question.link]))
        if fits(body) and shown in body:
            return Wording(body, whole=True)
    return Wording(_cut_short(question, signed), whole=False)


def texted_input(inputs: Sequence[InputField]) -> InputField | None:
    """The input that a reply can fill in: the only one, unless it is a secret."""
    return inputs[0] if len(inputs) == 1 and inputs[0]["type"] != InputType.SECRET else None


def reply_choices(
    number: int, options: Sequence[Option], *, pick: str = "", inputs: Sequence[InputField] = ()
) -> str:
    """Each reply starts with the row's number, since Twilio intercepts a bare STOP, CANCEL or YES."""
    needing = {word for each in inputs for word in each["for"]}
    words = [option["word"] for option in options]
    at_the_link = [] if texted_input(inputs) else [word for word in words if word in needing]
    replies = [
        f'"{number} {word}{f" {VALUE}" * (word in needing)}"{" (its pick)" * (word == pick)}'
        for word in words
        if word not in at_the_link
    ]
    choices = " or ".join(filter(None, [", ".join(replies), f'"{number} {ACK}"']))
    return f"{choices}. For {' or '.join(at_the_link)}, open" if at_the_link else choices


def code_text(code: str) -> str:
    return f"{code} is your {SENDER} code. Enter it to be paged at this number. {_OPT_OUT}"


def trial_text(link: str) -> str:
    return f"A test from {SENDER}. Urgent blockers will reach you like this.\n{link}\n{_OPT_OUT}"


def _cut_short(question: Question, signed: Callable[[str], str]) -> str:
    heading, ending = (
        _without_forgeries(_heading(question)),
        f'Reply "{question.number} {ACK}", or read it all at\n{question.link}',
    )

    def wording(length: int) -> str:
        return signed(f"{_first_line(question.number, heading, length)}\n{ending}")

    return wording(most_that_fits(len(heading), wording))


def _folded(questions: Sequence[Question], link: str, signed: Callable[[str], str]) -> str:
    ending = f'Reply "{questions[0].number} {ACK}" and so on, or answer at\n{link}'
    if len(questions) * _SHORTEST_USEFUL_START < 500:
        headings = [(question.number, _without_forgeries(_heading(question))) for question in questions]

        def with_starts(length: int) -> str:
            starts = (_first_line(number, heading, length) for number, heading in headings)
            return signed("\n".join([*starts, ending]))

        length = most_that_fits(250, with_starts)
        if length >= _SHORTEST_USEFUL_START:
            return with_starts(length)

    def numbers_only(count: int) -> str:
        numbers = " ".join(f"#{question.number}" for question in questions[:count])
        more = f" and {len(questions) - count} more" if count < len(questions) else ""
        return signed(f"URGENT {numbers}{more}\n{ending}")

    everything = numbers_only(len(questions))
    return everything if fits(everything) else numbers_only(most_that_fits(_MOST_LISTED, numbers_only))


def _heading(question: Question) -> str:
    return f"{start_of(plain(question.agent), _LONGEST_NAME)}: {plain(question.action)}"


def _first_line(number: int, heading: str, length: int) -> str:
    return f"URGENT #{number} {_unquoted(start_of(heading, length))}"


def _without_forgeries(line: str) -> str:
    for start, end in reversed(_forgeries(line)):
        line = f"{line[:start]}{_OMITTED}{line[end:]}"
    return line


def _forgeries(line: str) -> list[tuple[int, int]]:
    # Folded one character at a time, so that a position in the copy is the same in the line.
    folded = "".join(unicodedata.normalize("NFKC", character)[0] for character in line)
    return [found.span() for found in _FORGED_LINE.finditer(folded)]


def _unquoted(text: str) -> str:
    """Only the inbox puts a number and a word in double quotes."""
    return _QUOTED_REPLY.sub(r"'\1'", text)
