"""Place untrusted text in Markdown. Agents read the source, so only what could become markup is escaped."""

import re

from inbox.core.text import one_line, visible

# The leading look-ahead lets the scan pass quickly over ordinary characters.
_MARKUP = re.compile(
    r"""(?=[`|\\*_~\]<&\#])(?:
        [`|]
      | \\ (?= [!-/:-@\[-`{-~] | $)                 # would escape what follows it
      | (?<![ ])\* | \*(?![ ])                      # all but the one in "2 * 3"
      | (?<!\w) _+                                  # after a letter or digit it cannot open emphasis
      | (?<=[^ ])~ | ~(?=~|$)                       # could close a strike-through
      | \] (?=[(:])                                 # a link, an image or a link's definition
      | < (?!U\+[0-9A-F]{4,6}>) (?= [A-Za-z/!?] | [^ <>@]*+@ | $)     # HTML or an autolink
      | & (?= \#?[A-Za-z0-9]++; )                   # an entity
      | (?<=[ ]) \# (?=\#*+$)                       # the closing marks of a heading
    )""",
    re.VERBOSE,
)

# Ends just before the character that would start a block, should the text come first on its line.
_BLOCK_START = re.compile(
    r"""\d{1,9} (?= [.)] (?:[ ]|$) )
      | (?= > | (?:\#{1,6}|[-+]) (?:[ ]|$) | [-=:][-=: ]*+$ | \[[ xX]\] )""",
    re.VERBOSE,
)


def inline(text: str) -> str:
    """The text as one line that renders as itself in a paragraph, heading, list item or table cell.

    Put a space or punctuation of your own on either side, and never a code span, where escapes show.
    """
    line = _MARKUP.sub(lambda found: "\\" + "\\".join(found[0]), one_line(visible(text)))
    if start := _BLOCK_START.match(line):
        return f"{start[0]}\\{line[start.end() :]}"
    return line


def exact_line(text: str) -> str:
    """As `inline`, for a reader of the source who may copy it: a code span takes the place of escapes."""
    line = one_line(visible(text))
    if inline(line) == line:
        return line
    ticks, gap = _backticks_around(line, at_least=1), " " * ("`" in line)
    return f"{ticks}{gap}{line}{gap}{ticks}"


def exact(text: str) -> str:
    """The text unchanged, to follow a label's colon: on the same line if it can, else in a fenced block."""
    if text == one_line(visible(text)):
        return f" {exact_line(text)}"
    fence = _backticks_around(text, at_least=3)
    return f"\n{fence}\n{text}\n{fence}"


def _backticks_around(text: str, *, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])
