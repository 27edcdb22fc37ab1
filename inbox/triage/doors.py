"""What the table's line, its bar and a row's page must have shown before they take a verdict."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from django.utils import timezone

from inbox.blockers.rules.options import find, is_no
from inbox.core.errors import Invalid
from inbox.core.ids import listed
from inbox.models import Blocker
from inbox.triage import actions
from inbox.triage.queries.table_rows import Line, as_lines
from inbox.triage.typed import Typed


@dataclass(frozen=True)
class Target:
    """A row, and the question of it that the person read."""

    blocker_id: int
    revision: int
    digest: str = ""
    typed: Typed = field(default_factory=Typed)

    def is_current(self, row: Blocker) -> bool:
        return row.is_open and self.revision == row.revision and self.digest in ("", row.digest)


def require_verdict_fits(
    targets: Sequence[Target], word: str, *, shown: Collection[str], is_bulk: bool
) -> None:
    """`shown` holds the tokens that the markup carries beside what it shows, so an older page has none."""
    ids = [target.blocker_id for target in targets]
    if len(ids) > 1:
        actions.require_same_options(ids)
    lines = as_lines(ids, now=timezone.now())
    # `give_verdict` refuses the others, and says what became of each.
    approved = [
        line
        for target in targets
        if (line := lines.get(target.blocker_id)) and target.is_current(line.row) and _approves(line, word)
    ]
    if approved and len(ids) > 1:
        actions.require_no_siblings(ids)
    if is_bulk and (asking := [line.row.pk for line in approved if line.row.inputs_for(word)]):
        raise Invalid(
            f"Nothing was sent: that word needs a value on {listed(asking)}. Answer each in its own panel."
        )
    if unseen := [line for line in approved if not line.was_shown(shown)]:
        raise Invalid(
            f"Nothing was sent: {_what_is_unseen(unseen)}. Read it in the open row, and answer there.",
            code="not_shown",
        )


def _approves(line: Line, word: str) -> bool:
    option = find(line.row.options, word)
    return option is not None and not is_no(option)


def _what_is_unseen(lines: Sequence[Line]) -> str:
    rows = listed([line.row.pk for line in lines])
    if any(line.row.body or line.row.attachments for line in lines):
        return f"a line does not show all that comes with {rows}"
    return f"what sets {rows} apart is too long for its line"
