"""Lost markers, lost state, crashes, outages and other writers: no duplicates, and nothing withdrawn."""

import os
import re
import shutil
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from blocker_client import Client, Unreachable
from blocker_client.statefile import disk
from blocker_client.transport import Transport
from tests.client.front import NOT_FOUND_PAGE, Front
from tests.client.statefile.reading import HEADING


def standing(blockers):
    return [(row.action, row.status, row.repeats) for row in blockers()]


BOTH_OPEN = [("Sign the lease", "open", 0), ("Refund order 12", "open", 0)]


def lose_the_state_folder():
    shutil.rmtree(os.environ["BLOCKER_STATE_DIR"])


@pytest.mark.parametrize("lost", ["markers", "state", "markers and state", "comments"])
def test_losing_markers_or_the_state_folder_makes_no_duplicates(table, blockers, bot, lost):
    original = table.text
    table.sync()
    bot.closes(blockers()[0])
    table.sync()
    if "markers" in lost:
        table.write(original)
    if lost == "comments":
        table.write(re.sub("<!--.*?-->", "", table.text))
    if "state" in lost:
        lose_the_state_folder()
    table.sync_twice()
    assert standing(blockers) == [("Sign the lease", "closed", 0), BOTH_OPEN[1]]


def test_without_the_state_folder_edits_are_carried_and_nothing_is_withdrawn(table, blockers):
    table.sync()
    lose_the_state_folder()
    table.delete("lease")
    table.replace("order 12", "order 13")
    table.sync_twice()
    assert standing(blockers) == [BOTH_OPEN[0], ("Refund order 13", "open", 0)]
    assert "lease" in table.text


def test_a_damaged_ledger_starts_afresh(table, blockers, tmp_path):
    table.sync()
    (ledger,) = (tmp_path / "state").glob("agents/*/*/sync/*.json")
    ledger.write_text('{"version": 1, "records": [7]}')
    assert "damaged" in table.sync_twice().stderr
    assert standing(blockers) == BOTH_OPEN


def test_a_copied_row_with_a_new_action_is_a_new_question(table, blockers, responder):
    table.sync()
    responder.answers(blockers()[1], "approve")
    table.sync()
    table.insert(table.line("order 12").replace("order 12", "order 77"), after="lease")
    table.sync_twice()
    assert standing(blockers)[1:] == [("Refund order 12", "answered", 0), ("Refund order 77", "open", 0)]
    assert "answered" not in table.line("order 77")


@pytest.mark.parametrize("comment", ["<!--.*?-->", "nothing"])
def test_a_new_question_typed_over_a_closed_row_is_filed(table, bot, blockers, comment):
    table.sync()
    bot.closes(blockers()[0])
    table.sync()
    table.write(re.sub(comment, "", table.text.replace("Sign the lease", "Book the hall"))).sync_twice()
    assert standing(blockers)[2:] == [("Book the hall", "open", 0)]


def test_a_marker_from_an_inbox_that_was_reset_is_not_believed(file, blockers, live):
    file.write(f"{HEADING}- Sign the lease (filed 2026-05-10)\n").sync()
    live.python(
        "from inbox.models import Blocker; from django.db.models.functions import Now; "
        f"Blocker.objects.filter(pk={blockers()[0].id})"
        ".update(action='Pay', fingerprint='', created_at=Now())"
    )
    file.sync_twice()
    assert standing(blockers) == [("Pay", "open", 0), BOTH_OPEN[0]]


def test_a_rewording_by_another_route_keeps_its_row(file, bot, blockers):
    file.write(f"{HEADING}- Sign the lease\n").sync()
    assert bot.edits(blockers()[0], action="Sign the lease (attempt 2)").revision == 2
    file.sync_twice()
    assert standing(blockers) == [("Sign the lease (attempt 2)", "open", 0)]
    assert file.line("lease").startswith("- Sign the lease (attempt 2) [inbox:")


def test_a_marker_given_another_rows_number_gains_nothing(table, bot, blockers, responder):
    other = bot.files("Order lunch", options=["approve", "deny"])
    responder.answers(other, "approve")
    table.sync()
    table.replace(f"blocker:v2 {blockers()[2].id}f", f"blocker:v2 {other.id}f")
    table.sync_twice()
    assert standing(blockers) == [("Order lunch", "answered", 0), *BOTH_OPEN]
    assert "answered" not in table.line("Refund")


def test_the_same_row_twice_is_one_blocker(file, blockers):
    file.write(f"{HEADING}- Sign the lease\n- sign the lease\n").sync_twice()
    assert [(row.status, row.repeats) for row in blockers()] == [("open", 0)]
    file.delete("- sign")
    file.sync_twice()
    assert standing(blockers) == BOTH_OPEN[:1]


def test_the_same_words_about_something_else_do_not_share_an_answer(file, blockers):
    file.write(f"{HEADING}| Action | Item | Notes |\n|---|---|---|\n| Refund it | SHOP-1 | Half |\n").sync()
    row = file.line("SHOP-1")
    file.insert(row.replace("SHOP-1", "SHOP-2") + "\n" + row.replace("Half", "All"), after="---")
    file.sync(status=1)
    assert [(row.item, row.missing, row.repeats) for row in blockers()] == [
        ("SHOP-1", "Notes: Half", 0),
        ("SHOP-2", "Notes: Half", 0),
    ]
    assert "not filed" in file.line("All")


def test_an_older_copy_in_another_worktree_undoes_nothing(table, blockers):
    table.sync()
    older = table.sibling("other/STATE.md").write(table.text)
    table.replace("order 12", "order 13")
    table.insert("| 3 | Book the hall |", after="Refund")
    table.sync()
    older.sync_twice()
    assert standing(blockers) == [BOTH_OPEN[0], ("Refund order 13", "open", 0), ("Book the hall", "open", 0)]
    assert "order 13" in older.text
    assert "Book the hall" in older.text


def test_markers_of_another_agent_touch_none_of_its_rows(table, live, blockers, monkeypatch):
    table.sync()
    newcomer = live.agent()
    monkeypatch.setenv("BLOCKER_TOKEN", newcomer.token)
    table.sync_twice()
    assert standing(blockers) == BOTH_OPEN
    assert len(newcomer.lists()) == 2


@pytest.mark.parametrize(
    "mishap",
    [
        lambda file: file.path.unlink(),
        lambda file: file.write(""),
        lambda file: file.replace("Pending Human Actions", "Miscellany"),
        lambda file: file.replace("| Action |", "| Thing |"),
        lambda file: file.insert("```", after="---"),
        lambda file: file.insert("<<<<<<< HEAD", after="lease"),
        lambda file: file.write(f"{HEADING}We still wait for the lease and the refund.\n"),
    ],
)
def test_a_vanished_or_unreadable_queue_withdraws_nothing(table, blockers, mishap):
    table.sync()
    whole = table.text
    mishap(table)
    assert table.sync(status=1).errors
    table.write(whole).sync_twice()
    assert standing(blockers) == BOTH_OPEN


def test_one_of_two_sections_vanishing_withdraws_nothing(file, blockers):
    file.write(f"## Blockers\n\nNone.\n\n{HEADING}- Sign the lease\n").sync()
    file.write("## Blockers\n\nNone.\n").sync_twice()
    assert standing(blockers) == BOTH_OPEN[:1]


def test_an_emptied_queue_file_withdraws_nothing(file, blockers):
    queue = file.sibling("BLOCKERS.md").write("- Sign the lease\n")
    queue.sync()
    queue.write("").sync_twice()
    assert standing(blockers) == BOTH_OPEN[:1]


def test_a_row_that_turned_into_something_unreadable_is_not_withdrawn(file, blockers):
    file.write(f"{HEADING}- Sign the lease\n- Refund order 12\n").sync()
    file.replace("- Refund", "  - Refund")
    assert "not on a row" in file.sync_twice().stderr
    assert standing(blockers) == BOTH_OPEN


def test_deleting_the_last_row_under_an_introduction_withdraws_it(file, blockers):
    file.write(
        f"{HEADING}Sam reads this daily.\n\n### Things at the town office\n- [ ] Sign the lease\n"
    ).sync()
    file.delete("lease")
    file.sync_twice()
    assert standing(blockers) == [("Sign the lease", "closed", 0)]


def after_each_filing(monkeypatch, happening):
    real = Client.file

    def file(self, *arguments, **fields):
        row = real(self, *arguments, **fields)
        happening()
        return row

    monkeypatch.setattr(Client, "file", file)


def test_a_run_killed_after_a_filing_is_finished_by_the_next(file, blockers, monkeypatch):
    def die():
        raise KeyboardInterrupt

    file.write(f"{HEADING}- Rotate `API_TOKEN=abcdef123456abcdef`\n- Sign the lease\n")
    with monkeypatch.context() as patch:
        after_each_filing(patch, die)
        file.sync(status=130)
    file.sync_twice()
    assert [(row.status, row.repeats) for row in blockers()] == [("open", 0)] * 2
    file.delete("Rotate")
    file.sync()
    assert blockers()[0].status == "closed"


def test_an_edit_made_during_the_sync_is_kept(table, blockers, monkeypatch):
    after_each_filing(monkeypatch, lambda: table.write(table.text + "- The agent was here\n"))
    table.sync_twice()
    assert table.text.count("The agent was here") == 2
    assert table.text.count(" open <!--") == 2
    assert standing(blockers) == BOTH_OPEN


def test_a_write_that_slips_in_just_before_the_swap_is_kept(tmp_path, monkeypatch):
    (folder := tmp_path / "notes").mkdir()
    (path := folder / "STATE.md").write_bytes(b"read")
    real = os.replace

    def late_writer(draft, target):
        monkeypatch.undo()
        path.write_bytes(b"theirs")
        real(draft, target)

    monkeypatch.setattr(os, "replace", late_writer)
    with pytest.raises(disk.Changed):
        disk.replace(path, old=b"read", new=b"ours")
    assert (path.read_bytes(), os.listdir(folder)) == (b"theirs", ["STATE.md"])


def test_half_of_a_save_withdraws_nothing(table, blockers, monkeypatch):
    table.sync()
    whole, real = table.text, Client.me
    table.write(whole[: whole.index("| 2 |")])
    monkeypatch.setattr(Client, "me", lambda self: table.write(whole) and real(self))
    table.sync()
    assert standing(blockers) == BOTH_OPEN


def test_an_answer_given_during_an_edit_is_not_inherited(table, blockers, responder, monkeypatch):
    table.sync()
    real = Client.revise

    def answered_first(self, number, **edits):
        responder.answers(number, "approve")
        return real(self, number, **edits)

    monkeypatch.setattr(Client, "revise", answered_first)
    table.replace("order 12", "order 1200")
    table.sync_twice()
    assert standing(blockers)[1:] == [("Refund order 12", "closed", 0), ("Refund order 1200", "open", 0)]


def cut_the_line(monkeypatch, *, methods=("GET", "POST", "PATCH")):
    real = Transport.send

    def send(self, method, *arguments, **options):
        if method in methods:
            raise Unreachable("The inbox cannot be reached.")
        return real(self, method, *arguments, **options)

    monkeypatch.setattr(Transport, "send", send)


def test_with_the_inbox_away_a_row_waits_in_the_file_and_keeps_its_time(table, blockers, monkeypatch):
    table.sync()
    table.delete("lease")
    table.insert("| 3 | Unlock the door | | | | yes |", after="Refund")
    before, then = table.text, datetime.now(UTC) - timedelta(days=2)
    with monkeypatch.context() as patch, time_machine.travel(then):
        cut_the_line(patch)
        assert "NOBODY HAS BEEN PAGED" in table.sync(status=1).stderr
    assert (table.text, standing(blockers)) == (before, BOTH_OPEN)

    table.sync_twice()
    lease, _, door = blockers()
    assert (lease.status, door.urgent) == ("closed", True)
    assert abs(datetime.fromisoformat(door.filed_at) - then) < timedelta(hours=1)


@pytest.mark.parametrize("methods", [("GET", "POST", "PATCH"), ("POST", "PATCH")])
def test_with_the_inbox_away_an_edited_row_still_loses_its_approval(
    table, blockers, responder, monkeypatch, methods
):
    table.sync()
    responder.answers(blockers()[1], "approve")
    table.sync()
    table.replace("order 12", "order 1200")
    with monkeypatch.context() as patch:
        cut_the_line(patch, methods=methods)
        table.sync(status=1)
    assert "answered" not in table.text
    table.sync_twice()
    assert standing(blockers)[1:] == [("Refund order 12", "closed", 0), ("Refund order 1200", "open", 0)]


def test_a_proxys_404_is_not_taken_for_a_row_that_is_gone(table, blockers, bot, live, monkeypatch):
    with closing(Front(live.url)) as front:
        monkeypatch.setenv("BLOCKER_URL", front.url)
        table.sync()
        lease = bot.closes(blockers()[0])
        before = table.text
        front.once(NOT_FOUND_PAGE, path=f"/blockers/{lease.id}")
        table.sync(status=1)
        assert table.text == before
        table.sync_twice()
    assert standing(blockers) == [("Sign the lease", "closed", 0), BOTH_OPEN[1]]


def test_another_queue_of_the_same_agent_is_not_handed_this_ones_answers(table, blockers, responder):
    table.sync()
    other = table.sibling("other/STATE.md").write(f"{HEADING}- Book the hall\n")
    other.sync_twice()
    responder.answers(blockers()[1], "approve")
    assert [len(file.sync_twice().rows) for file in (table, other)] == [2, 1]
    table.path.unlink()
    other.sync_twice()
    assert "answered: approve" in other.line("Refund order 12")
