"""Cards and forms as Slack's blocks. Others' words go only where Slack parses no markup and no mention."""

from collections.abc import Sequence
from html import escape
from typing import Any

from inbox.chat.rules.cards import NO_SECRETS, NOTE_FIELD, Card, Form, Key, Part
from inbox.core.text import shorten

Block = dict[str, Any]
WORD_FIELD, VALUE = ":word", "value"


def fields_of(card: Card) -> dict[str, Any]:
    blocks: list[Block] = [{"type": "section", "text": _plain(card.heading)}]
    for part in card.parts:
        blocks += _part(part)
    blocks += [_actions(keys) for keys in (card.words, card.others) if keys]
    if card.link:
        link = {
            "type": "mrkdwn",
            "text": f"<{escape(card.link, quote=False)}|Open in the inbox>",
            "verbatim": True,
        }
        blocks.append({"type": "context", "elements": [link]})
    preview = " ".join([card.heading, *[part.text for part in card.parts if part.text][:1]])
    return {
        "blocks": blocks,
        "text": escape(shorten(preview, 300), quote=False),
        "parse": "none",
        "link_names": False,
    }


def view_of(form: Form) -> Block:
    blocks = _part(Part(f"#{form.button.row}", form.about))
    if form.words:
        options = [{"text": _plain(key.label), "value": key.button.data} for key in form.words]
        blocks.append(_input(WORD_FIELD, "Your word", {"type": "radio_buttons", "options": options}))
    for field in form.fields:
        box = {"type": "plain_text_input", "multiline": field.name == NOTE_FIELD}
        blocks.append(_input(field.name, field.label, box) | {"optional": field.is_optional})
    return {
        "type": "modal",
        "callback_id": "answer",
        "private_metadata": form.button.data,
        "title": _plain(shorten(form.title, 24)),
        "submit": _plain("Send"),
        "close": _plain("Cancel"),
        "blocks": [*blocks, *_part(Part(f"{form.advice} {NO_SECRETS}"))],
    }


def _part(part: Part) -> list[Block]:
    label = {"type": "context", "elements": [_plain(part.label)]}
    if not part.text:
        return [label]
    if not part.is_exact:
        # Unless expanded, a long text may be folded away above buttons that decide on it.
        return [label, {"type": "section", "text": _plain(part.text), "expand": True}]
    code = {"type": "rich_text_preformatted", "elements": [{"type": "text", "text": part.text}]}
    return [label, {"type": "rich_text", "elements": [code]}]


def _actions(keys: Sequence[Key]) -> Block:
    buttons = [
        {"type": "button", "text": _plain(key.label), "action_id": key.button.data, "value": key.button.data}
        | ({"style": "primary"} if key.is_pick else {})
        for key in keys
    ]
    return {"type": "actions", "elements": buttons}


def _input(name: str, label: str, element: Block) -> Block:
    return {
        "type": "input",
        "block_id": name,
        "label": _plain(label),
        "element": element | {"action_id": VALUE},
    }


def _plain(text: str) -> Block:
    return {"type": "plain_text", "text": text, "emoji": False}
