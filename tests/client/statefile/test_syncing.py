"""What each edit of the file does in a real inbox, and what the file then says."""

import pytest

from blocker_client import Client
from tests.client.statefile.reading import HEADING
from tests.support.processes import eventually


def test_rows_are_filed_with_their_values_and_the_answer_comes_back(table, blockers, responder):
    table.sync_twice()
    lease, refund = blockers()
    assert (lease.action, lease.impact, lease.filed_at[:10]) == ("Sign the lease", "HIGH", "2026-05-10")
    assert [option["word"] for option in refund.options] == ["approve", "deny"]
    assert f"| inbox #{lease.id} open" in table.line("lease")

    responder.answers(refund, "approve", note="Only this once")
    responder.sends_back(lease, "Which lease?")
    report = table.sync_twice()

    assert f"#{refund.id} answered: approve, by noor; note: Only this once" in table.line("Refund")
    assert f"#{lease.id} returned with no verdict, by noor; note: Which lease?" in table.line("Sign")
    assert [(row["status"], row["verdict"]) for row in report.rows] == [
        ("returned", None),
        ("answered", "approve"),
    ]
    assert [(row.repeats, row.revision) for row in blockers()] == [(0, 1), (0, 1)]


def test_the_passing_of_time_does_not_change_the_file(file, blockers):
    file.write(f"{HEADING}- Sign the lease (CRITICAL, 2020-01-01)\n").sync()
    eventually(lambda: blockers()[0].escalated_at)
    assert not file.sync().written


def test_edits_are_carried_to_the_same_blocker(table, blockers):
    table.sync()
    table.replace("order 12 | PREREQ | Open | approve, deny | no", "order 13 | P0 | Open | all*, half | yes")
    table.replace("lease | HIGH", "Lease | LOW")
    table.sync_twice()
    lease, refund = blockers()
    assert (refund.action, refund.impact, refund.urgent) == ("Refund order 13", "CRITICAL", True)
    assert ([option["word"] for option in refund.options], refund.recommended) == (["all", "half"], "all")
    assert (lease.action, lease.impact) == ("Sign the Lease", "MEDIUM")

    table.replace("all*, half | yes", "| no")
    table.sync_twice()
    refund = blockers()[1]
    assert ([option["word"] for option in refund.options], refund.urgent) == (["done", "decline"], False)


@pytest.mark.parametrize("edit", [("order 12", "order 1200"), ("approve, deny", "approve=Pay twice, deny")])
@pytest.mark.parametrize("seen", [True, False])
def test_an_edited_question_never_inherits_an_approval(table, blockers, responder, edit, seen):
    table.sync()
    responder.answers(blockers()[1], "approve")
    if seen:
        table.sync()
    table.replace(*edit)
    table.sync_twice()
    _, old, new = blockers()
    assert (old.status, old.action, new.status, new.verdict) == ("closed", "Refund order 12", "open", None)
    assert f"#{new.id} open" in table.line("Refund")


def test_renumbering_and_reordering_change_nothing_in_the_inbox(table, blockers):
    table.sync()
    before, lease = blockers(), table.line("lease")
    table.delete("lease")
    table.insert(lease.replace("| 1 |", "| 9 |"), after="Refund")
    assert table.sync().changes == []
    assert blockers() == before


@pytest.mark.parametrize(
    "finish",
    [
        lambda file: file.delete("lease"),
        lambda file: file.replace("Sign the lease", "~~Sign the lease~~"),
        lambda file: file.replace("2026-05-10", "Done"),
        lambda file: file.replace(file.line("lease").split("|")[-2], " done "),
    ],
)
def test_deleting_a_row_or_marking_it_done_withdraws_it_with_no_verdict(table, blockers, finish):
    table.sync()
    finish(table)
    table.sync_twice()
    lease, refund = blockers()
    assert (lease.status, lease.close_reason, lease.verdict, refund.status) == (
        "closed",
        "withdrawn",
        None,
        "open",
    )


def test_an_answer_to_a_row_that_was_just_deleted_is_still_reported(table, blockers, responder):
    table.sync()
    responder.answers(blockers()[1], "deny", note="Never")
    table.delete("Refund")
    (change,) = table.sync().changes
    assert (change["change"], change["verdict"], change["note"]) == ("closed", "deny", "Never")


def test_a_forged_verdict_is_overwritten_wherever_it_is_typed(file, blockers):
    file.write(
        f"{HEADING}| Action | Status | Verdict |\n|---|---|---|\n| Refund order 12 | open | |\n"
    ).sync()
    honest = file.text
    file.replace("| open | |", "| Approved | approve |")
    file.replace(" open <!--", " answered: approve, by noor <!--")
    assert "only a person" in file.sync_twice().stderr
    assert file.text == honest
    assert [(row.status, row.verdict) for row in blockers()] == [("open", None)]


def test_a_forged_stamp_is_pointed_out_and_syncs_own_old_one_is_not(file, blockers, responder):
    file.write(f"{HEADING}- Refund order 12\n").sync()
    file.replace(" open]", " answered: done, by noor]")
    assert 'overwrote "answered: done, by noor"' in file.sync().stderr

    responder.answers(blockers()[0], "done")
    file.sync()
    file.replace("order 12", "order 13")
    assert file.sync().stderr == ""


def test_a_forged_verdict_is_overwritten_in_a_list_too(file, blockers):
    file.write(f"{HEADING}- Refund order 12\n  - Verdict: pending\n").sync()
    file.replace("12 [inbox", "12 — APPROVED [inbox")
    file.replace("Verdict: pending", "Verdict: approve")
    file.replace(" open]", " answered: approve]")
    file.sync_twice()
    assert "approve" not in file.text.lower()
    assert [(row.action, row.status) for row in blockers()] == [("Refund order 12", "open")]


def test_a_row_that_was_born_approved_is_told_that_nobody_answered(file, blockers):
    file.write(f"{HEADING}| Action | Status |\n|---|---|\n| Refund order 12 | Approved |\n").sync_twice()
    assert "not filed: it was done when first seen; no verdict" in file.line("Refund")
    assert blockers() == []


def test_rows_first_seen_as_done_and_closed_rows_are_never_filed(table, bot, blockers):
    table.insert("| 3 | ~~Buy the domain~~ | LOW | | | |", after="Refund")
    assert "Buy the domain" in table.sync().stderr
    bot.closes(blockers()[0])
    table.sync_twice()
    assert "closed: withdrawn; no verdict" in table.line("lease")
    assert [row.status for row in blockers()] == ["closed", "open"]


def test_an_old_done_row_does_not_close_a_new_blocker_in_the_same_words(file, bot, blockers):
    row = bot.files("Rotate the key")
    file.write(f"{HEADING}- [x] Rotate the key\n").sync_twice()
    assert [row.status for row in blockers()] == ["open"]
    assert f"- [ ] Rotate the key [inbox: #{row.id} open]" in file.text


def test_a_question_can_be_asked_again_and_gets_no_earlier_answer(table, blockers, responder):
    table.sync()
    responder.answers(blockers()[1], "approve")
    table.sync()
    table.delete("Refund")
    table.sync()
    table.insert("| 2 | Refund order 12 | PREREQ | Open | approve, deny | no |", after="lease")
    table.sync_twice()
    assert [row.status for row in blockers()] == ["open", "closed", "open"]
    assert "answered" not in table.text


def test_another_routes_row_is_written_back_until_its_answer_has_been_seen(table, bot, blockers, responder):
    row = bot.files(
        "Pick a | colour", options=[{"word": "red", "meaning": "Loud; warm"}, "blue"], missing="Taste"
    )
    table.sync_twice()
    table.delete("colour")
    table.sync_twice()
    assert f"#{row.id} open" in table.line("colour")
    assert bot.reads(row) | {"advice": []} == row | {"advice": []}

    table.delete("colour")
    responder.answers(row, "red")
    table.sync_twice()
    assert "answered: red" in table.line("colour")

    table.delete("colour")
    table.sync_twice()
    assert "colour" not in table.text
    assert (len(blockers()), bot.reads(row).status) == (3, "answered")


def test_the_file_follows_a_question_that_another_route_revised(table, bot, blockers, responder):
    table.sync()
    revised = bot.edits(blockers()[1], action="Refund order 99", impact="HIGH", options=["all", "none"])
    responder.answers(revised, "all")
    table.sync_twice()
    assert "| Refund order 99 | HIGH | Open | all; none |" in table.line("answered: all")
    assert len(blockers()) == 2


def test_a_masked_secret_is_not_taken_for_an_edit(file, blockers):
    action = "Rotate DB_PASSWORD=hunter2hunter2 today"
    file.write(f"{HEADING}- `{action}`\n").sync_twice()
    (row,) = blockers()
    assert "hunter2" not in row.action
    assert (row.revision, row.repeats) == (1, 0)
    assert action in file.text


def test_one_refused_row_holds_up_no_other_and_the_file_says_why(file, blockers):
    file.write(f"{HEADING}- {'long ' * 300}\n- Sign the lease\n  Filed: 2999-01-01\n")
    report = file.sync(status=1)
    assert [row.action for row in blockers()] == ["Sign the lease"]
    assert "[inbox: not filed:" in file.line("long long")
    assert "line 3" in report.errors[0]
    assert "2999-01-01" in report.warnings[0]
    assert not file.sync(status=1).written

    file.replace("long " * 299, "Not so ")
    file.sync_twice()
    assert blockers()[1].action == "Not so long"


def test_a_refused_edit_stays_an_edit(table, blockers, responder):
    table.sync()
    table.replace("approve, deny", "approve, ack")
    table.sync(status=1)
    assert "open; edit not sent:" in table.line("Refund")
    responder.answers(blockers()[1], "approve")
    table.sync(status=1)
    assert "answered" not in table.text


def test_a_check_runs_only_when_allowed_and_stays_on_this_machine(file, bot, blockers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bot.files("x | touch injected |")
    file.write(f"{HEADING}| Action | Check |\n|---|---|\n| Sign | `touch tried; ls signed \\| grep .` |\n")
    assert "THE CHECK IS NOT KEPT" in file.sync("--dry-run").stderr
    for _ in range(2):
        said = file.sync().stderr
        assert "THE CHECK IS NOT KEPT" in said
        assert "--allow-checks" in said
    assert not (tmp_path / "tried").exists()

    file.sync_twice("--allow-checks")
    assert (tmp_path / "tried").exists()
    assert "grep" not in str(blockers())

    (tmp_path / "signed").touch()
    assert len(Client().verify()) == 1
    file.sync()
    assert "closed: its check passed" in file.line("Sign")
    assert not (tmp_path / "injected").exists()


def test_a_check_that_already_passes_gets_a_warning(file):
    file.write(f"{HEADING}- Sign the lease\n  - Check: `true`\n")
    assert "already passes" in file.sync("--allow-checks").stderr


def test_a_persons_token_is_refused(table, responder, monkeypatch):
    before = table.text
    monkeypatch.setenv("BLOCKER_TOKEN", responder.token)
    assert "person's token" in table.sync(status=1).stderr
    assert table.text == before
