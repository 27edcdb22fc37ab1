import json
import threading
from datetime import datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from inbox.blockers.actions import filing, standing
from inbox.blockers.actions.answering import give_verdict, undo_answer
from inbox.blockers.actions.erasing import erase
from inbox.blockers.actions.pruning import prune_evidence
from inbox.blockers.rules.bodies import FilingBody
from inbox.core.errors import Conflict, Forbidden
from inbox.core.inputs import read
from inbox.core.vocabulary import Route
from inbox.fleet.actions.agents import revoke_token, rotate_token, token_version
from inbox.models import Blocker, Event, Filer, Message, Receipt, Role, StandingAnswer
from inbox.operations.metrics import recent_times_to_verdict
from inbox.people.actions.people import deactivate_person, reactivate_person, set_role
from tests.support.callers import problem
from tests.support.pictures import picture_bytes

PROMPT = {
    "action": "Run a command in shop",
    "kind": "policy",
    "exact": True,
    "options": ["allow", "deny"],
    "body": "make test",
    "body_format": "text",
    "editable": True,
}


def asks(agent, **more):
    return agent.files(**PROMPT | {"key": f"call-{Blocker.objects.count()}"} | more)


def uses(agent, headers=None, **more):
    return agent.post("/standing/use", PROMPT | more, headers=headers)


def listed(person):
    return person.get("/standing").raise_for_status().json()["items"]


def verdict(person, row, word="allow", **more):
    return person.post(f"/blockers/{row.id}/verdict", {"verdict": word, "revision": row.revision, **more})


@pytest.fixture
def given(agent, person, clock):
    """The row on which Ana allowed the prompt for a week."""
    return person.answers(asks(agent), "allow", note="Tests are fine", standing="7d")


def test_the_same_question_comes_back_answered_for_every_instance(given, agent, person):
    row = asks(agent.as_instance("worktree-2"), attempted=[{"command": "another log"}])

    assert (row.status, row.verdict, row.note) == ("answered", "allow", "Tests are fine")
    assert (row.answered_by, row.standing, given.standing, row.advice) == ("ana", True, False, [])
    assert row.asked_digest == row.digest == given.digest
    assert list(Event.objects.filter(blocker=row.id).order_by("pk").values_list("kind", "actor", "via")) == [
        ("filed", "atlas/worktree-2", "api"),
        ("answered", "ana", "standing"),
        ("collected", "atlas/worktree-2", "api"),
    ]
    (item,) = listed(person)
    expected = {"agent": "atlas", "body": "make test", "verdict": "allow", "given_by": "ana", "uses": 1}
    assert item | expected == item
    span = datetime.fromisoformat(item["expires_at"]) - datetime.fromisoformat(item["given_at"])
    assert span == timedelta(days=7)


def test_anything_else_reaches_a_person(given, agent, new_agent):
    others = [
        {"body": "make  test"},
        {"action": "Run a command in Shop"},
        {"item": "SHOP-1"},
        {"missing": "as root"},
        {"options": ["deny", "allow"]},
        {"urgent": True},
    ]
    rows = [asks(new_agent("other")), *(asks(agent, **other) for other in others)]
    assert {(row.status, row.standing) for row in rows} == {("open", False)}


def test_a_masked_secret_is_part_of_the_question(agent, person):
    person.answers(asks(agent, body=f"gh auth ghp_{'a1' * 18}"), "allow", standing="1d")
    assert [asks(agent, body=f"gh auth ghp_{end * 18}").standing for end in ("a1", "b2")] == [True, False]


def test_rows_that_are_open_or_revised_into_it_are_left_to_people(agent, person):
    waiting, revised = asks(agent, key="a"), asks(agent, key="b", body="make lint")
    person.answers(asks(agent), "allow", standing="1d")

    again = [asks(agent, key="a"), asks(agent, key="b")]

    assert [(row.id, row.status) for row in again] == [(waiting.id, "open"), (revised.id, "open")]
    assert problem(verdict(person, revised, standing="30d")) == (409, "revision")
    assert uses(agent, key="a").json()["code"] == "not_covered"
    assert person.reads(waiting).repeats == 1


@pytest.mark.parametrize(
    ("filed", "answered", "cause"),
    [
        ({"urgent": True}, {}, "an urgent row"),
        ({"kind": "refusal"}, {}, "a refusal"),
        ({"inputs": [{"name": "id"}]}, {"values": {"id": "7"}}, "a row with inputs"),
        ({"attachments": True}, {}, "a row with attachments"),
        ({}, {"body": "make test-slow"}, "an edit"),
        ({"options": []}, {"word": "done"}, '"done", which says that work has been done'),
        ({"options": [{"word": "allow", "fixes": True}]}, {}, "work has been done"),
        ({}, {"standing": "91d"}, "at most 90d"),
        ({}, {"standing": "7"}, "a duration with a unit"),
    ],
)
def test_what_cannot_stand_is_refused_whole(new_agent, person, filed, answered, cause):
    agent = new_agent("atlas", callback_url="http://127.0.0.1:9/")
    if "attachments" in filed:
        filed = {"attachments": [agent.uploads(picture_bytes())]}
    row = asks(agent, **filed)
    before = person.reads(row), Event.objects.count(), Message.objects.count()

    refusal = verdict(person, row, **{"standing": "1d"} | answered)

    assert problem(refusal) == (422, "standing")
    assert cause in refusal.json()["detail"]
    assert (person.reads(row), Event.objects.count(), Message.objects.count()) == before
    assert listed(person) == []


def test_an_editable_body_sent_back_unchanged_is_no_edit(agent, person):
    person.answers(asks(agent), "allow", body="make test", standing="90d")
    assert asks(agent).standing


def test_the_inboxs_own_rows_are_never_covered(given, agent, person):
    body = read(FilingBody, PROMPT | {"key": "silent"})
    row = filing.file_blocker(filer=Filer(agent.model), body=body, via=Route.ENGINE).blocker
    assert row.is_open
    assert "the inbox filed itself" in verdict(person, person.reads(row.pk), standing="1d").json()["detail"]


def test_it_expires_and_can_be_given_again(given, agent, person, clock):
    clock.skip(days=6, hours=23, minutes=59)
    assert asks(agent).standing
    clock.skip(minutes=1)
    late = asks(agent)
    assert (late.status, listed(person)) == ("open", [])

    person.answers(late, "deny", standing="1d")

    assert asks(agent).verdict == "deny"
    assert StandingAnswer.objects.earliest("pk").why_ended == "it expired"


def test_any_responder_can_revoke_it_and_its_uses_stay_answered(given, agent, person, new_person):
    used, (item,), bo = asks(agent), listed(person), new_person("bo")

    replies = [bo.request("DELETE", f"/standing/{n}") for n in (item["id"], item["id"], 10**30)]

    assert [reply.status_code for reply in replies] == [200, 200, 404]
    assert (asks(agent).status, agent.reads(used).verdict, listed(person)) == ("open", "allow", [])
    assert [event.actor for event in Event.objects.filter(kind=Event.STANDING_ENDED)] == ["bo"]
    with pytest.raises(Conflict, match="collected"):
        undo_answer(blocker_id=used.id, by=person.model, via=Route.WEB)


def test_a_standing_no_makes_one_row_a_day_and_ends_when_it_is_revoked(agent, person, clock):
    person.answers(agent.files("Buy a licence"), "decline", standing="30d")
    agent.brief()
    clock.skip(days=2)
    used, again = agent.files("Buy a licence"), agent.files("Buy a licence")
    assert (used.standing, used.verdict, again.id) == (True, "decline", used.id)

    person.request("DELETE", f"/standing/{listed(person)[0]['id']}")

    assert agent.files("Buy a licence").status == "open"


def test_undoing_the_answer_ends_it(given, agent, person):
    undo_answer(blocker_id=given.id, by=person.model, via=Route.WEB)
    person.answers(person.reads(given), "allow")
    assert (asks(agent).status, listed(person)) == ("open", [])


def test_a_second_one_replaces_the_first(agent, person, new_person):
    first, second = asks(agent), asks(agent)
    person.answers(first, "allow", standing="30d")
    new_person("bo").answers(second, "allow", standing="1d")
    undo_answer(blocker_id=first.id, by=person.model, via=Route.WEB)
    assert (asks(agent).answered_by, [item["blocker"] for item in listed(person)]) == ("bo", [second.id])


@pytest.mark.parametrize(
    ("answer", "stands"),
    [
        (lambda bo, row: bo.answers(row, "allow"), True),
        (lambda bo, row: bo.answers(row, "deny"), False),
        (lambda bo, row: bo.answers(row, "allow", body="make lint"), False),
        (lambda bo, row: bo.sends_back(row, "Not during the freeze"), False),
    ],
)
def test_a_person_who_answers_otherwise_ends_it(given, agent, new_person, answer, stands):
    answer(new_person("bo"), asks(agent, urgent=True))
    assert asks(agent).standing is stands


def test_the_same_verdict_twice_neither_extends_nor_revives_it(agent, person, clock):
    row = asks(agent)
    person.answers(row, "allow", standing="7d")
    before = listed(person)
    clock.skip(hours=1)

    statuses = [verdict(person, row, standing=span).status_code for span in ("7d", "1w", "", "30d")]
    assert (statuses, listed(person)) == ([200, 200, 200, 409], before)

    person.request("DELETE", f"/standing/{before[0]['id']}")
    assert (verdict(person, row, standing="7d").status_code, listed(person)) == (200, [])


@pytest.mark.parametrize("how", ["demoted", "deactivated"])
def test_it_lapses_for_good_when_its_giver_may_no_longer_answer(given, agent, person, admin, how):
    change = {"person_id": person.model.pk, "by": admin.model, "via": Route.WEB}
    if how == "demoted":
        set_role(role=Role.VIEWER, **change)
        set_role(role=Role.RESPONDER, **change)
    else:
        deactivate_person(**change)
        reactivate_person(**change)
    assert (asks(agent).status, listed(admin)) == ("open", [])


def test_a_request_from_just_before_a_demotion_gives_none(agent, person, admin):
    row = asks(agent)
    set_role(person_id=person.model.pk, role=Role.VIEWER, by=admin.model, via=Route.WEB)
    with pytest.raises(Forbidden):
        give_verdict(
            blocker_id=row.id, word="allow", revision=1, by=person.model, via=Route.API, standing_for="1d"
        )
    assert listed(admin) == []


def test_it_outlasts_a_new_token_but_not_a_revoked_one(given, agent, admin):
    waiting = asks(agent, body="make lint")
    change = {"agent_id": agent.model.pk, "by": admin.model, "via": Route.WEB}
    rotate_token(replaces=token_version(agent.model.token_hash), **change)
    assert len(listed(admin)) == 1
    revoke_token(**change)
    assert problem(verdict(admin, waiting, standing="1d")) == (422, "standing")
    assert listed(admin) == []


@pytest.mark.parametrize("erased_on", [0, 1], ids=["the row that gave it", "a use"])
def test_erasing_its_note_reaches_every_copy(given, agent, admin, erased_on):
    rows = [given, asks(agent), asks(agent)]
    event = Event.objects.get(blocker=rows[erased_on].id, kind=Event.ANSWERED)

    erase(blocker_id=event.blocker_id, event_id=event.pk, part="note", by=admin.model, via=Route.WEB)

    stored = [list(model.objects.values()) for model in (Blocker, Event, StandingAnswer)]
    assert "Tests are fine" not in json.dumps(stored, default=str)
    told = Event.objects.filter(kind=Event.ERASED).values_list("blocker", flat=True)
    assert sorted(told) == [row.id for row in rows]
    assert (asks(agent).note, admin.reads(rows[2]).verdict) == ("[erased]", "allow")


def test_pruning_keeps_it_and_its_question(given, agent, person, clock, configure):
    configure(prune_evidence_after=timedelta(days=1))
    agent.closes(given)
    before = listed(person)
    clock.skip(days=2)
    prune_evidence(clock.now)
    assert Blocker.objects.get(pk=given.id).pruned_at
    assert listed(person) == before
    assert asks(agent).standing


def test_a_use_needs_no_room_and_tells_only_the_agent(new_agent, person, configure):
    agent = new_agent("atlas", callback_url="http://127.0.0.1:9/")
    person.answers(asks(agent), "allow", standing="1d")
    configure(max_open_per_agent=1)
    first = agent.files("Sign the lease")
    Message.objects.all().delete()

    row = asks(agent, impact="CRITICAL", depends_on=[first.id])

    assert (row.standing, row.depends_on) == (True, [first.id])
    assert [(each.channel, each.payload["blocker"]) for each in Message.objects.all()] == [
        ("callback", row.id)
    ]
    assert uses(agent, body="make lint").status_code == 404


def test_the_use_route_stores_nothing_unless_it_is_covered(agent, person):
    key, events = {"Idempotency-Key": "one"}, Event.objects.count()
    refusal = uses(agent, key)
    assert (refusal.status_code, refusal.json()["code"]) == (404, "not_covered")
    assert (Blocker.objects.count(), Receipt.objects.count(), Event.objects.count()) == (0, 0, events)

    person.answers(asks(agent), "allow", standing="1d")
    first = uses(agent.as_instance("two"), key)
    assert uses(agent, urgent=True).status_code == 404
    person.request("DELETE", f"/standing/{listed(person)[0]['id']}")
    retried = uses(agent.as_instance("two"), key)

    assert (first.status_code, retried.status_code, retried.json()) == (201, 200, first.json())
    assert (first.json()["standing"], first.json()["asked_digest"]) == (True, first.json()["digest"])


def test_a_failure_halfway_leaves_no_use(given, agent, person, monkeypatch):
    monkeypatch.setattr(filing.hooks, "answered", lambda row: 1 / 0)
    assert uses(agent, key="k").status_code == 500
    assert (Blocker.objects.count(), listed(person)[0]["uses"]) == (1, 0)


def test_uses_do_not_count_as_fast_answers(given, agent, clock):
    asks(agent)
    assert len(recent_times_to_verdict(clock.now)) == 1


@pytest.mark.parametrize(("more", "queries"), [({}, 1), ({"kind": "refusal"}, 0), ({"key": "open"}, 0)])
def test_filing_looks_once_for_a_new_row_that_could_be_covered(agent, more, queries):
    asks(agent, key="open")
    with CaptureQueriesContext(connection) as made:
        asks(agent, **more)
    assert sum('FROM "inbox_standinganswer"' in query["sql"] for query in made) == queries


@pytest.mark.django_db(transaction=True)
def test_no_filing_uses_it_after_a_revocation_has_returned(given, agent, person, monkeypatch):
    has_found_it, is_revoked, seen = threading.Event(), threading.Event(), []
    standing_id, keep_carried = listed(person)[0]["id"], filing.keep_carried

    def pause(*arguments):
        has_found_it.set()
        seen.append(is_revoked.wait(0.3))
        keep_carried(*arguments)

    def revoke():
        has_found_it.wait(10)
        standing.revoke(standing_id=standing_id, by=person.model, via=Route.API)
        is_revoked.set()
        connection.close()

    monkeypatch.setattr(filing, "keep_carried", pause)
    (revoking := threading.Thread(target=revoke)).start()
    in_flight = asks(agent)
    revoking.join()

    assert (in_flight.standing, seen) == (True, [False])
    assert asks(agent).status == "open"
