"""Only what is surely a request is filed, and the rest is skipped aloud."""

import io
import sys

import pytest

from blocker_client.statefile.model import StateFileError
from tests.client.statefile.reading import HEADING, queue_of

KINDS = {
    "handbook": (
        "### Open\n- The van's key is lost\n\n### Urgency scale\n#### High\n- A round is missed\n\n"
        "### Escalation procedure\n1. Call the depot\n2. Email the owner\n\n"
        "### Colours\n| Level | Description |\n|---|---|\n| HIGH | Today |\n",
        ["The van's key is lost"],
    ),
    "numbered groups": (
        "### 1) Blockers\n- [ ] A new tyre\n\n### 2) Insurance\nBefore May.\n\n* [ ] Fleet policy\n\n"
        "### 3) Depot\n- Order shelves\n- Sign the lease\n",
        ["A new tyre", "Fleet policy", "Order shelves", "Sign the lease"],
    ),
    "plain group": (
        "### What the treasurer has to see to this month\n- Pay the printer\n- Chase the grant\n",
        ["Pay the printer", "Chase the grant"],
    ),
    "records": (
        "- **Date/time:** 2026-01-05\n- **Task:** Payroll\n- **Blocker:** The bank wants a code\n"
        "- **Action needed:** Approve the device\n\n"
        "- **Date/time:** 2026-01-06\n- **Task:** Rent\n- **Blocker:** The card has expired\n"
        "- Sign the lease\n",
        ["Approve the device", "The card has expired", "Sign the lease"],
    ),
    "resolved label": (
        "**Week 1 (resolved):**\n- The oven was cold\n\n**Week 2 ✅ DONE**\n- No flour\n\n"
        "**Week 3, not done:**\n- The mixer is broken\n",
        ["The mixer is broken"],
    ),
    "all-clear heading": ("### ✅ Nothing is blocked right now\n- Backups run nightly\n", []),
    "time in front": (
        "- [2026-04-01T09:15Z] Feed the fish\n- **2026-04-02 17:00 UTC** — Clean the tank\n"
        "- 2026-04-03 8:05: Buy gravel\n",
        ["Feed the fish", "Clean the tank", "Buy gravel"],
    ),
    "all-clear prose": ("Nothing is required from you this week.\n\n- The feed works\n", []),
    "waiting column": ("| Feature | Waiting for |\n|---|---|\n| Maps | An API key |\n", ["An API key"]),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_file_reads_whole_and_syncs_to_just_its_rows(kind, file, blockers):
    text, wanted = KINDS[kind]
    file.write(HEADING + text).sync_twice()
    assert [row.action for row in blockers()] == wanted


@pytest.mark.parametrize("heading", ["What's blocked", "Currently blocked", "What are we waiting for?"])
def test_a_heading_that_asks_what_is_blocked_is_a_queue_beside_a_labelled_one(heading):
    queue = queue_of(f"**Needs human:**\n- Sign\n\n## {heading}\n- The key\n")
    assert {entry.action for entry in queue.entries} == {"Sign", "The key"}


def test_the_sections_beside_current_blockers_are_a_handbook():
    queue = queue_of("# Team\n## Current blockers\nNone.\n## Good habits\n- [ ] Ask early\n", "BLOCKERS.md")
    assert (queue.entries, len(queue.warnings)) == ([], 1)


def test_a_skip_gives_its_lines_and_advice_that_works(file, blockers):
    file.write(f"{HEADING}- Sign\n\n### Hosting\n- The disk is full\n- DNS is slow\n")
    (warning,) = file.sync().warnings
    assert warning.startswith("lines 5-7: skipped")
    assert '"- [ ] ACTION" straight under "Pending Human Actions"' in warning
    assert file.sync().warnings == []
    file.insert("- [ ] The disk is full", after="Sign")
    file.sync_twice()
    assert [row.action for row in blockers()] == ["Sign", "The disk is full"]


@pytest.mark.parametrize("text", ["### Hosting\n- The disk is full", "No action is needed but the lease."])
def test_a_queue_with_nothing_sure_is_not_an_empty_one(text):
    with pytest.raises(StateFileError, match="not surely a request"):
        queue_of(HEADING + text)


@pytest.mark.parametrize("moved", ["The disk is full", "Disk at 100%"])
def test_a_row_retyped_in_a_skipped_section_is_not_withdrawn(file, blockers, moved):
    file.write(f"{HEADING}- Sign\n- The disk is full\n").sync()
    file.replace(file.line("disk"), f"\n### Hosting\n- {moved}")
    file.sync()
    file.sync_twice()
    assert [row.status for row in blockers()] == ["open", "open"]


def test_a_record_keeps_its_answer_and_its_leftovers_are_not_filed(file, blockers, responder):
    file.write(f"{HEADING}- Task: Rent\n- Blocker: No card\n- Needed: Order a card\n- Status: open\n").sync()
    responder.answers(blockers()[0], "done")
    file.sync_twice()
    assert "answered: done" in file.line("Order a card")
    file.delete("Order a card")
    file.sync_twice()
    assert [(row.action, row.status) for row in blockers()] == [("Order a card", "closed")]


def test_an_emptied_queue_file_gives_a_warning(file):
    assert "the file is empty" in file.sibling("HUMAN_ACTIONS.md").write("\n").sync().stderr


@pytest.mark.parametrize(
    ("count", "typed", "flags", "filed"),
    [(11, "y\n", [], 11), (11, "\n", [], 0), (11, "", ["--yes"], 11), (10, "", [], 10), (11, None, [], 11)],
)
def test_a_first_sync_of_many_rows_asks_at_a_terminal(
    file, blockers, monkeypatch, count, typed, flags, filed
):
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    for stream in (sys.stdin, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: typed is not None)
    file.write(HEADING + "".join(f"- Sign form {letter}\n" for letter in "ABCDEFGHIJK"[:count]))
    said = file.sync(*flags, status=int(not filed)).stderr
    assert ("Sign form K" in said, len(blockers())) == (bool(typed), filed)
    if filed:
        assert "[y/N]" not in file.sync().stderr
