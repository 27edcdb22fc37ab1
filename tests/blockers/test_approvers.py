"""Who may answer, and words that need several people."""

from datetime import timedelta

import pytest
from django.utils import timezone

from inbox.blockers.actions.answering import undo_answer
from inbox.blockers.actions.approval_rules import remove_rule, set_rule
from inbox.blockers.actions.erasing import erase
from inbox.blockers.queries.approvals import Team
from inbox.blockers.queries.people import waiting_for
from inbox.core.errors import Forbidden, Invalid
from inbox.core.vocabulary import Route
from inbox.models import Approval, Blocker, BodyText, Event, Role, Secret
from inbox.people.actions.people import deactivate_person, reactivate_person, set_away, set_role
from inbox.triage import approving
from inbox.triage.doors import Target
from tests.support.callers import problem

TWO = [{"word": "approve", "approvals": 2}, "hold", "deny"]
WORDS = ["approve", "hold", "deny"]


@pytest.fixture
def ana(person):
    return person


@pytest.fixture
def bo(new_person):
    return new_person("bo")


@pytest.fixture
def cy(new_person):
    return new_person("cy")


@pytest.fixture
def row(agent, ana, bo):
    return agent.files("Migrate production", options=TWO)


@pytest.fixture
def rule(agent, admin):
    return lambda **how: set_rule(**{"agent": agent.model, **how}, by=admin.model, via=Route.WEB)


def tries(person, row, word, **more):
    return person.post(f"/blockers/{row.id}/verdict", {"verdict": word, "revision": row.revision, **more})


def state(row):
    return row.status, row.verdict, row.approved_by


def test_a_word_waits_for_different_people_and_the_agent_gets_all_their_notes(row, agent, ana, bo):
    for _ in range(2):
        assert state(ana.answers(row, "approve", note="After 18:00")) == ("open", None, ["ana"])
    waiting = agent.reads(row)
    assert (waiting.approvals_needed, waiting.note, "proposal" in waiting) == (2, None, False)
    assert agent.post(f"/blockers/{row.id}/close", {"claim": "early"}).status_code == 409
    assert tries(ana, row, "approve", note="Another note").status_code == 409

    done = bo.answers(row, "Approve", note="Backed up")
    assert state(done) == ("answered", "approve", ["ana", "bo"])
    assert (done.note, done.answered_by) == ("ana: After 18:00\nbo: Backed up", "bo")
    assert "**approve** by ana and bo" in agent.brief()
    done = agent.reads(row)
    assert (
        ana.answers(row, "approve", note="After 18:00")
        == bo.answers(row, "approve", note="Backed up")
        == done
    )


@pytest.mark.parametrize(("word", "approved_by"), [("hold", ["bo"]), ("deny", [])])
def test_another_word_settles_it_at_once(row, ana, bo, word, approved_by):
    ana.answers(row, "approve")
    assert state(bo.answers(row, word)) == ("answered", word, approved_by)


def test_an_approval_can_be_withdrawn_until_the_row_settles(row, ana, bo):
    def withdraws(person):
        return person.request("DELETE", f"/blockers/{row.id}/approval")

    ana.answers(row, "approve")
    assert (withdraws(bo).status_code, withdraws(ana).json()["approved_by"]) == (409, [])
    assert state(bo.answers(row, "approve")) == ("open", None, ["bo"])
    ana.answers(row, "approve")
    assert (withdraws(ana).status_code, ana.reads(row).status) == (409, "answered")


@pytest.mark.parametrize("how", ["revised", "undone", "reopened by a check"])
def test_approvals_do_not_outlast_their_question_or_their_answer(agent, ana, bo, how):
    row = agent.files("Migrate", options=[{"word": "done", "approvals": 2}, "decline"])
    ana.answers(row, "done")
    if how == "revised":
        agent.edits(row, missing="And drop the old table")
    else:
        bo.answers(row, "done")
        if how == "undone":
            undo_answer(blocker_id=row.id, by=bo.model, via=Route.WEB)
        else:
            agent.checks(agent.reads(row), passed=False)
    assert tries(bo, row, "done").status_code == 409
    assert state(bo.answers(bo.reads(row), "done")) == ("open", None, ["bo"])


def test_a_repeat_keeps_the_approvals(row, agent, ana):
    ana.answers(row, "approve")
    assert agent.files("Migrate production", options=TWO, attempted=["once more"]).approved_by == ["ana"]


FIRST = {"body": "Edited", "values": {"n": 1, "key": "swordfish"}}


@pytest.mark.parametrize(
    "other",
    [
        {"body": None},
        {"body": "Edited "},
        {"values": {"n": 2, "key": "swordfish"}},
        {"values": {"n": 1, "key": "x"}},
    ],
)
def test_another_edit_value_or_secret_starts_the_count_again(agent, ana, bo, other):
    inputs = [{"name": "n", "type": "number"}, {"name": "key", "type": "secret"}]
    row = agent.files("Send it", options=TWO, body="Draft", editable=True, inputs=inputs)
    ana.answers(row, "approve", **FIRST)
    assert bo.reads(row).proposal == {"verdict": "approve", "body": "Edited", "values": {"n": 1, "key": None}}
    waiting = agent.reads(row)
    assert (waiting["values"], waiting.edited_body, Secret.objects.count()) == ({}, None, 0)
    assert state(bo.answers(row, "approve", **FIRST | other)) == ("open", None, ["bo"])
    assert state(ana.answers(row, "approve", **FIRST)) == ("open", None, ["ana"])
    done = bo.answers(row, "approve", **FIRST)
    assert (done.status, done.edited_body, done["values"]["n"]) == ("answered", "Edited", 1)
    assert agent.get(f"/blockers/{row.id}/secrets/key").json()["value"] == "swordfish"


@pytest.mark.parametrize("part", ["note", "edit", "values.id"])
@pytest.mark.parametrize("is_settled", [False, True])
def test_erasing_reaches_every_copy_of_an_approval(agent, ana, bo, admin, part, is_settled):
    row = agent.files("Send it", options=TWO, body="Draft", editable=True, inputs=["id"])
    same = {"body": "oops-edit", "values": {"id": "oops-values.id"}}
    ana.answers(row, "approve", note="oops-note", **same)
    if is_settled:
        bo.answers(row, "approve", note="Fine", **same)
        agent.closes(row)
    event = Event.objects.get(kind=Event.APPROVED)
    erase(blocker_id=row.id, event_id=event.pk, part=part, by=admin.model, via=Route.WEB)
    assert f"oops-{part}" not in str(
        [list(each.objects.values()) for each in (Blocker, BodyText, Event, Approval)]
    )
    assert bool(ana.reads(row).approved_by) == (is_settled or part == "note")


def test_erasing_an_edit_that_was_replaced_leaves_the_later_approval(agent, ana, bo, admin):
    row = agent.files("Send it", options=TWO, body="Draft", editable=True)
    ana.answers(row, "approve", body="oops")
    bo.answers(row, "approve", body="Better")
    event = Event.objects.get(kind=Event.APPROVED, actor="ana")
    erase(blocker_id=row.id, event_id=event.pk, part="edit", by=admin.model, via=Route.WEB)
    assert ana.reads(row).approved_by == ["bo"]


def test_only_approvers_answer_send_back_or_undo_and_an_admin_is_no_exception(agent, ana, bo, admin):
    row = agent.files("Refund it", options=WORDS, approvers=[" ANA ", "ana"])
    assert row.approvers == ["ana"]
    for other in (bo, admin):
        replies = [tries(other, row, "approve"), tries(other, row, "deny")]
        replies.append(other.post(f"/blockers/{row.id}/return", {"note": "No"}))
        assert {(each.status_code, each.json()["code"]) for each in replies} == {(403, "not_an_approver")}
    bo.says(row, "Anyone may ask")
    assert state(ana.answers(row, "approve")) == ("answered", "approve", ["ana"])
    with pytest.raises(Forbidden):
        undo_answer(blocker_id=row.id, by=bo.model, via=Route.WEB)


@pytest.mark.parametrize("fields", [{}, {"options": WORDS}, {"options": WORDS, "key": "k"}, {"exact": True}])
def test_an_answer_from_anyone_never_reaches_a_filing_that_names_approvers(agent, ana, bo, fields):
    loose = agent.files("Refund it", **fields)
    bo.answers(loose, loose.options[0]["word"])
    tight = agent.files("Refund it", **fields, approvers=["ana"])
    assert (tight.status, tight.approvers, tight.digest != loose.digest) == ("open", ["ana"], True)


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"approvers": ["nobody"]}, "approvers"),
        ({"approvers": ["vi"]}, "approvers"),
        ({"approvers": ["ana"], "options": TWO}, "approvers"),
        ({"options": [{"word": "go", "approvals": 3}]}, "options"),
        ({"options": [{"word": "deny", "approvals": 2}]}, "options"),
        *(({"options": [{"word": "go", "approvals": n}]}, "options[0].approvals") for n in (0, 6, True, 1.5)),
    ],
)
def test_what_could_never_be_approved_is_refused_in_a_filing_and_an_edit(
    row, agent, new_person, fields, field
):
    new_person("vi", "viewer")
    assert problem(agent.post("/blockers", {"action": "Go", **fields})) == (422, field)
    assert problem(agent.patch(f"/blockers/{row.id}", fields)) == (422, field)
    assert agent.lists() == [{name: value for name, value in row.items() if not name.endswith("body")}]


def test_a_filing_can_tighten_a_rule_and_never_loosen_it(agent, ana, bo, cy, admin, rule):
    rule(approvers=["ana", "bo", "cy"], count=2)
    loosened = agent.files(
        "One", options=[{"word": "approve", "approvals": 1}], approvers=["ana", "bo", "root"]
    )
    assert [tries(each, loosened, "approve").status_code for each in (admin, cy)] == [403, 403]
    assert [each.answers(loosened, "approve").status for each in (ana, bo)] == ["open", "answered"]
    raised = agent.files("Two", options=[{"word": "approve", "approvals": 3}])
    assert [each.answers(raised, "approve").status for each in (ana, bo, cy)] == ["open", "open", "answered"]
    assert problem(agent.post("/blockers", {"action": "Three", "approvers": ["root"]})) == (422, "approvers")


def test_a_rules_count_covers_every_word_but_a_no_and_two_words_do_not_add_up(agent, ana, bo, rule):
    rule(count=2)
    row = agent.files("Migrate", options=WORDS)
    ana.answers(row, "approve")
    assert state(bo.answers(row, "hold")) == ("open", None, ["bo"])
    assert state(ana.answers(row, "deny")) == ("answered", "deny", [])


def test_rules_hold_by_agent_project_and_kind_and_all_together(agent, new_agent, ana, bo, cy, rule):
    rule(approvers=["ana", "bo"], kinds=["Policy"])
    rule(agent=None, project="default", approvers=["bo", "cy"])
    filers = [
        (agent, "policy"),
        (agent, "infra"),
        (new_agent("b"), "policy"),
        (new_agent("c", project="x"), "policy"),
    ]
    rows = [Blocker.objects.get(pk=who.files("Go", kind=kind).id) for who, kind in filers]
    names = [" ".join(each.name for each in Team().approvers(row)) for row in rows]
    assert names == ["bo", "bo cy", "bo cy", "ana bo cy root"]


def test_a_rule_holds_at_once_for_open_rows_and_lifting_it_settles_nothing(agent, ana, bo, cy, admin, rule):
    row = agent.files("Migrate", options=WORDS)
    rule(count=2)
    ana.answers(row, "approve")
    strict = rule(count=2, approvers=["bo", "cy"])
    assert state(bo.answers(row, "approve")) == ("open", None, ["bo"])
    remove_rule(rule_id=strict.pk, by=admin.model, via=Route.WEB)
    assert (agent.reads(row).status, agent.reads(row).approvals_needed) == ("open", 1)
    assert state(bo.answers(row, "approve")) == ("answered", "approve", ["bo"])


def test_an_approval_and_its_note_still_count_after_the_rule_is_lifted(agent, ana, bo, admin, rule):
    row, strict = agent.files("Migrate", options=WORDS), rule(count=2)
    ana.answers(row, "approve", note="After 18:00")
    remove_rule(rule_id=strict.pk, by=admin.model, via=Route.WEB)
    target = Target(row.id, row.revision)
    approving.answer(target, "approve", by=bo.model)
    assert state(done := agent.reads(row)) == ("answered", "approve", ["ana", "bo"])
    assert done.note == "ana: After 18:00"


@pytest.mark.parametrize(
    "how", [{}, {"count": 6}, {"count": 2, "approvers": ["ana"]}, {"count": 2, "kinds": ["odd"]}]
)
def test_a_rule_that_does_nothing_or_cannot_be_met_is_refused(ana, rule, how):
    with pytest.raises(Invalid):
        rule(**how)


def test_only_an_admin_sets_a_rule(agent, ana):
    with pytest.raises(Forbidden):
        set_rule(agent=agent.model, approvers=["ana"], by=ana.model, via=Route.WEB)


@pytest.mark.parametrize("how", ["deactivated", "made a viewer"])
def test_someone_who_leaves_loses_their_approval_for_good(row, ana, bo, admin, how):
    ana.answers(row, "approve")
    about = {"person_id": ana.model.pk, "by": admin.model, "via": Route.WEB}
    if how == "deactivated":
        deactivate_person(**about)
        reactivate_person(**about)
    else:
        set_role(role=Role.VIEWER, **about)
        set_role(role=Role.RESPONDER, **about)
    assert state(bo.answers(row, "approve")) == ("open", None, ["bo"])
    assert "of ana" in Event.objects.get(kind=Event.APPROVAL_VOIDED).detail


def test_a_row_that_can_no_longer_be_approved_is_found_and_a_rule_alone_refuses_no_filing(
    agent, new_agent, ana, bo, admin, rule
):
    rule(approvers=["ana", "bo"], count=2)
    named = new_agent("other").files("Sign it", approvers=["ana"])
    assert Team().rows_that_cannot_be_approved() == []
    deactivate_person(person_id=ana.model.pk, by=admin.model, via=Route.WEB)
    ruled = agent.files("Migrate")
    assert Team().rows_that_cannot_be_approved() == [
        (named.id, "nobody may answer it"),
        (ruled.id, "it needs 2 approvals, and only bo may give one"),
    ]


def test_a_word_that_needs_several_cannot_stand(row, ana):
    assert problem(tries(ana, row, "approve", standing="1d")) == (422, "standing")
    assert ana.reads(row).approved_by == []


@pytest.mark.parametrize("how", [{"count": 2}, {"approvers": ["bo"]}])
def test_a_rule_ends_the_standing_answers_that_it_forbids_for_good(agent, ana, bo, admin, rule, how):
    agent.closes(ana.answers(agent.files("Deploy", options=WORDS), "approve", standing="1d"))
    assert agent.files("Deploy", options=WORDS).standing
    remove_rule(rule_id=rule(**how).pk, by=admin.model, via=Route.WEB)
    assert agent.files("Deploy", options=WORDS).status == "open"


def test_a_row_moves_from_the_list_of_one_who_approved_to_those_of_the_others(agent, ana, bo, cy):
    row = agent.files("Migrate production", options=TWO, approvers=["ana", "bo"], assignee="ana")

    def lists():
        return [Blocker.objects.filter(waiting_for(each.model)).count() for each in (ana, bo, cy)]

    assert lists() == [1, 0, 0]
    ana.answers(row, "approve")
    assert lists() == [0, 1, 0]
    bo.answers(row, "approve")
    assert "by ana and bo." in tries(cy, row, "hold").text + tries(ana, row, "hold").text


def test_a_rule_that_leaves_too_few_people_beside_another_is_refused(rule, ana, bo):
    rule(approvers=["ana", "bo"], kinds=["infra", "policy"])
    rule(agent=None, project="default", approvers=["root"], kinds=["auth"])
    rule(agent=None, project="elsewhere", approvers=["root"])
    with pytest.raises(Invalid, match="the one for the agent atlas"):
        rule(agent=None, project="default", approvers=["root"], kinds=["infra"])
    assert len(Team().rules) == 3


def test_the_brief_says_when_a_rows_approvers_are_away_or_gone(agent, ana, bo, admin):
    agent.files("Migrate production", approvers=["ana"])
    until = timezone.now() + timedelta(days=3)
    set_away(person_id=ana.model.pk, until=until, by=admin.model, via=Route.WEB)
    assert f"Its approvers are away until {until:%Y-%m-%d}" in str(agent.brief())
    deactivate_person(person_id=ana.model.pk, by=admin.model, via=Route.WEB)
    assert "nobody may answer it. Revise its `approvers` or withdraw it" in str(agent.brief())
