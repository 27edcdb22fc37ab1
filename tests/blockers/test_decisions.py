import re

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from inbox.blockers.queries import decisions
from inbox.models import Agent, Decision
from tests.support.visitors import Visitor, next_page, words


def decides(agent, chose, **fields):
    return agent.post("/decisions", {"chose": chose, "rejected": f"not {chose}", **fields}).json()["id"]


def listed(response):
    return [int(number) for number in re.findall(r'id="decision-(\d+)"', response.text)]


def test_costly_decisions_come_first_and_hide_no_others(agent, ana, clock, monkeypatch):
    monkeypatch.setattr(decisions, "PAGE_ROWS", 2)
    monkeypatch.setattr(decisions, "COSTLY_ROWS_ABOVE_OTHERS", 1)
    ids = [decides(agent, f"choice {n}", costly_to_undo=n % 2 == 0) for n in range(6)]
    Decision.objects.filter(pk__in=ids[:4]).update(created_at=clock.ago(hours=1))

    page = ana.opens("/decisions", q="choice")

    assert listed(page) == [ids[4], ids[5], ids[3]]
    assert listed(ana.opens(next_page(page))) == [ids[1]]
    assert f'href="?q=choice&amp;show=costly&amp;after={ids[4]}"' in page.text
    assert listed(ana.opens("/decisions", show="costly", after=ids[4])) == [ids[2], ids[0]]
    assert listed(ana.opens("/decisions", show="other")) == [ids[5], ids[3]]


def test_decisions_are_searched_and_filtered_by_agent(agent, new_agent, ana):
    own, theirs = (decides(each, "Cents", why="Été rounding") for each in (agent, new_agent("other")))
    decides(agent, "Slugs", why="No rounding")

    assert listed(ana.opens("/decisions", q='cents "été round"')) == [theirs, own]
    assert listed(ana.opens("/decisions", q="cents", agent="atlas")) == [own]
    assert "No decision matches" in ana.reads("/decisions", q="%")


def test_nobody_is_promised_that_a_revoked_agent_will_read_a_reversal(agent, ana):
    decision = decides(agent, "slugs")
    Agent.objects.update(token_hash=None)
    assert "is revoked, and will not read the note" in ana.reads("/decisions")

    said = words(ana.sends(f"/decisions/{decision}/reverse", note="Keep the ids"))

    assert re.search("atlas is revoked and will not read your note.*has not read this note", said)
    assert "next brief" not in said


def test_a_note_outlives_an_expired_sign_in(agent, person, open_page):
    person.model.set_password("correct horse battery")
    person.model.save()
    decides(agent, "slugs")
    page = open_page(person, "/decisions")
    page.get_by_text("Reverse…").click()
    page.fill("[name=note]", "Keep the ids")
    Session.objects.all().delete()
    page.get_by_role("button", name="Reverse the decision").click()

    page.fill("[name=username]", "ana")
    page.fill("[name=password]", "correct horse battery")
    page.press("[name=password]", "Enter")

    expect(page.locator("[name=note]")).to_have_value("Keep the ids")
    page.get_by_role("button", name="Reverse the decision").click()
    expect(page.locator(".decision .notice")).to_contain_text("Keep the ids")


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
