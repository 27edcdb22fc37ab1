"""Rows that 0.1.0 stored, before there were digests, still absorb their repeats."""

import json

import pytest

from tests.releases.reading import FOLDER, unpacked
from tests.support.callers import Caller
from tests.support.live import LiveInbox

KEPT = json.loads((FOLDER / "repeats" / "0.1.0.json").read_text())
FILINGS, NUMBERS = KEPT["filings"], KEPT["numbers"]


@pytest.fixture(scope="module", params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def agent(request, tmp_path_factory):
    folder, settings = tmp_path_factory.mktemp("upgraded"), {}
    if request.param == "postgres":
        settings["INBOX_DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
    inbox = LiveInbox(folder, **settings)
    if settings:
        assert inbox.run("restore", unpacked("repeats/0.1.0.sqlite3.gz", folder / "backup")).returncode == 0
    else:
        unpacked("repeats/0.1.0.sqlite3.gz", folder / "data" / "inbox.sqlite3")
    with inbox:
        yield Caller(inbox.http, KEPT["token"])


@pytest.mark.parametrize("name", ["task", "long counter", "decision", "keyed"])
def test_a_row_has_the_digest_that_its_repeat_gets(agent, name):
    before = agent.reads(NUMBERS[name])
    repeat = agent.files(**FILINGS[name])
    assert (repeat.id, repeat.revision, repeat.repeats) == (before.id, 1, before.repeats + 1)
    assert repeat.asked_digest == repeat.digest == before.digest


def test_a_task_still_folds_loosely_but_not_over_a_long_number(agent):
    assert agent.files("deploy failed at 11:00:00 (attempt 3)").id == NUMBERS["task"]
    for number in (88413, 5):
        assert agent.files(f"Refund payment attempt {number}").id not in NUMBERS.values()


def test_a_decision_no_longer_absorbs_another_amount(agent):
    assert agent.files(**FILINGS["decision"] | {"missing": "refund 2,000 USD"}).id not in NUMBERS.values()


def test_a_masked_credential_absorbs_only_its_own_repeats(agent):
    assert agent.files("Revoke ghp_" + "b2" * 18, kind="policy").id not in NUMBERS.values()
    for _ in range(2):
        repeat = agent.files(**FILINGS["credential"], exact=True)
        assert (repeat.id, repeat.revision, repeat.digest) == (NUMBERS["credential"], 1, repeat.asked_digest)


def test_a_name_that_was_masked_is_shown_as_a_new_revision(agent):
    assert agent.reads(NUMBERS["name"]).masked == ["action"]
    repeat = agent.files(**FILINGS["name"])
    assert (repeat.id, repeat.revision, repeat.masked) == (NUMBERS["name"], 2, [])
    assert (repeat.action, repeat.digest) == (FILINGS["name"]["action"], repeat.asked_digest)


def test_an_upgraded_client_replays_onto_the_row_that_it_was_waiting_on(agent):
    body = FILINGS["asked"] | {"exact": True}
    row = agent.post("/blockers", body, headers={"Idempotency-Key": "asked"}).json()
    assert (row["id"], row["exact"], row["digest"]) == (NUMBERS["asked"], True, row["asked_digest"])
    assert agent.files(**body).id == row["id"]


def test_an_uncollected_answer_goes_only_to_equal_text(agent):
    assert agent.files("Send this reply?", missing="refund 2,000 USD", exact=True).status == "open"
    repeat = agent.files(**FILINGS["answered"], exact=True)
    assert (repeat.id, repeat.verdict, repeat.digest) == (NUMBERS["answered"], "done", repeat.asked_digest)
