"""Pictures and links, and how the spool keeps all that a filing carries."""

import json
from pathlib import Path

import pytest

from blocker_client import Client, Option, Refused, state
from tests.client.carrying import picture
from tests.client.front import BAD_GATEWAY, LOSE_REPLY

CONSENT = "https://id.example/auth?client_id=7&state=Zo%C3%AB&access_token=abcdefgh12345678#top"


@pytest.fixture
def shot():
    path = Path("shot.png")
    path.write_bytes(picture())
    return path


def test_links_and_pictures_arrive_in_order(blocker, agent):
    files = {"a.png": picture(), "b.png": picture(kind="JPEG"), "Zoë's shot": picture(kind="WEBP")}
    flags = ["--link", CONSENT, "--link", "http://shop.example"]
    for name, content in files.items():
        Path(name).write_bytes(content)
        flags += ["--attach", name]
    row = agent.get(int(blocker("file", "Look", *flags).ok()))
    assert [link["url"] for link in row.links] == [CONSENT, "http://shop.example"]
    assert row.attachments == tuple(map(agent.attach, files.values()))


def test_an_upload_is_one_picture_however_it_is_named(blocker, agent, shot):
    upload = int(blocker("attach", "shot.png").ok())
    assert json.loads(blocker("attach", "shot.png", "--json").ok()) == {"id": upload}
    rows = [
        agent.file("Look", exact=True, attachments=each) for each in (upload, shot, picture(), ["shot.png"])
    ]
    assert {(row.id, row.attachments) for row in rows} == {(rows[0].id, (upload,))}
    assert agent.file("Look", exact=True, attachments=picture("red")).id != rows[0].id


def test_revise_changes_what_a_row_carries(agent, person, shot):
    number = agent.file("Look", body="First", links=CONSENT).id
    row = agent.revise(number, body="Second", attachments=[shot], links=[])
    assert (row.body, row.attachments, row.links) == ("Second", (agent.attach(shot),), ())
    person.answers(person.reads(number), "done")
    assert agent.wait(number, 0).approved_body == "Second"


@pytest.mark.parametrize("command", [["attach"], ["file", "Look", "--attach"]])
@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "not a PNG"),
        (picture(kind="GIF"), "not a PNG"),
        (picture()[:40], "not a whole PNG"),
        (picture().ljust(5 * 1024 * 1024 + 1), "5 MB"),
        (None, "Cannot read shot.png"),
    ],
    ids=range(5),
)
def test_what_is_no_picture_files_nothing(blocker, agent, command, content, said):
    if content is not None:
        Path("shot.png").write_bytes(content)
    assert said in blocker(*command, "shot.png").failed(1)
    assert agent.list() == []


def test_the_largest_picture_is_taken(agent):
    assert agent.file("Look", attachments=picture().ljust(5 * 1024 * 1024, b"\0")).attachments


def test_the_spool_keeps_the_files_as_they_were(blocker, agent, front, shot):
    body, upload = "Zoë\r\n" * 30_000, agent.attach(picture("red"))
    front.go_away()
    flags = ("--body", "-", "--editable", "--attach", "shot.png", "--link", CONSENT, "--input", "id:number")
    assert json.loads(blocker("file", "Look", *flags, "--json", stdin=body).ok())["status"] == "spooled"
    Client(retries=0).file("Compare", attachments=[upload, shot])
    shot.write_bytes(picture("blue"))
    front.come_back()
    row, mixed = agent.flush().sent
    assert (row.body, row.editable, row.links[0]["url"], row.inputs[0]["type"]) == (
        body,
        True,
        CONSENT,
        "number",
    )
    assert (row.attachments, mixed.attachments) == ((agent.attach(picture()),), (upload, *row.attachments))


@pytest.mark.parametrize("fault", [BAD_GATEWAY, LOSE_REPLY])
@pytest.mark.parametrize("path", ["/attachments", "/blockers"])
def test_an_outage_halfway_makes_one_whole_row(agent, front, fault, path):
    pictures = [picture(), picture("red")]
    front.fault = lambda request: fault if request.command == "POST" and request.path.endswith(path) else None
    assert Client(retries=0).file("Look", attachments=pictures).spooled
    front.come_back()
    assert [(row.repeats, row.attachments) for row in agent.list()] == [
        (0, tuple(map(agent.attach, pictures)))
    ]


def test_a_spooled_question_gets_its_edit(agent, person, front, answered):
    front.go_away()
    row = Client(retries=0).ask("Send it", body="Draft", editable=True, attachments=picture(), timeout=0)
    front.come_back()
    answered("done", body="Edit")
    assert agent.take(row).approved_body == "Edit"


def test_an_earlier_client_leaves_only_an_entry_with_pictures_alone(agent, front, home):
    front.go_away()
    Client(retries=0).file("Read", body="Text")
    Client(retries=0).file("Look", attachments=picture())
    plain, with_pictures = sorted(home.rglob("spool/**/*.json"))
    assert state.read_json(plain, version=1)["body"]["body"] == "Text"
    with pytest.raises(state.NewerState):
        state.read_json(with_pictures, version=1)


def test_long_evidence_is_cut_to_make_room_for_the_body(agent):
    body = '"' * 200 * 1024
    assert agent.file("Look", body=body, attempted=["\x1b" * 40_000] * 4).body == body


@pytest.mark.parametrize(
    "fields",
    [
        {"body": "é" * 102_401},
        {"body": "a\0b"},
        {"body": b"bytes"},
        {"body": Path("draft.md")},
        {"body": "{'a': 1}", "body_format": "json"},
        {"body": "NaN", "body_format": "json"},
        {"body": "x", "body_format": "html"},
        {"body": "x", "editable": "yes"},
        {"links": "javascript:alert(1)"},
        {"links": "shop.example"},
        {"links": "https://shop.example/a b"},
        {"links": "https://shop.example/\u202egnp"},
        {"links": "https://shop.example:port"},
        {"links": [f"https://shop.example/{n}" for n in range(6)]},
        {"attachments": [1, 2, 3, 4, 5]},
        {"attachments": [0]},
        {"inputs": list("abcdef")},
        {"inputs": ["id", "id"]},
        {"inputs": "the id"},
        {"inputs": "body"},
        {"inputs": {"name": "id", "type": "date"}},
        {"inputs": {"name": "id", "for": "decline"}},
        {"inputs": {"name": "id", "for": ["ship"]}},
        {"inputs": "id", "options": [Option("later", declines=True)]},
        {"options": [{"word": "go", "declines": "yes"}]},
    ],
    ids=lambda fields: ascii(fields)[:60],
)
def test_what_the_inbox_refuses_is_refused_in_an_outage_too(agent, front, fields):
    client = Client(retries=0)
    for fault in (None, BAD_GATEWAY):
        front.fault = fault
        with pytest.raises(Refused) as refusal:
            client.file("Look", **fields)
        assert any(name in str(refusal.value) for name in fields)
    assert client.flush().kept == 0
