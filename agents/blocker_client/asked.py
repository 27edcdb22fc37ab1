"""What this machine asked under each row's number, and which answers it has taken.

A number cannot say what was asked: a row can be revised, and a restored inbox counts again.
"""

from __future__ import annotations

import logging
import os
from collections.abc import Mapping
from typing import Any

from blocker_client import state
from blocker_client.row import Row
from blocker_client.settings import Settings

log = logging.getLogger("blocker_client")
DAYS_KEPT = 180
_NO_SUCH_QUESTION = "none"
_TIDY_EVERY = 50  # rows, since tidying looks at every record


class AskedStore:
    def __init__(self, settings: Settings) -> None:
        self._folder = settings.agent_path("asked")

    def digest_for(self, blocker_id: int) -> str:
        """Of the latest filing or edit from this state folder. Empty if there was none."""
        return str(self._read(f"{blocker_id:d}").get("digest", ""))

    def remember_filing(self, row: Row, sent: Mapping[str, Any]) -> Row:
        """Takes the reply to a filing, and returns it held to the question that was sent."""
        match, known = row.raw.get("match"), self.digest_for(row.id)
        # A shorter repeat of what this folder has already asked in full changes nothing.
        answers_it = match in ("same", "loose") or (match == "partial" and known == row.digest)
        expected = row.asked_digest if row.asked_digest and not answers_it else row.identity
        if not row.digest and sent.get("exact"):
            expected = row.text_digest(with_missing=True) if _reads_as(row, sent) else _NO_SUCH_QUESTION
        if expected != known:
            self.remember(row.id, expected)
        return row.held_to(expected)

    def remember(self, blocker_id: int, digest: str) -> None:
        self._write(f"{blocker_id:d}", {"digest": digest})
        if blocker_id % _TIDY_EVERY == 0:
            state.forget_old(self._folder, days=DAYS_KEPT)

    def is_first_to_take(self, row: Row, claim: str) -> bool:
        """A restored inbox has forgotten the claims since its backup, and grants them again."""
        if taker := self.taker_of(row):
            return taker == state.digest(claim)
        self._write(f"{row.id:d}-taken", {"answer": _stamp(row), "claim": state.digest(claim)})
        return True

    def taker_of(self, row: Row) -> str:
        """The hash of the claim under which this state folder took the row's answer. Empty if it has not."""
        taken = self._read(f"{row.id:d}-taken")
        return str(taken.get("claim")) if taken.get("answer") == _stamp(row) else ""

    def _read(self, name: str) -> dict[str, Any]:
        try:
            return state.read_json(os.path.join(self._folder, f"{name}.json")) or {}
        except state.UnreadableState as error:
            log.warning("%s", error)
            return {}

    def _write(self, name: str, record: dict[str, str]) -> None:
        try:
            state.write_json(os.path.join(self._folder, f"{name}.json"), record)
        except OSError as error:
            log.warning(
                "A later `blocker wait` cannot check what was asked, since it was not kept: %s", error
            )


def _stamp(row: Row) -> str:
    return f"{row.created_at} {row.answered_at}"


def _reads_as(row: Row, sent: Mapping[str, Any]) -> bool:
    """For an inbox from before digests, which folds loosely. What it masked or cut cannot be compared."""
    for part in ("action", "item", "missing"):
        shown, ours = getattr(row, part) or "", sent.get(part) or ""
        if shown.split() != ours.split() and not any(
            mark in shown for mark in ("[masked]", " cut ...]", "<U+")
        ):
            return False
    return True
