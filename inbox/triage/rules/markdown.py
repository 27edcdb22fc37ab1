"""A body's Markdown as HTML that shows all of its source: targets, titles, list numbers and all."""

import re
from collections.abc import Iterator, Sequence

from markdown_it.token import Token

from inbox.triage.rules.hidden import revealed
from inbox.triage.rules.links import linked, whole_link
from inbox.triage.rules.markdown_parser import parse

_BULLETS = {"-": "dashes", "+": "pluses", "*": "dots"}
_STYLES = ("em", "strong", "s")
_WORTH_ESCAPING = "*_`[]#|~<>"
_JOINED_BEFORE = re.compile(r"[A-Za-z0-9/]|\w\.")
_JOINED_AFTER = re.compile(r"[A-Za-z0-9/]|\.\w")


def markdown_html(source: str) -> str:
    """Raises Unrenderable."""
    return "".join(map(_block, parse(source)))


def _block(token: Token) -> str:
    match token.type:
        case "inline":
            return "".join(_inline(token.children or []))
        case "fence" | "code_block":
            info = f'<p class="info-string">{linked(token.info)}</p>' if token.info.strip() else ""
            code = linked(token.content.removesuffix("\n"))
            return f'<div class="code">{info}<pre data-copy dir="ltr"><code>{code}</code></pre></div>'
        # Not <h1> to <h6>: a body's headings are no part of the page's outline.
        case "heading_open":
            return f'<p class="heading {token.tag}" dir="auto"><strong>'
        case "heading_close":
            return "</strong></p>"
        case "paragraph_open":
            return '<p dir="auto">'
        case "bullet_list_open":
            return f'<ul class="{_BULLETS[token.markup]}" dir="auto">'
        case "list_item_open" if token.info:
            return f'<li><span class="ordinal">{token.info}{token.markup}</span><div>'
        case "list_item_open":
            return "<li><div>"
        case "list_item_close":
            return "</div></li>"
        case "table_open":
            return '<div class="wide-table" tabindex="0"><table>'
        case "table_close":
            return "</table></div>"
        case "th_open" | "td_open" if token.attrs:
            # The pages' policy allows no style attribute.
            return f'<{token.tag} class="{str(token.attrs["style"]).removeprefix("text-align:")}">'
    return _tag(token)


def _tag(token: Token) -> str:
    return f"</{token.tag}>" if token.nesting < 0 else f"<{token.tag}>"


def _inline(tokens: list[Token]) -> Iterator[str]:
    tokens = [token for token in tokens if token.type != "text" or token.content]
    literal = _marks_inside_words(tokens)
    link_at: int | None = None
    for at, token in enumerate(tokens):
        # An address in a label is no link, or it could pass for the target.
        text = linked if link_at is None else revealed
        match token.type:
            case "text":
                yield text(token.content)
            case "text_special":
                # The backslashes of C:\.config and \\server are no escapes to their writer.
                after_number = at > 0 and tokens[at - 1].content[-1:].isdigit() and token.content == "."
                yield revealed(
                    token.content if token.content in _WORTH_ESCAPING or after_number else token.markup
                )
            case "softbreak" | "hardbreak":
                yield "<br>"
            case "code_inline":
                yield f'<code data-copy dir="ltr">{text(token.content)}</code>'
            case "link_open":
                link_at = at
                yield '<span class="link-label">'
            case "link_close" if link_at is not None:
                yield f"</span> ({_target(tokens[link_at], 'href')})"
                link_at = None
            case "image":
                remark = '<span class="badge added">picture, not loaded</span>'
                yield f"{remark} {revealed(token.content)} ({_target(token, 'src')})"
            case _:
                yield token.markup if at in literal else _tag(token)


def _target(token: Token, attribute: str) -> str:
    title = f" “{revealed(str(token.attrs['title']))}”" if "title" in token.attrs else ""
    return whole_link(str(token.attrs[attribute])) + title


def _marks_inside_words(tokens: Sequence[Token]) -> set[int]:
    """Where emphasis would turn 2*3*4 into 234, or src/__init__.py into src/init.py."""
    literal, opened = set(), []
    for at, token in enumerate(tokens):
        if token.tag in _STYLES and token.nesting > 0:
            opened.append(at)
        elif token.tag in _STYLES:
            start = opened.pop()
            before = tokens[start - 1].content[-2:] if start else ""
            after = tokens[at + 1].content if at + 1 < len(tokens) else ""
            if (
                _JOINED_BEFORE.fullmatch(before[-1:])
                or _JOINED_BEFORE.fullmatch(before)
                or _JOINED_AFTER.match(after)
            ):
                literal |= {start, at}
    return literal
