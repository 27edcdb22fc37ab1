"""A card as a Telegram message. Entities mark the text, so no markup is parsed and nothing needs escaping."""

from collections.abc import Sequence
from typing import Any

from inbox.chat.rules.cards import Card, Key, length

_KEYS_IN_A_ROW = 3


def fields_of(card: Card) -> dict[str, Any]:
    pieces = [(card.heading, "bold" if card.parts else "")]
    for part in card.parts:
        pieces.append((part.label + ":" * bool(part.text), ""))
        pieces.append((part.text, "pre" if part.is_exact else "blockquote"))
    lines, entities, offset = [], [], 0
    for text, style in [*pieces, (card.link, "")]:
        if text:
            entities += [{"type": style, "offset": offset, "length": length(text)}] if style else []
            lines.append(text)
            offset += length(text) + 1
    markup = (
        {"force_reply": True}
        if card.wants_reply
        else {"inline_keyboard": _rows(card.words) + _rows(card.others)}
    )
    return {
        "text": "\n".join(lines),
        "entities": entities,
        "link_preview_options": {"is_disabled": True},
        "reply_markup": markup,
    }


def _rows(keys: Sequence[Key]) -> list[list[dict[str, str]]]:
    """A phone cuts the labels of a crowded row short, and two words could then look the same."""
    longest = max((len(key.label) for key in keys), default=0)
    width = _KEYS_IN_A_ROW if longest <= 10 else 2 if longest <= 18 else 1
    buttons = [{"text": key.label, "callback_data": key.button.data} for key in keys]
    return [buttons[start : start + width] for start in range(0, len(buttons), width)]
