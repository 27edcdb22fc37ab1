"""One question of `AskUserQuestion` as a row, and the row's answer as Claude Code takes it."""

from __future__ import annotations

import re
from typing import Any

from blocker_client.filing import Fields
from blocker_client.row import Option, Row

_OTHER, _ANSWER = "other", "answer"
_LONGEST_WORD = 24
_LONGEST_QUESTION = 600
_PICK = "(Recommended)"


def shown(question: dict[str, Any]) -> tuple[str, Fields]:
    """The question's text for the action, and the rest."""
    text, choices, several = question["question"], question["options"], question.get("multiSelect")
    words = _words(choices)
    options = [
        # A "no" here is an answer like any other, not a refusal.
        Option(word, ": ".join(filter(None, (each["label"], each.get("description")))), declines=False)
        for word, each in zip(words, choices, strict=True)
    ]
    other = "Several of these, or something else" if several else "Something else"
    picks = (word for word, each in zip(words, choices, strict=True) if _PICK in each["label"])
    is_long = len(text) > _LONGEST_QUESTION
    previews = [f"{each['label']}:\n{each['preview']}" for each in choices if each.get("preview")]
    fields: Fields = {
        "kind": "ambiguity",
        "options": [*options, Option(_OTHER, other)],
        "recommended": next(picks, None),
        "inputs": [{"name": _ANSWER, "label": "Your answer", "type": "text", "for": [_OTHER]}],
    }
    if body := "\n\n".join([text] * is_long + previews):
        fields |= {"body": body, "body_format": "text"}
    return (f"{text[:_LONGEST_QUESTION].rpartition(' ')[0]} …" if is_long else text), fields


def answered(arguments: dict[str, Any], rows: list[Row]) -> dict[str, Any]:
    """The call's input with the answers. Any that the model put there itself are dropped."""
    answers, notes = {}, {}
    for question, row in zip(arguments["questions"], rows, strict=True):
        labels = dict(zip(_words(question["options"]), question["options"], strict=True))
        is_typed = row.verdict == _OTHER
        answers[question["question"]] = (
            row.values[_ANSWER] if is_typed else labels[row.verdict or ""]["label"]
        )
        if row.note:
            notes[question["question"]] = {"notes": row.note}
    return arguments | {"answers": answers, "annotations": notes}


def _words(choices: list[dict[str, Any]]) -> list[str]:
    """A word for each label, or numbered words if the labels do not give distinct ones."""
    words = [_word(each["label"]) for each in choices]
    if len({"", "ack", _OTHER, *(word.casefold() for word in words)}) == len(words) + 3:
        return words
    return [f"choice-{number}" for number in range(1, len(words) + 1)]


def _word(label: str) -> str:
    word = "-".join(re.findall(r"\w+", label.replace(_PICK, "").lower()))
    return word if len(word) <= _LONGEST_WORD else word[: _LONGEST_WORD + 1].rpartition("-")[0]


def told(row: Row) -> str:
    """A row's answer in words."""
    meanings = {option.word: option.meaning for option in row.options}
    return str(row.values.get(_ANSWER) or meanings[row.verdict or ""])
