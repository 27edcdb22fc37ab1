"""A verdict stands beside a row only if the person gave it to the question that the row states."""

import json
import re
from contextlib import closing

import pytest

from tests.client.front import Front
from tests.client.statefile.reading import HEADING
from tests.client.statefile.test_mishaps import after_each_filing, cut_the_line, lose_the_state_folder

HEADER = f"{HEADING}| Action | Impact | Options | Notes | Amount |\n|---|---|---|---|---|\n"
ROW = "| Wipe /srv/Backup | HIGH | approve (pick); deny | $40 to order 12 | 5 GB |"
SECRET = "token ghp_" + "a1B2c3" * 6
NOTES = ("$40 to order 12", "$9,000 to order 7")
EDITS = {
    "notes": NOTES,
    "notes emptied": ("$40 to order 12", ""),
    "case": ("/srv/Backup", "/srv/backup"),
    "pick": ("approve (pick); deny", "approve; deny (pick)"),
    "order": ("approve (pick); deny", "deny; approve (pick)"),
    "options removed": ("approve (pick); deny", ""),
    "unknown column": ("5 GB", "5 TB"),
}


@pytest.fixture
def asking(file):
    file.write(f"{HEADER}{ROW}\n").sync()
    return file


@pytest.fixture
def approved(asking, blockers, responder):
    responder.answers(blockers()[0], "approve")
    asking.sync()
    assert "answered: approve" in asking.text
    return asking


def statuses(blockers):
    return [row.status for row in blockers()]


def without_comments(file):
    return file.write(re.sub("<!--.*?-->", "", file.text))


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("stamped", [False, True])
def test_an_edit_after_the_answer_asks_again(asking, blockers, responder, edit, stamped):
    responder.answers(blockers()[0], "approve")
    if stamped:
        asking.sync()
    asking.replace(*EDITS[edit])
    assert [row["verdict"] for row in asking.sync_twice().rows] == [None]
    assert "answered" not in asking.text
    assert statuses(blockers) == ["closed", "open"]


def test_edits_before_the_answer_revise_the_blocker(asking, blockers, responder):
    for edit in ("notes", "case", "pick", "unknown column"):
        asking.replace(*EDITS[edit])
        asking.sync_twice()
    (row,) = blockers()
    assert (row.revision, row.exact, row.missing) == (5, True, "Notes: $9,000 to order 7\nAmount: 5 TB")
    responder.answers(row, "approve")
    asking.sync_twice()
    assert "answered: approve" in asking.text


@pytest.mark.parametrize("comments", ["kept", "lost"])
def test_with_the_inbox_away_only_an_edited_question_loses_its_answer(approved, monkeypatch, comments):
    cut_the_line(monkeypatch)
    if comments == "lost":
        without_comments(approved)
    approved.replace("HIGH", "LOW")
    approved.sync(status=1)
    assert "answered: approve" in approved.text
    approved.replace(*NOTES)
    approved.sync(status=1)
    assert "answered" not in approved.text


def test_saving_the_file_another_way_keeps_the_answer_and_an_edit_still_counts(approved, blockers):
    text = approved.text.replace("HIGH", "P0").replace("$40 to", "**$40**  to").replace(" |", "   |")
    approved.write(text.replace("\n", "\r\n").encode("utf-8-sig")).sync_twice()
    assert statuses(blockers) == ["answered"]
    approved.replace("$40", "$41")
    approved.sync_twice()
    assert statuses(blockers) == ["closed", "open"]


@pytest.mark.parametrize(
    "queue",
    [
        f"{HEADER}| Pay | | approve; deny | {SECRET}X | |",
        f"{HEADER}| Pay | | approve; deny | {'and so on ' * 450}X | |",
        f"{HEADING}- Pay\n  - Options: approve; deny\n  - Missing: A yes\n  - Notes: X",
    ],
    ids=["in a secret", "at the end of a long text", "beside Missing"],
)
def test_an_edit_that_is_easy_to_miss_asks_again(file, blockers, responder, queue):
    file.write(f"{queue}\n").sync_twice()
    responder.answers(blockers()[0], "approve")
    file.sync_twice()
    assert "answered: approve" in file.text
    file.replace("X", "Y")
    file.sync_twice()
    assert "answered" not in file.text


def test_without_the_state_folder_the_old_approval_is_not_written_back(approved):
    lose_the_state_folder()
    approved.replace(*NOTES)
    approved.sync_twice()
    assert "answered" not in approved.text


def test_a_closed_row_that_is_edited_loses_its_verdict_and_is_not_asked_again(approved, bot, blockers):
    bot.closes(blockers()[0])
    approved.sync()
    approved.replace(*NOTES)
    assert approved.sync_twice().rows[0]["verdict"] is None
    assert "closed: no verdict on this wording" in approved.text
    assert statuses(blockers) == ["closed"]


@pytest.mark.parametrize("edit", ["notes", "case", "pick"])
def test_a_copied_row_that_differs_leaves_the_answer_with_the_original(approved, edit):
    approved.insert(approved.line("Wipe").replace(*EDITS[edit]), after="---")
    assert [row["verdict"] for row in approved.sync_twice().rows] == [None, "approve"]


@pytest.mark.parametrize("lost", ["nothing", "markers", "markers and state"])
def test_rows_that_differ_only_in_notes_each_get_their_own_answer(file, blockers, responder, lost):
    rows = [ROW.replace("$40", amount) for amount in ("$1", "$2", "$3")]
    file.write(HEADER + "\n".join(rows)).sync_twice()
    responder.answers(blockers()[0], "approve")
    responder.answers(blockers()[1], "deny")
    if "markers" in lost:
        file.write(HEADER + "\n".join(reversed(rows)))
    if "state" in lost:
        lose_the_state_folder()
    file.sync_twice()
    assert "answered: approve" in file.line("$1")
    assert "answered: deny" in file.line("$2")
    assert " open" in file.line("$3")
    assert len(blockers()) == 3


@pytest.mark.parametrize("revision", [{"missing": "$9,000"}, {"item": "SHOP-7"}, {"recommended": "deny"}])
@pytest.mark.parametrize("answered", [False, True])
def test_a_revision_that_the_row_cannot_hold_is_kept_apart(
    asking, bot, blockers, responder, revision, answered
):
    revised = bot.edits(blockers()[0], **revision)
    if not answered:
        asking.sync_twice()
    responder.answers(revised, "approve")
    own, added = asking.sync_twice().rows
    assert (own["status"], added["id"], added["verdict"]) == ("open", revised.id, "approve")
    assert statuses(blockers) == ["answered", "open"]


def test_a_secret_that_another_route_changed_is_noticed(file, bot, blockers, responder):
    file.write(f"{HEADER}| Pay | | approve; deny | {SECRET}X | |\n").sync()
    responder.answers(bot.edits(blockers()[0], missing=f"Notes: {SECRET}Y"), "approve")
    assert file.sync_twice().rows[0]["status"] == "open"


def test_a_restored_inbox_does_not_lend_its_answer_to_a_later_edit(asking, live, blockers, responder):
    row = f"from inbox.models import Blocker; row = Blocker.objects.filter(pk={blockers()[0].id})"
    backup = live.python(f"{row}; print(row.values('missing', 'digest', 'revision')[0])")
    asking.replace(*NOTES)
    asking.sync()
    live.python(f"{row}; row.update(**{backup})")
    responder.answers(blockers()[0], "approve")
    asking.sync_twice()
    assert "answered" not in asking.line("$9,000")


def test_a_row_that_states_less_does_not_get_another_filings_approval(file, bot, responder):
    other = bot.files("Pay", options=["approve", "deny"], missing="$9,000")
    file.write(f"{HEADER}| Pay | | approve; deny | | |\n").sync_twice()
    responder.answers(other, "approve")
    assert [row["verdict"] for row in file.sync_twice().rows] == [None, "approve"]


def test_a_filing_that_is_replayed_onto_a_revised_blocker_is_filed_anew(
    file, bot, blockers, responder, monkeypatch
):
    def die():
        raise KeyboardInterrupt

    file.write(f"{HEADER}{ROW}\n")
    with monkeypatch.context() as patch:
        after_each_filing(patch, die)
        file.sync(status=130)
    responder.answers(bot.edits(blockers()[0], missing="$9,000"), "approve")
    file.sync_twice()
    assert " open" in file.line("$40")


def test_another_routes_approval_says_what_it_was_given_to_and_covers_no_typed_notes(file, bot, responder):
    fields = {"key": "pay", "options": [{"word": "approve", "meaning": "Now; in full."}, "deny"]}
    bot.files("Pay", missing="$40", **fields)
    file.write(HEADER).sync_twice()
    row = bot.files("Pay", missing="$50", item="SHOP-1", **fields)
    responder.answers(row, "approve")
    file.sync_twice()
    assert "approve, by noor; meaning: Now; in full.; item: SHOP-1; missing: $50" in file.line("Pay")

    file.replace("deny |  |", "deny | $9,000 |")
    file.sync_twice()
    assert " open" in file.line("$9,000")
    assert bot.reads(row).status == "answered"


def test_an_inbox_that_gives_no_digests_is_held_to_the_text(file, live, blockers, responder, monkeypatch):
    def without_digests(request):
        status, headers, body = request.ask_upstream(live.url)
        new = {"digest", "asked_digest", "previous_digest", "match", "exact", "masked"}
        reply = json.loads(body, object_hook=lambda found: {k: v for k, v in found.items() if k not in new})
        return status, headers, json.dumps(reply).encode()

    with closing(Front(live.url)) as front:
        front.fault = without_digests
        monkeypatch.setenv("BLOCKER_URL", front.url)
        file.write(f"{HEADER}{ROW}\n").sync_twice()
        responder.answers(blockers()[0], "approve")
        assert file.sync_twice().rows[0]["verdict"] == "approve"
        file.replace(*NOTES)
        assert file.sync_twice().rows[0]["verdict"] is None
        file.insert(ROW, after="Wipe")
        assert "has the same action" in file.sync(status=1).errors[0]
