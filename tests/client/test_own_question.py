"""A caller is handed only the answer to the question that it sent."""

import json
import pickle
from datetime import datetime

import pytest

from blocker_client import Client, Refused
from tests.client.front import LOSE_REPLY
from tests.support.live import LiveInbox
from tests.support.processes import eventually

DEPLOY = ("--key", "deploy", "--option", "approve", "--option", "hold")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            ["Send this reply?", "--missing", "refund 20 USD"],
            ["Send this reply?", "--missing", "refund 2,000 USD"],
        ),
        (["Restore the database to 03:00:00"], ["Restore the database to 09:30:00"]),
    ],
)
def test_an_approval_after_a_time_out_waits_for_its_own_ask(agent, person, blocker, first, second):
    blocker("ask", *first, "--timeout", "0").failed(3)
    person.answers(person.sees(1)[0], "done")
    blocker("ask", *second, "--timeout", "0").failed(3)
    assert blocker("ask", *first, "--timeout", "0").ok() == "done"


@pytest.mark.parametrize("word", ["approve", "hold"])
def test_a_replay_does_not_take_the_answer_to_a_revision(agent, account, person, blocker, word):
    command = ("ask", "Deploy 2.4", *DEPLOY, "--idempotency-key", "ci-101", "--timeout", "0")
    blocker(*command).failed(3)
    row = person.answers(account.files("Deploy 2.5", key="deploy", options=["approve", "hold"]), word)
    assert "another question" in blocker(*command).failed(4)
    assert json.loads(blocker(*command, "--json").out)["verdict"] is None
    assert account.reads(row).status == "answered"


def test_nor_does_a_replay_from_the_spool(agent, account, person, front):
    front.fault = LOSE_REPLY
    asked = Client(retries=0).ask("Deploy 2.4", key="deploy", check="false", timeout=0)
    front.come_back()
    row = person.answers(account.files("Deploy 2.5", key="deploy"), "done")
    taken = agent.take(asked, 0)
    assert (taken.id, taken.verdict, taken.other_question) == (row.id, None, True)
    assert agent.wait(row.id, 0).verdict is None
    assert agent.verify() == []


@pytest.mark.parametrize("flags", [[], ["--close"]])
def test_wait_holds_to_what_this_folder_filed(agent, account, person, blocker, flags):
    number = blocker("file", "Deploy 2.4", *DEPLOY).ok()
    row = person.answers(account.edits(number, missing="on every customer's server"), "approve")
    blocker("wait", number, *flags).failed(4)
    assert blocker("wait", number, "--digest", row.digest, *flags).ok() == "approve"


def test_wait_holds_a_row_from_elsewhere_to_what_it_first_saw(
    agent, account, person, front, blocker, meanwhile
):
    row = account.files("Deploy 2.4", key="deploy")

    def revise_and_answer():
        eventually(lambda: front.seen("wait="))
        person.answers(account.files("Deploy 2.5", key="deploy"), "done")

    meanwhile(revise_and_answer)
    blocker("wait", str(row.id), "--close").failed(4)
    assert account.reads(row).status == "answered"


def test_wait_follows_this_folders_own_repeats_and_revisions(agent, person, blocker):
    for minute in range(2):
        task = blocker("file", f"Deploy failed at 10:0{minute}:00").ok()
    for missing in (["--missing", "Sign-off"], []):
        shorter = blocker("file", "Publish", "--kind", "policy", *missing).ok()
    for version in ("2.4", "2.5"):
        keyed = blocker("file", f"Deploy {version}", "--key", "deploy").ok()
    edited = agent.revise(agent.file("Pay 10", exact=True).id, action="Pay 20").id
    for number in (task, shorter, keyed, edited):
        person.answers(person.reads(number), "done")
        assert blocker("wait", str(number), "--close").ok() == "done"


def test_an_edit_does_not_adopt_another_filers_revision(agent, account, person):
    row = agent.file("Deploy 2.4", key="deploy")
    account.files("Deploy 2.5", key="deploy")
    agent.revise(row.id, item="OPS-1")
    person.answers(person.reads(row.id), "done")
    assert agent.wait(row.id, 0).verdict is None


def test_clients_that_share_a_folder_each_hold_to_their_own_filing(agent, person):
    other = Client()
    row = agent.file("Deploy 2.4", key="deploy")
    other.file("Deploy 2.5", key="deploy")
    person.answers(person.reads(row.id), "done")
    assert (agent.wait(row.id, 0).verdict, other.wait(row.id, 0).verdict) == (None, "done")


def test_one_done_with_a_check_goes_to_one_of_two_state_folders(agent, person, tmp_path):
    clients = [Client(state_dir=tmp_path / name) for name in ("one", "two")]
    rows = [client.ask("Rotate the key", check="false", timeout=0) for client in clients]
    person.answers(person.sees(1)[0], "done")
    assert [client.take(row, 0).verdict for client, row in zip(clients, rows, strict=True)] == ["done", None]
    assert clients[0].verify()[0].reopened


def test_what_the_client_cuts_from_missing_still_counts(agent):
    one, other = (
        agent.file("Send", exact=True, missing=f"{'a ' * 150_000}{n}{' z' * 150_000}") for n in (1, 2)
    )
    assert one.id != other.id


def test_a_row_says_when_it_was_stored_and_how_it_was_answered_before(agent, person):
    first = agent.file("Deploy")
    person.answers(first.id, "done")
    agent.close(first.id)
    again = agent.file("Deploy")
    assert (again.earlier["id"], again.earlier["verdict"]) == (first.id, "done")
    assert isinstance(again.created_at, datetime)


@pytest.mark.parametrize("inbox_is_back", [False, True])
def test_a_filing_can_depend_on_a_spooled_one(agent, front, inbox_is_back):
    client = Client(retries=0)
    front.go_away()
    account = pickle.loads(pickle.dumps(client.file("Open the account")))
    refused = client.file("Buy it", filed_at="1900-01-01")
    key = client.file("Make a key", depends_on=[account.id, refused.id])
    with pytest.raises(Refused, match="depends_on"):
        client.file("Use it", depends_on=[0])
    if inbox_is_back:
        front.come_back()
    client.file("Set the key", depends_on=key.id)
    front.come_back()
    rows = {row.action: row for row in Client().list()}
    assert rows["Make a key"].depends_on == (rows["Open the account"].id,)
    assert rows["Set the key"].depends_on == (rows["Make a key"].id,)


@pytest.mark.slow
def test_after_a_restore_no_number_or_approval_is_used_again(tmp_path, front):
    with LiveInbox(tmp_path / "old") as old:
        account, ana, front.upstream = old.agent(), old.person(), old.url
        client = Client(front.url, account.token)
        approved = client.ask("Pay 10", timeout=0)
        ana.answers(approved.id, "done")
        old.command("backup", str(tmp_path / "backup"))
        assert client.take(approved, 0).verdict == "done"
        lost = client.ask("Wipe production", timeout=0)
    new = LiveInbox(tmp_path / "new", INBOX_SECRET_KEY="another key of fifty characters or more " * 2)
    assert f"answers to #{approved.id} again" in new.run("restore", tmp_path / "backup").stderr
    with new:
        front.upstream = new.url
        assert client.file("Something harmless").id == approved.id + 10_001
        with pytest.raises(Refused, match="may have been restored"):
            client.take(lost, 0)
        again = client.ask("Pay 10", timeout=0)
        assert (again.id, again.digest, again.verdict) == (approved.id, approved.digest, None)


@pytest.mark.parametrize(("missing", "is_ours"), [("refund  20 USD", True), ("refund 2,000 USD", False)])
def test_an_inbox_without_digests_is_held_to_the_text(agent, front, missing, is_ours):
    row = {"id": 7, "status": "answered", "action": "Send it?", "missing": "refund 20 USD", "verdict": "done"}
    front.fault = (200, {"Content-Type": "application/json"}, json.dumps(row).encode())
    assert (agent.ask("Send it?", missing=missing).verdict == "done") == is_ours
