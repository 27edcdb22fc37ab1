import re

import pytest

from inbox.blockers.queries import decisions
from inbox.models import Decision
from tests.support.visitors import Visitor, next_page, words


def decides(agent, chose, **fields):
    return agent.post("/decisions", {"chose": chose, "rejected": f"not {chose}", **fields}).json()["id"]


def listed(response):
    return [int(number) for number in re.findall(r'id="decision-(\d+)"', response.text)]


def test_costly_decisions_come_first_on_every_page(agent, ana, clock, monkeypatch):
    monkeypatch.setattr(decisions, "PAGE_ROWS", 2)
    ids = [decides(agent, f"choice {n}", costly_to_undo=n % 2 == 0) for n in range(6)]
    Decision.objects.filter(pk__in=ids[:4]).update(created_at=clock.ago(hours=1))

    seen, address = [], "/decisions"
    while address:
        page = ana.opens(address)
        seen, address = seen + listed(page), next_page(page)

    assert seen == [ids[n] for n in (4, 2, 0, 5, 3, 1)]
    assert listed(ana.opens("/decisions", show="other")) == [ids[5], ids[3]]


def test_a_decision_shows_its_alternative_as_text_and_stays_out_of_the_table(agent, ana):
    decides(agent, "<b>cents</b>", why="No rounding", item="SHOP-1")
    said = ana.reads("/decisions")
    assert "<b>cents</b> Rejectednot <b>cents</b> WhyNo rounding atlas · SHOP-1" in said
    assert "cents" not in ana.reads("/")


def test_a_reversal_reaches_the_brief_and_the_page_says_when_it_has(agent, ana):
    decision = decides(agent, "slugs")

    page = ana.sends(f"/decisions/{decision}/reverse?show=other", note="Keep the ids")

    assert page.redirect_chain == [("/decisions?show=other", 302)]
    assert "has not collected this note yet: Keep the ids" in words(page)
    assert "ana reversed it: Keep the ids" in agent.brief()
    assert "has collected this note" in ana.reads("/decisions")


def test_the_second_to_reverse_is_told_who_was_first_and_keeps_their_words(agent, ana, root):
    address = f"/decisions/{decides(agent, 'slugs')}/reverse"
    ana.sends(address, note="Keep the ids")

    late = root.sends(address, note="Use both")

    assert late.status_code == 409
    assert re.search("ana has already reversed.*not sentUse both", words(late))


@pytest.mark.parametrize(("note", "cause"), [("  ", "must not be empty"), ("x" * 4001, "at most 4,000")])
def test_a_note_that_will_not_do_is_handed_back(agent, ana, note, cause):
    page = ana.sends(f"/decisions/{decides(agent, 'slugs')}/reverse", note=note)
    assert (page.status_code, Decision.objects.get().reversed_at) == (422, None)
    assert cause in words(page)
    assert f"{note}</textarea>" in page.text


def test_a_note_that_looks_like_a_secret_waits_to_be_confirmed(agent, ana):
    address, note = f"/decisions/{decides(agent, 'slugs')}/reverse", "Use DB_PASSWORD=hunter2hunter2"
    assert "seems to hold a secret" in words(ana.sends(address, note=note))
    assert Decision.objects.get().reversed_at is None
    ana.sends(address, note=note, despite_secret="on")
    assert Decision.objects.get().reversal_note == note


def test_a_viewer_cannot_reverse(agent, new_person):
    viewer, decision = Visitor(new_person("vic", "viewer")), decides(agent, "slugs")
    assert "Reverse" not in viewer.reads("/decisions")
    assert viewer.sends(f"/decisions/{decision}/reverse", note="No").status_code == 403


def test_made_up_addresses_do_no_harm(ana):
    assert ana.sends(f"/decisions/{10**30}/reverse", note="No").status_code == 404
    assert ana.opens("/decisions/1/reverse").url == "/decisions"
    assert "No decisions yet" in ana.reads("/decisions", show="\0", after="9" * 30)
