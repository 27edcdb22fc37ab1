from datetime import timedelta

from inbox.models import Event


def test_only_the_evidence_of_long_closed_rows_is_pruned_and_only_when_asked(agent, person, clock, configure):
    old, waiting, uncollected = (agent.files(name, attempted=["ls"], missing="a key") for name in "ABC")
    person.answers(old, "done", note="Rotated")
    old = agent.closes(old)
    person.answers(uncollected, "done")
    clock.advance(days=40)
    assert agent.reads(old) == old

    recent = agent.closes(agent.files("D", attempted=["ls"]))
    configure(prune_evidence_after=timedelta(days=30))
    clock.tick()
    assert agent.reads(old) == old | {"attempted": [], "missing": None}
    assert all(agent.reads(row).attempted for row in (waiting, uncollected, recent))


def test_what_was_approved_is_never_pruned(agent, person, clock, configure):
    row = agent.closes(person.answers(agent.files("Refund", missing="20 USD", exact=True), "done"))
    configure(prune_evidence_after=timedelta(days=30))
    clock.advance(days=40)
    assert agent.reads(row).missing == "20 USD"


def test_a_tasks_log_goes_from_its_earlier_revisions_too(agent, clock, configure):
    agent.closes(agent.edits(agent.files("Sign it", missing="a long log"), action="Sign both"))
    configure(prune_evidence_after=timedelta(days=30))
    clock.advance(days=40)
    was = Event.objects.get(kind=Event.REVISED).question
    assert (was["action"], was["missing"]) == ("Sign it", "")
