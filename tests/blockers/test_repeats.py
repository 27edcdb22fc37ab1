import pytest

from inbox.models import Blocker


def test_filings_that_differ_only_by_timestamp_are_one_row_that_keeps_its_age(agent, clock):
    first = agent.files("Deploy failed at 2026-06-02T11:00:00Z", missing="a key")
    clock.skip(days=1)
    reply = agent.post(
        "/blockers", {"action": "deploy  failed at 2026-06-03T11:00:07Z (attempt 2)", "attempted": ["x"]}
    )
    row = reply.json()
    assert (reply.status_code, row["id"], row["repeats"], row["revision"]) == (200, first.id, 1, 1)
    assert (row["filed_at"], row["missing"]) == (first.filed_at, "a key")
    assert row["attempted"] == [{"command": "x", "output": ""}]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"action": "Refund order 1234"}, {"action": "Refund order 1235"}),
        ({"item": "A-1"}, {"item": "A-2"}),
        ({"key": "a"}, {"key": "b"}),
        ({"key": "token=" + "a1" * 10}, {"key": "token=" + "b2" * 10}),
        ({"action": "Revoke ghp_" + "a1" * 18}, {"action": "Revoke ghp_" + "b2" * 18}),
        ({"options": [{"word": "pay", "meaning": "10"}]}, {"options": [{"word": "pay", "meaning": "99"}]}),
        (
            {"action": "Publish at 10:00:00", "kind": "policy"},
            {"action": "Publish at 11:00:00", "kind": "policy"},
        ),
    ],
)
def test_different_questions_are_different_rows(agent, one, other):
    assert agent.files(**{"action": "Help", **one}).id != agent.files(**{"action": "Help", **other}).id


def test_each_agent_and_instance_has_its_own_row(agent, new_agent):
    rows = [
        caller.files("Help", key="k") for caller in (agent, agent.as_instance("w-3"), new_agent("boreas"))
    ]
    assert [row.agent for row in rows] == ["atlas", "atlas/w-3", "boreas"]
    assert len({row.id for row in rows}) == 3


def test_a_repeat_raises_impact_and_urgency_but_never_lowers_them(agent):
    agent.files("Help")
    agent.files("Help", impact="HIGH", urgent=True)
    row = agent.files("Help", impact="PREREQ")
    assert (row.impact, row.urgent) == ("HIGH", True)


def test_what_a_person_has_set_stands(agent):
    row = agent.files("Help")
    Blocker.objects.update(impact_set_by_person=True, urgent_set_by_person=True)
    for after in (
        agent.files("Help", impact="HIGH", urgent=True),
        agent.edits(row, impact="HIGH", urgent=True),
    ):
        assert (after.impact, after.urgent) == ("MEDIUM", False)


def test_a_changed_question_revises_an_open_row_and_refuses_the_old_answer(agent, person):
    first = agent.files("Refund 10 EUR", key="refund", options=["pay"])
    second = agent.files("Refund 900 EUR", key="refund", options=["pay"])
    assert (second.id, second.revision, second.action) == (first.id, 2, "Refund 900 EUR")
    assert person.post(f"/blockers/{first.id}/verdict", {"verdict": "pay"}).json()["code"] == "stale_revision"
    person.answers(second, "pay")
    third = agent.files("Refund 5000 EUR", key="refund", options=["pay"])
    assert (third.id != first.id, third.status, third.earlier) == (True, "open", None)


def test_an_approval_is_handed_out_once(agent, person):
    row = agent.files("Deploy", options=["go", "stay"])
    person.answers(row, "go")
    repeat = agent.files("Deploy", options=["go", "stay"])
    assert (repeat.id, repeat.verdict, repeat.guidance) == (row.id, "go", "act")
    again = agent.files("Deploy", options=["go", "stay"])
    assert (again.status, again.verdict) == ("open", None)
    assert again.earlier == again.earlier | {"id": row.id, "verdict": "go", "answered_by": "ana"}


@pytest.fixture(params=["declined", "sent back"])
def refused(request, agent, person, clock):
    row = agent.files("Buy a domain", missing="a card")
    person.answers(row, "Decline") if request.param == "declined" else person.sends_back(row, "Not now")
    return agent.closes(row)


def test_a_no_absorbs_its_repeats_for_a_day(agent, refused, clock):
    clock.skip(hours=23)
    assert agent.files("Buy a domain", missing="A card").id == refused.id
    clock.skip(hours=2)
    assert agent.files("Buy a domain", missing="a card").earlier["id"] == refused.id


@pytest.mark.parametrize("news", [{"urgent": True}, {"missing": "a card, before Friday"}])
def test_a_no_does_not_absorb_news(agent, refused, news):
    assert agent.files("Buy a domain", **news).status == "open"


def test_a_retry_is_harmless_whatever_became_of_the_row(agent, person):
    def send(**more):
        return agent.post("/blockers", {"action": "Deploy", **more}, headers={"Idempotency-Key": '"k1"'})

    row = send().json()
    person.answers(row["id"], "done")
    agent.closes(row["id"])
    retry = send(filed_at="2026-01-01")
    assert retry.status_code == 200
    assert retry.json() == retry.json() | {"id": row["id"], "repeats": 0, "status": "closed"}
    assert send(impact="HIGH").json()["field"] == "Idempotency-Key"
    other = agent.as_instance("two").post(
        "/blockers", {"action": "Deploy"}, headers={"Idempotency-Key": "k1"}
    )
    assert other.status_code == 201


def test_a_retry_that_is_named_as_a_moment_is_no_part_of_the_question(agent):
    assert agent.files("Deploy on retry 3 needs a key").id == agent.files("Deploy on retry 4 needs a key").id
