"""Only what is surely a request is filed, and the rest is skipped aloud."""

import io
import sys

import pytest

from blocker_client.statefile.marker import digest
from blocker_client.statefile.model import Queue, StateFileError
from blocker_client.statefile.reader import read_queue
from blocker_client.statefile.source import Source
from tests.client.statefile.reading import HEADING, actions, queue_of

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
def test_a_loose_heading_is_a_queue_only_if_there_is_no_other(heading):
    loose = f"## {heading}\n- The key\n"
    assert actions(loose) == ["The key"]
    for real in ("**Needs human:**\n- Sign\n\n", f"{HEADING}- Sign\n\n"):
        assert actions(real + loose) == ["Sign"]
        assert sorted(actions(f"{real}{loose}### Needs human\n- Pay\n")) == ["Pay", "Sign"]


def test_a_row_that_was_filed_under_a_loose_heading_stays_one(file, blockers):
    file.write("## What's blocked\n- The key\n").sync()
    file.write(f"{file.text}\n{HEADING}- Sign\n")
    assert len(file.sync_twice().rows) == len(blockers()) == 2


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


TABLE = "| Action | Impact |\n|---|---|\n| Pay | HIGH |\n"
HEDGED = [
    "Nothing ships pending your approval of the release",
    "All clear signal needed from legal",
    "No blockers, but please add the Stripe key",
    "None, except that you must approve the refund",
]


@pytest.mark.parametrize("text", HEDGED)
def test_an_item_with_a_box_is_no_all_clear(text):
    assert actions(f"{HEADING}- [ ] {text}\n") == [text]


@pytest.mark.parametrize("shape", ["- {}", "\n{}", "\n### {}", "\n| Action |\n|---|\n| {} |"])
def test_a_doubtful_all_clear_is_skipped_aloud_and_withdraws_nothing(file, blockers, shape):
    file.write(f"{HEADING}- Sign\n- Refund\n").sync()
    for text in HEDGED:
        file.replace(file.line("Refund"), shape.format(text))
        assert any(text in warning for warning in file.sync().warnings)
        assert [row.status for row in blockers()] == ["open", "open"]


@pytest.mark.parametrize("text", ["- None", "- No blockers (checked 2026-05-01)", "None for this milestone."])
def test_a_sure_all_clear_withdraws_in_silence(file, blockers, text):
    file.write(f"{HEADING}- Sign\n").sync()
    assert file.write(f"{HEADING}{text}\n").sync().warnings == []
    assert blockers()[0].status == "closed"


def test_each_asking_label_is_a_request_of_its_own(file, blockers):
    asks = ["Need: a Stripe key", "Approval required: delete the bucket", "Question: which region?"]
    assert actions(HEADING + "".join(f"- {ask}\n" for ask in asks)) == asks
    file.write(f"{HEADING}- Action: Renew the cert\n- Status: open\n- Needed by: Friday\n").sync()
    file.insert("- Request: refund order 12", after="Friday")
    file.sync_twice()
    assert [row.action for row in blockers()] == ["Renew the cert", "Request: refund order 12"]


def test_what_an_earlier_release_skipped_stays_skipped():
    notes = ["Notes are kept by Ana", "Notes go\n  in the wiki"]
    text = f"{HEADING}{TABLE}\n" + "".join(f"- {note}\n" for note in notes)
    queue = Queue(known_asides=frozenset(digest(" ".join(note.split())) for note in notes))
    assert [row.action for row in read_queue(Source(text.encode()), "STATE.md", queue).entries] == ["Pay"]


def test_a_new_box_does_not_file_the_notes_beside_it(file, blockers):
    file.write(f"{HEADING}- Sign\n\n### Stripe\n- It is in test mode\n").sync()
    file.insert("- [ ] Verify the account", after="test mode")
    file.sync_twice()
    assert [row.action for row in blockers()] == ["Sign", "Verify the account"]


@pytest.mark.parametrize(
    ("text", "status"), [("The live key is still missing", "open"), ("Last checked: 09:00", "closed")]
)
def test_a_newly_skipped_item_holds_withdrawals_if_it_is_in_doubt(file, blockers, text, status):
    file.write(f"{HEADING}- Sign\n\n### Stripe\n- Add the live key\n").sync()
    file.replace(file.line("live key"), f"- {text}")
    file.sync()
    file.sync_twice()
    assert [row.status for row in blockers()] == ["open", status]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_label_over_a_sentence_does_not_reach_the_table_below(gap):
    assert actions(f"{HEADING}Some context:{gap}the landlord is away.\n\n{TABLE}") == ["Pay"]


def test_a_row_added_to_a_skipped_table_is_reported(file):
    file.write(f"{HEADING}- Sign\n\nExample:\n\n{TABLE}").sync()
    file.insert("| Renew the cert | HIGH |", after="Pay")
    (warning,) = file.sync().warnings
    assert "Renew the cert" in warning


@pytest.mark.parametrize(
    "heading", ["## What I'm doing meanwhile", "## After you finish", "### Next steps for the agent"]
)
@pytest.mark.parametrize("body", ["Not much.", "- Run the tests", "1. Go to the site", "Status: busy"])
def test_the_agents_own_plans_are_no_rows(heading, body):
    queue = queue_of(f"# Actions\n## Open\n- Sign\n\n{heading}\n{body}\n", "HUMAN_ACTIONS.md")
    assert [row.action for row in queue.entries] == ["Sign"]
    assert '"- [ ] ACTION" at the top of the file' in queue.warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        "| — | _(no other items)_ | |",
        "\n- Everything is unblocked",
        "\n- Last checked: 2026-12-29 09:00",
        "\n- Previously: waiting on API key (received 12/20)",
        "\n- None of the above is urgent",
        "\n- Note that rows are sorted by impact",
        "\n**FYI (no action needed)**\n- Backups moved to Friday",
    ],
)
def test_a_remark_is_no_row(text):
    assert actions(f"## Blockers\n| # | Action | Impact |\n|---|---|---|\n| 1 | Pay | |\n{text}\n") == ["Pay"]


@pytest.mark.parametrize("form", ["### {}", "**{}**", "**{}:**"])
def test_a_bold_label_works_as_a_heading_does(form):
    queue = queue_of(f"{HEADING}{form.format('High priority')}\n- The key\n")
    assert ([(row.action, row.impact) for row in queue.entries], queue.warnings) == (
        [("The key", "HIGH")],
        [],
    )
    assert actions(f"{HEADING}- Sign\n\n{form.format('Hosting')}\n- DNS is slow\n") == ["Sign"]


def test_an_impact_that_cannot_be_read_is_reported_once(file):
    file.write(f"{HEADING}{TABLE}| Sign | 🔴 |\n| Ring | — |\n| Book | Delays the launch |\n")
    (warning,) = file.sync().warnings
    assert 'the impact "🔴"' in warning
    assert file.sync().warnings == []
