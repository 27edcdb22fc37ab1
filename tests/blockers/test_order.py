import random

from hypothesis import given, settings
from hypothesis import strategies as st

from inbox.blockers.rules import order
from inbox.models import Blocker


def actions(caller, **params):
    return [row.action for row in caller.lists(**params)]


def test_impact_then_age_and_urgent_rows_keep_their_place(agent):
    agent.files("new medium", filed_at="2026-05-09", urgent=True)
    agent.files("prereq", impact="PREREQ", filed_at="2026-01-01")
    agent.files("high", impact="HIGH", filed_at="2026-05-01")
    agent.files("old medium", filed_at="2026-05-02")
    agent.files("critical", impact="CRITICAL")
    assert actions(agent) == ["critical", "high", "old medium", "new medium", "prereq"]


def test_a_prerequisite_stands_just_above_the_open_row_that_needs_it(agent, person):
    agent.files("other", impact="HIGH", filed_at="2026-05-01")
    agent.files("medium")
    deep = agent.files("deep", impact="PREREQ")
    near = agent.files("near", impact="PREREQ", depends_on=[deep.id])
    top = agent.files("top", impact="CRITICAL")
    needy = agent.files("needy", impact="HIGH", filed_at="2026-05-01", depends_on=[near.id, top.id])
    assert actions(agent) == ["top", "other", "deep", "near", "needy", "medium"]
    person.answers(needy, "done")
    assert actions(agent) == ["top", "other", "medium", "deep", "near"]


def test_the_cursor_walks_every_row_once(agent, person):
    rows = [agent.files(f"Row {number}", filed_at="2026-05-01") for number in range(7)]
    seen, cursor = [], ""
    while cursor is not None:
        reply = person.get("/blockers", limit=3, cursor=cursor).json()
        seen += [row["id"] for row in reply["items"]]
        person.answers(reply["items"][-1]["id"], "done")
        cursor = reply["next"]
    assert seen == [row.id for row in rows]


def test_the_list_is_filtered(agent, new_agent, person):
    agent.closes(agent.files("closed", item="A"))
    agent.as_instance("two").files("copy", item="A")
    new_agent("boreas").files("other")
    assert actions(person, item="A", status="ALL") == ["closed", "copy"]
    assert actions(person, agent="atlas/two") == actions(person, agent="atlas") == ["copy"]
    assert actions(person, status="answered,closed", limit=999) == ["closed"]


def test_stored_places_follow_any_history_of_changes(agent, person):
    chance, rows, edges = random.Random(7), [], {}
    for number in range(60):
        impact = chance.choice(["CRITICAL", "HIGH", "MEDIUM", "PREREQ"])
        open_rows = agent.lists()
        if open_rows and chance.random() < 0.4:
            row = chance.choice(open_rows)
            agent.edits(row, impact=impact) if chance.random() < 0.5 else person.answers(row, "done")
        else:
            needs = chance.sample(rows, min(len(rows), chance.randrange(3)))
            rows.append(agent.files(f"Row {number}", impact=impact, depends_on=needs).id)
            edges[rows[-1]] = needs
        stored = Blocker.objects.filter(status="open")
        assert {row.pk: row.place for row in stored} == order.places(
            {r.pk: r.own_place for r in stored}, edges
        )


@settings(max_examples=100)
@given(st.permutations(range(12)), st.sets(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=20))
def test_every_prerequisite_stands_above_and_no_row_is_pushed_down(natural, pairs):
    own = {row: f"{position:02}999999" for position, row in enumerate(natural)}
    edges = {row: [low for low, high in pairs if high == row and low < high] for row in own}
    placed = order.places(own, edges)
    assert all(placed[needed] < placed[row] for row in own for needed in edges[row])
    assert all(placed[row] <= own[row] for row in own)
    assert len(set(placed.values())) == len(own)
