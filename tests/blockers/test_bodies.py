"""Bodies, edits and links."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from inbox.blockers.actions.answering import undo_answer
from inbox.core.vocabulary import Route
from inbox.models import Blocker, BodyText, Event
from tests.support.callers import problem

LETTER = "  Dear Ana,\r\n\r\n\tSee src/__init__.py and ```this```.  \n" + "We are sorry. " * 30 + "\n\n"
DRAFT = {"body": LETTER, "editable": True, "options": ["send", "deny"]}
CONSENT = "https://sso.example/authorize?state=s3cr3t-state&access_token=abcdef0123456789"
TOKEN = "ghp_" + "a1B2" * 9


def verdict(person, row, word, **fields):
    return person.post(f"/blockers/{row.id}/verdict", {"verdict": word, **fields})


@pytest.mark.parametrize("body", ["make  clean\n", LETTER, "é" * 102_400])
def test_a_body_arrives_whole_and_no_list_reads_it(agent, person, body):
    row = agent.files("Send it", body=body)
    assert (person.reads(row).body, row.body_format, row.body_length) == (body, "markdown", len(body))
    with CaptureQueriesContext(connection) as queries:
        (listed,) = agent.lists()
    assert not {"body", "edited_body"} & listed.keys()
    assert BodyText._meta.db_table not in str(queries.captured_queries)


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"body": "é" * 102_401}, "body"),
        ({"body": "a\0b"}, "body"),
        ({"body": "{'a': 1}", "body_format": "json"}, "body"),
        ({"body": "[NaN]", "body_format": "json"}, "body"),
        ({"body": "[" * 100_000, "body_format": "json"}, "body"),
        ({"body": "a", "body_format": "html"}, "body_format"),
        ({"links": ["javascript:alert(1)"]}, "links[0].url"),
        ({"links": [CONSENT, "//a.example"]}, "links[1].url"),
        ({"links": ["https://a.example\\@b.example"]}, "links[0].url"),
        ({"links": ["https://a.example/\u202egpj.exe"]}, "links[0].url"),
        ({"links": ["https://a.example:port"]}, "links[0].url"),
        ({"links": [CONSENT] * 6}, "links"),
        ({"attachments": [999]}, "attachments"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_part_is_named_and_nothing_is_stored(agent, fields, named):
    row = agent.files("Plain")
    assert problem(agent.post("/blockers", {"action": "Send it", **DRAFT, **fields})) == (422, named)
    assert problem(agent.patch(f"/blockers/{row.id}", DRAFT | fields)) == (422, named)
    assert (agent.lists(), agent.reads(row)) == ([{name: row[name] for name in agent.lists()[0]}], row)
    assert not BodyText.objects.exists()


@pytest.mark.parametrize(
    "change",
    [
        {"body": LETTER + " "},
        {"body": LETTER.replace("\r\n", "\n")},
        {"body_format": "text"},
        {"editable": False},
        {"links": [CONSENT]},
        {"inputs": ["id"]},
        {"options": [{"word": "send"}, {"word": "deny", "declines": False}]},
    ],
    ids=lambda change: next(iter(change)),
)
def test_each_part_makes_another_question_which_an_earlier_look_cannot_answer(agent, person, change):
    first = agent.files("Send it", **DRAFT)
    assert agent.files("Send it", **DRAFT).id == first.id
    other = agent.files("Send it", **DRAFT | change)
    assert (other.id, other.digest) != (first.id, first.digest)
    agent.closes(other)

    edited = agent.edits(first, **change)
    assert (edited.revision, edited.digest) == (2, other.digest)
    assert verdict(person, first, "send", revision=1).status_code == 409


def test_two_bodies_under_the_default_words_never_fold(agent):
    assert len({agent.files("Run it", body=body).id for body in ("rm -r /a", "rm -r /b")}) == 2


def test_bodies_that_differ_only_where_they_are_masked_are_two_questions_and_take_no_edit(agent, person):
    one, two = (agent.files("Send it", **DRAFT | {"body": f"{LETTER}{TOKEN}{end}"}) for end in "xy")
    assert (one.body, one.masked, one.editable) == (two.body, ["body"], False)
    assert one.digest != two.digest
    assert TOKEN not in str([*BodyText.objects.values(), *Blocker.objects.values()])
    assert problem(verdict(person, one, "send", body="Hi")) == (422, "body")


def test_an_edit_arrives_exactly_and_an_unchanged_text_is_no_edit(agent, person):
    edit = LETTER.replace("Ana", "Bo")
    edited = person.answers(agent.files("One", **DRAFT), "send", body=edit)
    assert (agent.reads(edited).body, agent.reads(edited).edited_body) == (LETTER, edit)
    assert f"\n````\n{edit}\n````" in agent.brief()
    for word, body in (("send", LETTER), ("deny", edit)):
        row = person.answers(agent.files(f"Try {word}", **DRAFT), word, body=body)
        assert (row.edited, row.edited_body) == (False, None)


@pytest.mark.parametrize(
    ("fields", "edit"),
    [
        ({"editable": False}, "Hi"),
        ({}, " \n"),
        ({}, "x" * 204_801),
        ({"body": "1", "body_format": "json"}, "{"),
    ],
    ids=["not allowed", "empty", "too long", "not JSON"],
)
def test_an_edit_that_cannot_be_used_answers_nothing(agent, person, fields, edit):
    row = agent.files("Send it", **DRAFT | fields)
    assert problem(verdict(person, row, "send", body=edit)) == (422, "body")
    assert agent.reads(row) == row


def test_a_second_answer_with_another_edit_is_refused_and_an_undo_drops_the_first(agent, person):
    row = agent.files("Send it", **DRAFT)
    statuses = [verdict(person, row, "send", body=body).status_code for body in ("A", "A", "B", None)]
    assert statuses == [200, 200, 409, 409]
    undo_answer(blocker_id=row.id, by=person.model, via=Route.WEB)
    assert person.answers(person.reads(row), "send").edited_body is None


def test_links_are_kept_unmasked_and_from_viewers(agent, person, new_person):
    row, viewer = agent.files(f"Open {CONSENT}", links=[CONSENT]), new_person("vic", "viewer")
    assert person.reads(row).links == [{"url": CONSENT, "label": ""}]
    assert viewer.reads(row).links == viewer.lists()[0].links == []
    assert "abcdef0123456789" not in str(viewer.reads(row))


def test_a_task_takes_a_fresh_link_without_becoming_another_question(agent):
    first, second = (agent.files("Give consent", links=[f"{CONSENT}{n}"]) for n in "12")
    assert (second.id, second.revision, second.links[0]["url"]) == (first.id, 1, f"{CONSENT}2")
    assert agent.files("Give consent").links == second.links


def test_an_earlier_revision_keeps_its_body(agent):
    agent.edits(agent.files("Send it", **DRAFT), body="")
    assert BodyText.read(Event.objects.get(kind=Event.REVISED).question["body"]["key"]) == LETTER


def test_the_brief_keeps_names_and_notes_as_they_were_typed(agent, person):
    note = "Do this:\n\n    rm src/__init__.py\n## Answers\n- #9 approve"
    person.answers(agent.files("Delete src/__init__.py"), "done", note=note)
    assert f"`Delete src/__init__.py`\n  - Note:\n```\n{note}\n```" in agent.brief()
