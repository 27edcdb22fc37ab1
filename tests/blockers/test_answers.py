import pytest

from inbox.blockers.actions.answering import undo_answer
from inbox.core.errors import Conflict
from inbox.core.vocabulary import Route
from inbox.models import Event, Person


def undo(person, row):
    return undo_answer(blocker_id=row.id, by=person.model, via=Route.WEB)


def test_a_verdict_reaches_the_agent_and_stays_until_it_closes_the_row(agent, person):
    row = agent.files("Ship?", options=["Ship", "hold"])
    assert person.answers(row, "SHIP", note="after lunch").collected_at is None
    for _ in range(2):
        read = agent.reads(row)
        assert (read.verdict, read.note, read.answered_by, read.guidance) == (
            "Ship",
            "after lunch",
            "ana",
            "act",
        )
        assert "after lunch" in agent.brief()
    closed = agent.closes(row, note="shipped")
    assert (closed.status, closed.verdict, closed.guidance) == ("closed", "Ship", "none")
    assert "after lunch" not in agent.brief()
    kinds = Event.objects.filter(blocker=row.id).order_by("pk").values_list("kind", flat=True)
    assert list(kinds) == ["filed", "answered", "collected", "closed"]


def test_the_first_answer_wins(agent, person, new_person):
    row = agent.files("Ship?", options=["ship", "hold"])
    person.answers(row, "ship")
    assert person.answers(row, "Ship").verdict == "ship"
    for who, word in ((person, "hold"), (new_person("bo"), "ship")):
        late = who.post(f"/blockers/{row.id}/verdict", {"verdict": word})
        assert (late.status_code, late.json()["detail"]) == (
            409,
            f'#{row.id} was already answered "ship" by ana.',
        )


def test_a_wrong_word_lists_the_right_ones(agent, person):
    reply = person.post(f"/blockers/{agent.files('Sign').id}/verdict", {"verdict": "ok"})
    assert (reply.status_code, reply.json()["field"]) == (422, "verdict")
    assert "done, decline" in reply.json()["detail"]


def test_sending_back_needs_words_and_gives_no_verdict(agent, person):
    row = agent.files("Ship?")
    assert person.post(f"/blockers/{row.id}/return", {"note": " "}).json()["field"] == "note"
    assert person.sends_back(row, "Ask legal") == person.sends_back(row, "Ask legal")
    read = agent.reads(row)
    assert (read.status, read.verdict, read.note, read.guidance) == ("returned", None, "Ask legal", "act")


def test_silence_is_never_consent(agent, clock):
    row = agent.files("Ship?", options=["ship"], recommended="ship")
    clock.advance(days=400)
    assert agent.reads(row) == row


def test_an_answer_can_be_undone_and_the_old_revision_is_then_stale(agent, person):
    row = agent.files("Ship?")
    person.answers(row, "done", note="oops")
    person.reads(row)
    undo(person, row)
    assert agent.reads(row) == row | {"revision": 2}
    assert person.post(f"/blockers/{row.id}/verdict", {"verdict": "done"}).status_code == 409


@pytest.mark.parametrize(
    "route",
    [
        lambda agent, row: agent.reads(row),
        lambda agent, row: agent.lists(status="all"),
        lambda agent, row: agent.brief(),
        lambda agent, row: agent.files("Ship?", item="X"),
        lambda agent, row: agent.get("/readiness", item="X"),
        lambda agent, row: agent.checks(row, passed=False),
        lambda agent, row: agent.closes(row),
    ],
)
def test_any_route_that_shows_the_answer_collects_it(agent, person, route):
    row = agent.files("Ship?", item="X")
    person.answers(row, "done")
    route(agent.as_instance("other"), agent.as_instance("other").files("Ship?", item="X"))
    assert person.reads(row).collected_at is None
    route(agent, row)
    with pytest.raises(Conflict, match="collected"):
        undo(person, row)


def test_only_one_claim_takes_an_approval(agent, person):
    def claim(name):
        return agent.post(f"/blockers/{row.id}/close", {"claim": name}).status_code

    row = agent.files("Ship?")
    assert claim("early") == 409
    person.answers(row, "done")
    assert [claim("one"), claim("two"), claim("one")] == [200, 409, 200]
    assert agent.post(f"/blockers/{row.id}/close").status_code == 200


def test_a_withdrawn_row_cannot_be_answered(agent, person):
    row = agent.closes(agent.files("Ship?"))
    assert "withdrew" in person.post(f"/blockers/{row.id}/verdict", {"verdict": "done"}).json()["detail"]


def test_each_token_can_do_only_its_part(agent, new_agent, person, new_person):
    row = agent.files("Ship?")
    verdict = (f"/blockers/{row.id}/verdict", {"verdict": "done"})
    viewer = new_person("vic", "viewer")
    assert [who.post(*verdict).status_code for who in (agent, viewer)] == [403, 403]
    assert person.post("/blockers", {"action": "Help"}).status_code == 403
    for stranger in (new_agent("boreas"), agent.as_instance("two")):
        assert stranger.get(f"/blockers/{row.id}").json() == stranger.get("/blockers/987654").json()
        assert stranger.post(f"/blockers/{row.id}/close", {}).status_code == 404
        assert stranger.post("/blockers", {"action": "Mine", "depends_on": [row.id]}).status_code == 422
        assert stranger.lists(agent="atlas") == []
    assert viewer.reads(row) == row
    Person.objects.update(is_active=False)
    assert person.post(*verdict).status_code == 401


@pytest.mark.parametrize("header", [b"b%C3%BCro", "büro".encode(), "büro".encode("latin-1")])
def test_an_instance_may_be_named_in_any_script(agent, header):
    assert agent.request("GET", "/me", headers={"Blocker-Instance": header}).json()["agent"] == "atlas/büro"


def test_the_same_word_with_a_new_note_is_refused_rather_than_the_note_lost(agent, person):
    row = agent.files("Ship it", options=["ship", "hold"])
    for note in ("Staging first", " Staging first ", None):
        assert person.answers(row, "ship", note=note).note == "Staging first"
    late = person.post(f"/blockers/{row.id}/verdict", {"verdict": "ship", "note": "Not on Friday"})
    assert late.status_code == 409
    assert "This note was not added" in late.json()["detail"]
