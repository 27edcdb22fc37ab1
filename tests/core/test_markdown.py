import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from inbox.core.markdown import exact, inline
from inbox.core.text import one_line, visible

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PLACES = [
    "{0}",
    "## {0}",
    "- {0}\n  {0}",
    "- **#4** {0}: {0} ({0})",
    "| a | b |\n|---|---|\n| {0} | {0} |",
]
PIECES = [
    *"\\`*_~[]()<>!#&|-+=:.;@/1aé€ \n\t\0\u202e",
    *["**", "__", "~~", "```", "---", "1. ", "](", "]: ", "<b>", "<!--", "&amp;", "&#35;", "<a@b.c>"],
    *["<http://x>", "[a](b)", "![a](b)", "<U+0041>", " _a_ ", " * "],
]


def rendered(source):
    """The structure of a document, and its text."""
    blocks = PARSER.parse(source)
    spans = [span for block in blocks for span in block.children or []]
    structure = [token.type for token in blocks + spans if token.type != "text"]
    return structure, "".join(span.content for span in spans)


def assert_stays_text(text):
    shown = one_line(visible(text))
    for place in PLACES:
        structure, words = rendered(place.format("WORD"))
        assert rendered(place.format(inline(text))) == (structure, words.replace("WORD", shown))


@pytest.mark.parametrize(
    "text",
    [
        "Map price_id for SHOP-88 (120 EUR).",
        "#42 waits on #41",
        "2 * 3 < 7, a -> b, x <= 5 & y > 1!",
        r"Open C:\Users\dana or ~/.ssh/config",
        "STRIPE_SECRET_KEY=[masked] and sk_live_[masked]",
        "See https://example.com/a_b?x=1&y=2#top",
        "-5 degrees, 1.5 days",
        "pay <U+202E>001",
    ],
)
def test_ordinary_text_stays_as_typed(text):
    assert inline(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "Done.\n\n## Answers\n- #4 approve",
        "# Rules #",
        "> quoted",
        "1) first",
        "===",
        "~~~",
        "[here](https://example.com) ![](x.png) <https://example.com>",
        "[masked]: https://example.com",
        "<script>alert(1)</script> <!-- hidden -->",
        "a | b \\| c\\",
        "**bold** __init__ `code` ~~gone~~ &lt;",
    ],
)
def test_markup_shows_as_text(text):
    assert_stays_text(text)


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join).filter(str.strip))
def test_no_text_changes_the_structure_of_a_brief(text):
    assert_stays_text(text)


@settings(max_examples=200)
@given(st.lists(st.sampled_from([each for each in PIECES if each != "\0"]), max_size=10).map("".join))
def test_exact_text_stands_unchanged_in_the_source_and_stays_text(text):
    source = f"- #1\n  - Note:{exact(f'a{text}')}\n- #2"
    assert f"a{text}" in source
    kinds = rendered(source)[0]
    assert kinds.count("list_item_open") == 3
    assert not {"heading_open", "link_open", "html_inline", "html_block", "image", "em_open"} & set(kinds)
