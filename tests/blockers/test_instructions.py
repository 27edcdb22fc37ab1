from inbox.blockers.queries.brief import instructions_for_agents
from inbox.blockers.rules.instructions import INSTRUCTIONS, ROOM_BYTES, with_additions
from tests.support.visitors import hidden, words

PAGE = "/settings/rules"


def saves(visitor, text, *, form=None):
    return visitor.sends(
        PAGE, do="save", rules=text, replaces=hidden(form or visitor.opens(PAGE), "replaces")
    )


def test_the_longest_additions_still_fit_what_coding_agents_read():
    assert ROOM_BYTES >= 500
    assert len(with_additions("x" * ROOM_BYTES).encode()) <= 2048


def test_additions_reach_every_agent_until_they_are_removed(root, ana, agent):
    saves(root, "\ufeff- Never touch <billing>.\r\n- Patches need no approval.\r\n")

    assert agent.brief().endswith("- Never touch <billing>.\n- Patches need no approval.\n")
    assert "Never touch <billing>." in ana.reads(PAGE)
    saves(root, " ")
    assert agent.get("/rules").text == INSTRUCTIONS


def test_additions_that_would_be_cut_off_are_refused_and_handed_back(root):
    text = "é" * (ROOM_BYTES // 2 + 1)
    page = saves(root, text)
    assert f"at most {ROOM_BYTES:,} bytes, and these have {len(text.encode()):,}" in words(page)
    assert f"{text}</textarea>" in page.text
    assert instructions_for_agents() == INSTRUCTIONS


def test_one_admin_does_not_overwrite_another_unawares(root):
    stale = root.opens(PAGE)
    saves(root, "Theirs")

    warned = saves(root, "Mine", form=saves(root, "x" * 3000, form=stale))
    assert "What is saved nowTheirs" in words(warned)
    assert instructions_for_agents().endswith("Theirs\n")

    saves(root, "Mine", form=warned)
    assert instructions_for_agents().endswith("Mine\n")


def test_only_an_admin_can_add_to_the_rules(ana):
    assert ana.sends(PAGE, do="save", rules="Anything goes").status_code == 403
