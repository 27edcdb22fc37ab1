"""What the line shows of a row that carries things, and which verdicts it and the bar may take."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.triage.support import DRAFT, LETTER, PRICE_ID, picture, signed_in, stored, words_of

SEND_OR_DENY = {"options": ["send", "deny"]}
LONG_ADDRESS = f"https://a.example/{'customers/' * 8}88"


@pytest.fixture
def ana(person):
    return signed_in(person)


def shown_on(client, path):
    return re.findall(r'name="shown" value="([^"]+)"', client.get(path).text)


def answers(client, row, word, *, shown):
    client.post(f"/b/{row.id}/answer", {"revision": stored(row).revision, "verdict": word, "shown": shown})
    return stored(row).verdict == word


def together(client, rows, word, *, shown):
    form = {"rows": [f"{row.id}:{row.revision}" for row in rows], "verdict": word, "shown": shown}
    return words_of(client.post("/rows/answer", form))


def test_the_line_names_what_a_row_carries_and_loads_none_of_it(agent, ana):
    agent.files("Send the reply", **DRAFT)
    agent.files("Merge it", body="+a\n" * 300, body_format="diff", attachments=[picture(agent)], **PRICE_ID)
    with CaptureQueriesContext(connection) as made:
        page = ana.get("/")
    assert "draft, 5 lines, editable" in words_of(page)
    assert "diff, 300 lines 1 picture field: Price id" in words_of(page)
    assert "refunded" not in page.text
    assert not re.search("bodytext|inbox_attachment", str(made.captured_queries))


def test_links_are_on_the_line_for_responders_alone(agent, ana, new_person):
    row = agent.files(
        "Grant access", links=["https://a.example/consent?state=s3"], item="https://b.example/7"
    )
    assert 'href="https://a.example/consent?state=s3"' in ana.get("/").text
    assert 'href="https://b.example/7"' in ana.get("/").text
    viewer = signed_in(new_person("vic", "viewer"))
    for path in ("/", f"/b/{row.id}", f"/b/{row.id}/evidence"):
        assert "a.example" not in viewer.get(path).text


@pytest.mark.parametrize(
    ("filings", "is_folded"),
    [
        ([{"action": f"Open {LONG_ADDRESS}"}], True),
        ([{"action": f"Call {LONG_ADDRESS}", **SEND_OR_DENY}], False),
        ([{"action": "Call it", "options": [{"word": "go", "meaning": LONG_ADDRESS}, "deny"]}], False),
        ([{"action": "Call it", "body": LONG_ADDRESS}], False),
        ([{"action": "Call it", "item": f"{LONG_ADDRESS}{n}", **SEND_OR_DENY} for n in range(2)], False),
    ],
    ids=["task", "approval", "meaning", "short body", "differing item"],
)
def test_the_line_folds_no_address_that_an_approval_depends_on(agent, ana, filings, is_folded):
    for filing in filings:
        agent.files(**filing)
    page = ana.get("/").text
    assert f'href="{LONG_ADDRESS}' in page
    assert ("Show the whole address" in page) == is_folded


@pytest.mark.parametrize("part", ["body", "attachments"])
@pytest.mark.parametrize("place", ["", "/evidence"])
def test_a_long_body_or_a_picture_is_approved_only_where_it_was_shown(agent, ana, part, place):
    carried = {"body": LETTER} if part == "body" else {"attachments": [picture(agent)]}
    row = agent.files("Send the reply", **carried, **SEND_OR_DENY)
    assert not answers(ana, row, "send", shown=shown_on(ana, "/"))
    assert f"all that comes with #{row.id}" in together(ana, [row], "send", shown=shown_on(ana, "/"))
    assert answers(ana, row, "send", shown=shown_on(ana, f"/b/{row.id}{place}"))


def test_a_short_body_is_whole_on_the_line_but_not_in_a_tab_from_before_the_upgrade(agent, ana):
    row = agent.files("Run it?", body="rm \u202e" + "x" * 196, **SEND_OR_DENY)
    assert "U+202E" in ana.get("/").text
    assert "x" * 196 in ana.get("/").text
    assert not answers(ana, row, "send", shown=[])
    assert answers(ana, row, "send", shown=shown_on(ana, "/"))


@pytest.mark.parametrize(("body", "times"), [("make all", 1), ("make  all", 2), ("make \u202eall", 2)])
def test_the_line_does_not_repeat_a_plain_body_that_ends_its_action(agent, ana, body, times):
    row = agent.files(f"Run: {body}", body=body, **SEND_OR_DENY)
    assert ana.get("/").text.count("make") == times
    assert answers(ana, row, "send", shown=shown_on(ana, "/"))


def test_a_short_body_of_many_lines_is_read_in_the_panel(agent, ana):
    row = agent.files("Apply it?", body="+one\n" * 6, body_format="diff", **SEND_OR_DENY)
    assert "+one" not in ana.get("/").text
    assert not answers(ana, row, "send", shown=shown_on(ana, "/"))


def test_having_seen_one_revision_or_row_vouches_for_no_other(agent, ana):
    row, twin = (who.files("Send the reply", **DRAFT) for who in (agent, agent.as_instance("twin")))
    seen = shown_on(ana, f"/b/{row.id}")
    agent.edits(row, body=LETTER + "And a voucher.")
    assert not answers(ana, row, "send", shown=seen)
    assert not answers(ana, twin, "send", shown=seen)


def test_any_door_takes_a_no_and_only_the_filing_says_which_word_is_one(agent, ana):
    options = ["send", {"word": "hold", "declines": True}, {"word": "no", "declines": False}]
    row = agent.files("Send the reply", body=LETTER, options=options, **PRICE_ID)
    assert not answers(ana, row, "no", shown=[])
    assert answers(ana, row, "hold", shown=[])


def test_the_bar_answers_nothing_if_a_row_needs_a_value_or_means_another_no(agent, ana):
    plain, asking = agent.files("Sign it"), agent.files("Map it", **PRICE_ID)
    assert f"needs a value on #{asking.id}" in together(ana, [plain, asking], "done", shown=[])
    rows = [
        agent.files(f"Hold {declines}?", options=["go", {"word": "hold", "declines": declines}])
        for declines in (True, False)
    ]
    assert "different options" in together(ana, rows, "hold", shown=[])
    assert all(stored(row).is_open for row in (plain, *rows))


def test_siblings_that_differ_only_in_a_link_are_approved_where_it_is_whole(agent, ana):
    address = "https://pay.example/" + "x" * 80
    row, _ = (agent.files("Pay it?", links=[address + end], **SEND_OR_DENY) for end in "12")
    assert "Rows that read the same differ in: links" in words_of(ana.get("/"))
    assert not answers(ana, row, "send", shown=shown_on(ana, "/"))
    assert f"{address}1" in words_of(ana.get(f"/b/{row.id}"))
    assert answers(ana, row, "send", shown=shown_on(ana, f"/b/{row.id}"))


@pytest.mark.parametrize(
    ("change", "named", "line_takes_it"),
    [
        ({"links": ["https://pay.example/2"]}, "links", False),
        ({"inputs": [{"name": "why", "for": ["hold"]}]}, "fields", False),
        ({"body": "Pay 2,000"}, "body", True),
    ],
)
def test_the_line_says_which_part_was_revised(agent, ana, change, named, line_takes_it):
    row = agent.files("Pay it?", body="Pay 20", links=["https://pay.example/1"], options=["send", "hold"])
    agent.edits(row, **change)
    assert f"The agent has changed: {named}" in words_of(ana.get("/"))
    assert answers(ana, row, "send", shown=shown_on(ana, "/")) == line_takes_it


def test_a_task_was_answered_before_only_with_the_same_pictures(agent, person, ana):
    for colour, said in (("red", False), ("blue", False), ("blue", True)):
        row = agent.files("Solve the puzzle", attachments=[picture(agent, colour)])
        assert ("answered done before" in words_of(ana.get("/"))) == said
        person.answers(row, "done")
        agent.closes(row)


def test_the_line_says_why_a_row_reopened_when_its_secret_expired(agent, person, ana, clock):
    row = agent.files("Give me the key", inputs=[{"name": "key", "type": "secret"}])
    person.answers(row, "done", values={"key": "abc"})
    clock.advance(days=1, hours=2)
    assert "reopened Its secret expired before the agent read it" in words_of(ana.get("/"))
    assert "The inbox reopened it: its secret expired" in words_of(ana.get(f"/b/{row.id}"))
