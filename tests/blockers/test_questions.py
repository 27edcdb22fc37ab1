"""An answer belongs to the exact question that the person saw."""

import pytest

from inbox.models import Blocker

TOKEN, OTHER_TOKEN = "ghp_" + "a1" * 18, "ghp_" + "b2" * 18
RESTORE = {
    "action": "Restore /srv/Backup to 03:00:00 (attempt 2)",
    "kind": "policy",
    "item": "OPS-1",
    "missing": "50 USD",
    "options": [{"word": "go", "meaning": "Restore it"}, "hold"],
    "recommended": "go",
}
CHANGES = [
    {"action": "Restore /srv/Backup to 18:00:00 (attempt 2)"},
    {"action": "Restore /srv/backup to 03:00:00 (attempt 2)"},
    {"action": "Restore /srv/Backup to 03:00:00 (attempt 3)"},
    {"action": "Restore /srv/Backup to 03:00:00 (attempt 2)."},
    {"kind": "ambiguity"},
    {"item": "ops-1"},
    {"missing": "5,000 USD"},
    {"options": ["hold", {"word": "go", "meaning": "Restore it"}]},
    {"options": [{"word": "go", "meaning": "restore it"}, "hold"]},
    {"options": [{"word": "go", "meaning": "Restore it", "fixes": True}, "hold"]},
    {"recommended": "hold"},
]


def verdict(person, row, word, **more):
    return person.post(f"/blockers/{row.id}/verdict", {"verdict": word, "revision": row.revision, **more})


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("route", ["edit", "key"])
def test_every_change_is_a_revision_that_refuses_the_old_answer(agent, person, change, route):
    first = agent.files(**RESTORE, key="restore")
    second = (
        agent.edits(first, **change) if route == "edit" else agent.files(**RESTORE | change, key="restore")
    )
    assert (second.id, second.revision) == (first.id, 2)
    assert first.digest != second.digest == agent.as_instance("other").files(**RESTORE | change).digest
    assert verdict(person, first, "go").json()["code"] == "stale_revision"


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("exact", [False, True])
def test_an_approval_goes_to_no_other_question(agent, person, change, exact):
    approved = person.answers(agent.files(**RESTORE, exact=exact), "go")
    other = agent.files(**RESTORE | change, exact=exact)
    assert (other.id != approved.id, other.status, other.earlier) == (True, "open", None)
    again = agent.files(**RESTORE, exact=not exact)
    assert (again.id, again.verdict, again.asked_digest) == (approved.id, "go", approved.digest)


def test_only_white_space_and_the_log_leave_the_digest_alone(agent):
    first = agent.files(**RESTORE)
    spaced = {"action": RESTORE["action"].replace(" ", " \n\t"), "missing": " 50  USD\r\n"}
    again = agent.files(**RESTORE | spaced, attempted=["x"], impact="HIGH", urgent=True)
    assert (again.id, again.revision, again.digest, again.action) == (first.id, 1, first.digest, first.action)
    assert again.attempted[0]["command"] == "x"


def test_history_keeps_each_earlier_question_whole(agent, person, client):
    row = agent.files(**RESTORE | {"missing": "50 USD <b>"})
    agent.edits(row, action="Drop it", missing="5,000 USD", item="OPS-2", options=["drop"])
    client.force_login(person.model)
    history = client.get(f"/b/{row.id}").text.partition('id="timeline"')[2]
    for earlier in ("Revision 1", RESTORE["action"], "50 USD &lt;b&gt;", "OPS-1", "Restore it", "hold"):
        assert earlier in history


def test_two_worktrees_with_different_evidence_keep_a_row_each(agent):
    one, other = (agent.files("Push my branch?", missing=name, exact=True) for name in ("fix-a", "fix-b"))
    assert [row.missing for row in agent.lists()] == ["fix-a", "fix-b"]
    assert any(f"wait on #{one.id}" in advice and "`key`" in advice for advice in other.advice)
    assert agent.files("Push my branch?", missing="fix-a", exact=True).id == one.id


def test_a_filing_that_states_nothing_different_lands_and_filling_in_revises(agent):
    bare = {"action": "Send it?", "options": ["send", "hold"]}
    first = agent.files(**bare)
    filled = agent.files(**bare, missing="20 USD", recommended="send")
    assert (filled.id, filled.revision, filled.digest) == (first.id, 2, filled.asked_digest)
    short = agent.files(**bare)
    assert (short.id, short.revision, short.missing, short.match) == (first.id, 2, "20 USD", "partial")
    assert agent.files(**bare, recommended="hold").revision == 3
    assert agent.files(**bare, missing="30 USD").id != first.id


def test_a_shorter_filing_does_not_get_the_answer(agent, person):
    person.answers(agent.files("Send it?", kind="policy", missing="20 USD"), "done")
    assert agent.files("Send it?", kind="policy").status == "open"


def test_nothing_revises_an_exact_row_without_a_key(agent):
    row = agent.files("Send it?", kind="policy", exact=True)
    assert agent.files("Send it?", kind="policy", missing="20 USD").id != row.id
    assert agent.reads(row).revision == 1


def test_an_exact_filing_makes_the_row_that_it_lands_on_exact(agent):
    task = agent.files("Restore it")
    assert agent.files("Restore it", exact=True).id == task.id
    assert agent.files("Restore it", missing="to 09:30:00").id != task.id
    assert agent.edits(task, missing="to 09:30:00").revision == 2


def test_a_key_cannot_turn_an_exact_row_into_a_task(agent):
    row = agent.files("Pay", key="pay", exact=True)
    revised = agent.files("Pay", key="pay", missing="5,000 USD")
    assert (revised.id, revised.revision, revised.exact, revised.match) == (row.id, 2, True, "same")


@pytest.mark.parametrize("task", [{"action": "Restore to 03:00:00"}, {"missing": "another database"}])
def test_tasks_and_exact_filings_do_not_share_answers(agent, person, task):
    asked = {"action": "Restore to 09:30:00"}
    person.answers(agent.files(**asked | task), "done")
    exact = agent.files(**asked, exact=True)
    assert exact.status == "open"
    other = agent.as_instance("other")
    person.answers(other.files(**asked, exact=True), "done")
    assert other.files(**asked | task).status == "open"


def test_47_retries_of_a_task_are_one_row_with_its_first_action(agent, person, client):
    for n in range(1, 48):
        row = agent.files(f"Deploy failed at 10:{n:02}:00 (attempt {n})", missing=f"a key, {n}")
    assert [each.id for each in agent.lists()] == [row.id]
    assert (row.action, row.revision, row.repeats) == ("Deploy failed at 10:01:00 (attempt 1)", 1, 46)
    assert (row.missing, row.match, len(row.other_wordings)) == ("a key, 47", "loose", 5)
    client.force_login(person.model)
    assert "Deploy failed at 10:47:00 (attempt 47)" in client.get(f"/b/{row.id}").text


def test_a_no_is_found_behind_its_siblings(agent, person):
    asked = {"action": "Send it?", "exact": True}
    declined = agent.closes(person.answers(agent.files(**asked, missing="20 USD"), "decline"))
    person.answers(agent.files(**asked, missing="30 USD"), "done")
    assert agent.files(**asked, missing="20 USD").id == declined.id


def test_a_failed_check_does_not_hand_its_row_to_a_sibling(agent, person):
    fixed, sibling = (agent.files("Fix the disk", missing=name, exact=True) for name in ("sda", "sdb"))
    person.answers(fixed, "done")
    agent.reads(fixed)
    assert agent.checks(fixed, passed=False).status == agent.reads(sibling).status == "open"


def test_a_replay_says_that_its_row_now_asks_something_else(agent):
    def send(**more):
        body = {"action": "Deploy 2.4", "key": "deploy", **more}
        return agent.post("/blockers", body, headers={"Idempotency-Key": "ci-101"}).json()

    first = send()
    revised = agent.files("Deploy 2.5", key="deploy")
    replay = send(exact=True)
    assert (replay["asked_digest"], replay["digest"], replay["match"]) == (
        first["digest"],
        revised.digest,
        "other",
    )
    assert "asked_digest" not in agent.reads(revised)


@pytest.mark.parametrize("step", ["close", "claim"])
def test_a_claim_for_another_digest_takes_nothing(agent, person, step):
    first = agent.files("Deploy 2.4", key="deploy")
    row = person.answers(agent.files("Deploy 2.5", key="deploy"), "done")
    refused = agent.post(f"/blockers/{row.id}/{step}", {"claim": "one", "digest": first.digest})
    assert (refused.status_code, refused.json()["code"]) == (409, "other_question")
    assert agent.post(f"/blockers/{row.id}/{step}", {"claim": "two", "digest": row.digest}).status_code == 200


def test_a_claim_that_leaves_the_row_unclosed_holds_until_it_reopens(agent, person):
    def claims(*names, step="claim"):
        return [
            agent.post(f"/blockers/{row.id}/{step}", {"claim": name, "digest": row.digest}).status_code
            for name in names
        ]

    row = agent.files("Fix the disk")
    assert claims("one") == [409]
    person.answers(row, "done")
    assert claims("one", "two", "one") + claims("two", step="close") == [200, 409, 200, 409]
    assert agent.post(f"/blockers/{row.id}/close", {"claim": "from 0.1.0"}).status_code == 423
    person.answers(agent.checks(row, passed=False), "done")
    assert claims("two", "one") == [200, 409]


def test_a_verdict_may_name_the_digest_since_a_restore_takes_revisions_back(agent, person):
    read = agent.files("Deploy 2.4", key="deploy")
    now = agent.files("Deploy 2.5", key="deploy")
    Blocker.objects.update(revision=1)
    assert verdict(person, read, "done", digest=read.digest).json()["code"] == "stale_revision"
    assert verdict(person, read, "done", digest=now.digest).status_code == 200


def test_the_name_of_a_secret_is_shown_in_the_question_and_in_a_sentence_of_the_log(agent):
    text = "Approve deleting secret: billing-db-2024"
    options = [{"word": "delete", "meaning": text}]
    row = agent.files(
        text, item=text, missing=text, options=options, attempted=[text, "secret: billing-db-2024"]
    )
    assert (row.action, row.item, row.missing, row.options[0]["meaning"], row.masked) == (*[text] * 4, [])
    assert [each["command"] for each in row.attempted] == [text, "secret: [masked]"]
    assert agent.get("/readiness", item=text).json()["ready"] is False
    assert [each.id for each in agent.lists(item=text)] == [row.id]


@pytest.mark.parametrize("part", ["action", "item", "missing", "options"])
def test_a_masked_credential_is_announced_and_still_tells_questions_apart(agent, part):
    def filing(token):
        value = [{"word": "go", "meaning": f"Use {token}"}] if part == "options" else f"Use {token}"
        return {"action": "Rotate", "kind": "policy", part: value}

    row = agent.files(**filing(TOKEN))
    assert TOKEN not in str(row) + str(list(Blocker.objects.values()))
    assert row.masked == [part]
    assert any(f"`{part}`" in advice and "masked" in advice for advice in row.advice)
    other = agent.files(**filing(OTHER_TOKEN))
    assert (other.id != row.id, other.digest != row.digest) == (True, True)
    assert agent.edits(row, **{part: filing(OTHER_TOKEN)[part]}).digest == other.digest


@pytest.mark.parametrize("kind", ["infra", "policy"])
def test_editing_a_masked_row_keeps_its_repeats(agent, kind):
    filing = {"action": f"Revoke {TOKEN} at 10:00:00", "kind": kind, "missing": f"password={TOKEN}"}
    row = agent.files(**filing)
    # A program may send back the action that it read, mask and all.
    edited = agent.edits(row, item="SEC-1", action=row.action)
    repeat = agent.files(**filing, item="SEC-1")
    assert (repeat.id, repeat.revision, repeat.asked_digest) == (row.id, 2, edited.digest)
    later = agent.files(**filing | {"action": f"Revoke {TOKEN} at 11:00:00"}, item="SEC-1")
    assert (later.id == row.id) == (kind == "infra")


def test_what_is_cut_from_a_long_missing_still_counts(agent):
    one, other = (agent.files("Send", exact=True, missing=f"{'a ' * 9000}{n}{' z' * 9000}") for n in (1, 2))
    assert (one.missing == other.missing, one.digest != other.digest) == (True, True)


def test_the_brief_says_which_sibling_was_answered(agent, person):
    rows = [agent.files("Send it?", missing=f"refund {n} USD", exact=True) for n in (20, 2000)]
    person.answers(rows[0], "done")
    assert "refund 20 USD" in agent.brief()
    assert "refund 2000 USD" not in agent.brief()


def test_a_note_keeps_its_indentation(agent, person):
    note = "    replicas: 1\n      size: 2"
    assert person.answers(agent.files("One"), "done", note=f" \r\n{note}  \n\n").note == note
    assert person.sends_back(agent.files("Two"), note).note == note


def test_a_stale_replay_leaves_the_answer_for_whoever_asked_it(agent, person):
    def replay():
        agent.post("/blockers", {"action": "Deploy 2.4", "key": "deploy"}, headers={"Idempotency-Key": "ci"})

    replay()
    person.answers(agent.files("Deploy 2.5", key="deploy"), "done")
    replay()
    assert agent.files("Deploy 2.5", key="deploy").verdict == "done"


def test_a_no_covers_a_filing_with_another_pick(agent, person):
    row = person.sends_back(agent.files(**RESTORE), "Not now")
    again = agent.files(**RESTORE | {"recommended": "hold"})
    assert (again.id, again.match, again.note) == (row.id, "loose", "Not now")


def test_the_retry_of_an_edit_names_the_same_previous_digest(agent):
    row = agent.files(**RESTORE)
    assert [agent.edits(row, missing="60 USD").previous_digest for _ in range(2)] == [row.digest] * 2
    assert "previous_digest" not in agent.edits(row, impact="HIGH")
