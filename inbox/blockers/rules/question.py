"""The question: all that a person decides on, and the digest that an answer is bound to."""

import hmac
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from inbox.blockers.rules.drafts import BodySummary, summary_of
from inbox.blockers.rules.fingerprint import essence, fingerprint
from inbox.blockers.rules.inputs import InputField
from inbox.blockers.rules.links import Link
from inbox.blockers.rules.options import DEFAULT_OPTIONS, Option
from inbox.core.inputs import evidence, label
from inbox.core.masking import mask_credentials
from inbox.core.text import one_line, visible
from inbox.core.tokens import sha256_hex
from inbox.core.vocabulary import DECISION_KINDS, Kind

SUBJECT = ("kind", "item", "action", "options")
BODY = ("body", "body_format", "editable")
CARRIED = (*BODY, "links", "attachments", "inputs", "approvers")
PARTS = (*SUBJECT, "missing", "recommended", *CARRIED)
LOG_OF_A_TASK = ("missing", "links")
# In `hidden`, beside a masked action: the hash of its essence, which its loose repeats share.
_ESSENCE = "essence"


def is_task(*, kind: str, options: Sequence[Option], exact: bool, has_body_or_inputs: bool) -> bool:
    """A task says "please do this". Every other row asks for approval."""
    return not (exact or has_body_or_inputs) and kind not in DECISION_KINDS and options == DEFAULT_OPTIONS


@dataclass(frozen=True)
class Question:
    """The parts are as they are stored and shown. Set them with `with_parts`, which masks them."""

    digest_key: bytes = field(repr=False)
    kind: str = Kind.OTHER
    item: str | None = None
    action: str = ""
    options: list[Option] = field(default_factory=lambda: DEFAULT_OPTIONS)
    missing: str = ""
    recommended: str = ""
    body: BodySummary | None = None
    body_format: str = ""
    editable: bool = False
    links: list[Link] = field(default_factory=list)
    attachments: list[int] = field(default_factory=list)
    inputs: list[InputField] = field(default_factory=list)
    approvers: list[str] = field(default_factory=list)
    exact: bool = False
    # For each part that is not stored as it was sent, the hash of what was sent. So the digest can be taken
    # again after an edit, though the secret was never stored.
    hidden: Mapping[str, str] = field(default_factory=dict)
    body_to_store: str = field(default="", compare=False, repr=False)  # the text of a body that was just sent

    @classmethod
    def from_history(cls, digest_key: bytes, stored: Mapping[str, Any]) -> "Question":
        """An earlier revision. One that an older release recorded lacks the carried parts."""
        return cls(
            digest_key, **{name: stored[name] for name in (*PARTS, "exact", "hidden") if name in stored}
        )

    @cached_property
    def is_task(self) -> bool:
        carries = bool(self.body or self.inputs)
        return is_task(kind=self.kind, options=self.options, exact=self.exact, has_body_or_inputs=carries)

    @property
    def restricted(self) -> bool:
        return bool(self.approvers) or any("approvals" in option for option in self.options)

    @property
    def parts(self) -> dict[str, Any]:
        return {part: getattr(self, part) for part in PARTS}

    @cached_property
    def digest(self) -> str:
        """Rows and clients store it, so its recipe never changes. An empty part is left out of it."""
        log = LOG_OF_A_TASK if self.is_task else ()
        counted = (part for part in PARTS if getattr(self, part) and part not in log)
        return self._hash("question", {part: self.hash_of(part) for part in counted})

    @cached_property
    def fingerprint(self) -> str:
        action = self.hidden.get(_ESSENCE, self.action)
        return fingerprint(kind=self.kind, item=self.item or "", action=action, options=self.options)

    @property
    def wording_hash(self) -> str:
        """Equal for rows that read the same on the table's line."""
        return sha256_hex(json.dumps([plain(self.action), plain(self.options)]))[:32]

    def hash_of(self, part: str) -> str:
        return self.hidden.get(part) or self._hash(part, plain(getattr(self, part)))

    def differences(self, other: "Question", parts: Iterable[str] = PARTS) -> list[str]:
        stated = (part for part in parts if getattr(self, part) or getattr(other, part))
        return [part for part in stated if self.hash_of(part) != other.hash_of(part)]

    def with_body(self, text: str) -> "Question":
        """White space counts in a body. As with other parts, the stored text keeps its hidden hash."""
        hidden = self._hidden_without(["body"])
        if not text.strip():
            return replace(self, body=None, hidden=hidden)
        if self.body and self.body["key"] == sha256_hex(text):
            return self
        shown = mask_credentials(text)
        hidden["body"] = self._hash("body", text)
        return replace(self, body=summary_of(shown, masked=shown != text), body_to_store=shown, hidden=hidden)

    def with_attachments(self, hash_by_id: Mapping[int, str]) -> "Question":
        """Pictures count by their content."""
        hidden = self._hidden_without(["attachments"])
        if hash_by_id:
            hidden["attachments"] = self._hash("attachments", list(hash_by_id.values()))
        return replace(self, attachments=list(hash_by_id), hidden=hidden)

    def with_parts(self, **sent: Any) -> "Question":
        """A copy with these parts, masked. A part that equals the stored text keeps its hidden hash."""
        sent = {part: value for part, value in sent.items() if value != getattr(self, part)}
        asked, hidden = replace(self, **sent), self._hidden_without(sent)
        shown = {part: asked._as_shown(part) for part in sent}
        for part, value in sent.items():
            if shown[part] != value and (whole := plain(value)) != plain(shown[part]):
                hidden[part] = self._hash(part, whole)
        if "action" in sent and "action" in hidden:
            hidden[_ESSENCE] = self._hash(_ESSENCE, essence(asked.action))
        return replace(asked, **shown, hidden=hidden)

    def copying(self, parts: Sequence[str], *, of: "Question") -> "Question":
        """A copy with these parts taken from another question."""
        names = _with_essence(parts)
        hidden = self._hidden_without(parts) | {n: value for n, value in of.hidden.items() if n in names}
        return replace(self, **{part: getattr(of, part) for part in parts}, hidden=hidden)

    def _as_shown(self, part: str) -> Any:
        if part == "item":
            return label(self.item or "", masking=mask_credentials) or None
        if part == "action":
            return mask_credentials(self.action)
        if part == "options":
            return [{**option, "meaning": mask_credentials(option["meaning"])} for option in self.options]
        if part in ("links", "inputs"):
            return [{**each, "label": mask_credentials(each["label"])} for each in getattr(self, part)]
        if part == "missing":
            text = (
                evidence(self.missing) if self.is_task else evidence(self.missing, masking=mask_credentials)
            )
            return text.strip()
        return getattr(self, part)

    def _hidden_without(self, parts: Iterable[str]) -> dict[str, str]:
        names = _with_essence(parts)
        return {name: value for name, value in self.hidden.items() if name not in names}

    def _hash(self, name: str, value: object) -> str:
        """Keyed, so that whoever reads a digest cannot guess a masked secret from it."""
        return hmac.digest(self.digest_key, json.dumps([name, value]).encode(), "sha256").hex()


def plain(value: Any) -> Any:
    """A part without what the digest ignores: runs of white space, and an option's unset fields."""
    if isinstance(value, list):
        return [plain(entry) for entry in value]
    if isinstance(value, dict):
        return {name: plain(value[name]) for name in sorted(value) if value[name] or name == "declines"}
    return one_line(visible(value)) if isinstance(value, str) else value or ""


def _with_essence(parts: Iterable[str]) -> set[str]:
    names = set(parts)
    return names | {_ESSENCE} if "action" in names else names
