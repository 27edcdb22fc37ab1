"""Secret inputs, and erasing what should not have been typed."""

import pytest

from inbox.blockers.actions.answering import undo_answer
from inbox.blockers.actions.erasing import erase
from inbox.core.errors import Conflict, Forbidden, NotFound
from inbox.core.vocabulary import Route
from inbox.models import Blocker, BodyText, Event, Secret

KEY = "-----BEGIN KEY-----\nswordfish\n-----END KEY-----"
ASK = {"inputs": [{"name": "key", "type": "secret"}]}


@pytest.fixture
def row(agent, person, clock):
    return person.answers(agent.files("Give me the key", **ASK), "done", values={"key": KEY})


def secret(caller, row):
    reply = caller.get(f"/blockers/{row.id}/secrets/key")
    return reply.json().get("value", reply.status_code)


def everything_stored():
    return str([list(model.objects.values()) for model in (Blocker, BodyText, Event, Secret)])


def test_only_the_filer_reads_it_until_the_row_closes(row, agent, person, new_agent):
    others = (person, new_agent("other"), agent.as_instance("copy"))
    assert [secret(caller, row) for caller in (*others, agent, agent)] == [403, 404, 404, KEY, KEY]
    assert row["values"] == {"key": None}
    assert "swordfish" not in str([row, agent.lists(), agent.brief(), everything_stored()])
    assert Event.objects.filter(kind=Event.SECRET_READ).count() == 1
    agent.closes(row)
    assert (secret(agent, row), Secret.objects.count()) == (404, 0)


def test_an_undo_wipes_it_and_a_reading_ends_the_chance_to_undo(row, agent, person):
    undo_answer(blocker_id=row.id, by=person.model, via=Route.WEB)
    assert secret(agent, row) == 404
    person.answers(person.reads(row), "done", values={"key": "second"})
    assert secret(agent, row) == "second"
    with pytest.raises(Conflict):
        undo_answer(blocker_id=row.id, by=person.model, via=Route.WEB)


def test_a_second_answer_with_another_secret_is_refused(row, agent, person):
    path = f"/blockers/{row.id}/verdict"
    replies = [person.post(path, {"verdict": "done", "values": {"key": key}}) for key in (KEY, "other")]
    assert ([reply.status_code for reply in replies], secret(agent, row)) == ([200, 409], KEY)


@pytest.mark.parametrize("engine_runs", [True, False])
@pytest.mark.parametrize(("was_read", "status"), [(False, "open"), (True, "answered")])
def test_it_goes_after_a_day_and_is_asked_for_again_if_unread(
    row, agent, clock, engine_runs, was_read, status
):
    clock.advance(hours=23)
    if was_read:
        assert secret(agent, row) == KEY
    (clock.advance if engine_runs else clock.skip)(hours=1)
    assert Secret.objects.count() == (not engine_runs)
    assert (secret(agent, row), agent.reads(row).status, Secret.objects.count()) == (404, status, 0)


def test_it_cannot_be_read_without_the_secret_key(row, agent, settings):
    settings.SECRET_KEY = "another"
    assert (secret(agent, row), agent.reads(row).status) == (404, "open")


def test_a_lost_secret_that_was_asked_for_again_makes_no_second_row(row, agent, clock):
    agent.reads(row)
    twin = agent.files("Give me the key", **ASK)
    clock.advance(days=1)
    assert [each.id for each in agent.lists(status="open")] == [twin.id]


@pytest.fixture
def slip(agent, person):
    row = agent.files("Send it", body="Hello", editable=True, inputs=["id"])
    person.says(row, "oops-message")
    return person.answers(row, "done", note="oops-note", body="oops-edit", values={"id": "oops-values.id"})


def erases(admin, row, part):
    event = Event.objects.get(blocker=row.id, kind=Event.ASKED if part == "message" else Event.ANSWERED)
    erase(blocker_id=row.id, event_id=event.pk, part=part, by=admin.model, via=Route.WEB)


@pytest.mark.parametrize(
    ("part", "status"),
    [("note", "answered"), ("message", "answered"), ("edit", "open"), ("values.id", "open")],
)
def test_an_erased_part_is_gone_and_an_answer_that_rested_on_it_is_asked_again(slip, admin, part, status):
    erases(admin, slip, part)
    assert f"oops-{part}" not in everything_stored()
    assert admin.reads(slip).status == status
    assert Event.objects.get(kind=Event.ERASED).actor == "root"
    with pytest.raises(NotFound):
        erases(admin, slip, part)


@pytest.mark.parametrize(("part", "status"), [("note", "answered"), ("edit", "open"), ("values.id", "open")])
@pytest.mark.parametrize("which", ["first", "last"])
def test_erasing_reaches_an_answer_that_was_undone_and_given_again(slip, person, admin, part, status, which):
    undo_answer(blocker_id=slip.id, by=person.model, via=Route.WEB)
    again = {"note": "oops-note", "body": "oops-edit", "values": {"id": "oops-values.id"}}
    person.answers(person.reads(slip), "done", **again)
    event = getattr(Event.objects.filter(kind=Event.ANSWERED).order_by("pk"), which)()
    erase(blocker_id=slip.id, event_id=event.pk, part=part, by=admin.model, via=Route.WEB)
    assert f"oops-{part}" not in everything_stored()
    assert admin.reads(slip).status == status


def test_only_an_admin_erases(slip, person):
    with pytest.raises(Forbidden):
        erases(person, slip, "note")


def test_a_claim_that_is_replayed_never_takes_the_mark_for_the_value(slip, agent, admin):
    agent.closes(slip, claim="mine")
    erases(admin, slip, "values.id")
    assert "oops-values.id" not in everything_stored()
    assert agent.post(f"/blockers/{slip.id}/close", {"claim": "mine"}).status_code == 409


@pytest.mark.parametrize(("passed", "status"), [(False, "open"), (True, "closed")])
def test_a_check_counts_only_once_the_secret_has_been_read(row, agent, passed, status):
    agent.reads(row)
    assert agent.checks(row, passed=passed).status == "answered"
    assert secret(agent, row) == KEY
    assert agent.checks(row, passed=passed).status == status
