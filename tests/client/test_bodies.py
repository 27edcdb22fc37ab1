"""A body goes to the person whole, and what they approved is what the caller gets."""

import json
import os
from pathlib import Path

import pytest

from blocker_client import Client
from tests.client.carrying import APPROVAL
from tests.client.front import LOSE_REPLY
from tests.client.shell import start
from tests.support.processes import eventually

DRAFT, EDIT = "  Dear Zoë,\r\n\r\n\tsee src/__init__.py \r\n", "Dear Zoë,\r\n\r\nwe refunded 120 €"
SEND = ("ask", "Send it", *APPROVAL, "--body", "draft.md")
WITH_A_KEY = "curl -H 'Authorization: Bearer sk-" + "a1B2" * 8 + "' https://shop.example\n"


@pytest.fixture
def draft():
    path = Path("draft.md")
    path.write_bytes(DRAFT.encode())
    return path


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("", "cp1252"), *[("\ufeff", each) for each in ("utf-8", "utf-16-le", "utf-16-be")]],
)
def test_a_file_arrives_exactly_and_takes_the_edit_in_its_own_encoding(
    blocker, agent, person, answered, draft, mark, encoding
):
    draft.write_bytes((mark + DRAFT).encode(encoding))
    answer = answered("approve", body=EDIT)
    result = blocker(*SEND, "--editable")
    assert (result.ok(), answer.result().body) == ("approve", DRAFT)
    assert draft.read_bytes() == (mark + EDIT).encode(encoding)
    assert ("Windows-1252" in result.err) == (encoding == "cp1252")


@pytest.mark.parametrize(
    "text", ["\ufeff" + DRAFT, "x", "é" * 102_400, "+ a line\n" * 2000, '"\x1b' * 102_400], ids=len
)
def test_standard_input_arrives_exactly(blocker, agent, text):
    number = blocker("file", "Read it", "--body", "-", "--body-format", "text", stdin=text).ok()
    row = agent.get(int(number))
    assert (row.body, row.body_format) == (text.removeprefix("\ufeff"), "text")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n", "is empty"),
        (b"x" * (200 * 1024 + 1), "200 KB"),
        (b"\x1b" * 300_000, "200 KB"),
        (b"x" * 2_000_000, "200 KB"),
        (b"\x89PNG\r\n\x1a\n\0\0", "is not text"),
        ("no mark".encode("utf-16-le"), "is not text"),
        (None, "Cannot read draft.md"),
    ],
    ids=range(8),
)
def test_a_file_that_is_no_body_files_nothing(blocker, agent, content, said):
    if content is not None:
        Path("draft.md").write_bytes(content)
    assert said in blocker("file", "Send it", "--body", "draft.md").failed(1)
    assert agent.list() == []


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--editable"], "needs --body"),
        (["--body-format", "diff"], "needs --body"),
        (["--print", "body"], "names nothing"),
        (["--body", "-", "--editable"], "Add --print body"),
        (["--body", "-", "--body-format", "json"], "JSON"),
    ],
)
def test_flags_that_do_not_fit_ask_nobody(blocker, agent, flags, said):
    assert said in blocker("ask", "Send it", *flags, stdin=DRAFT).failed(1)
    assert agent.list() == []


def test_a_file_that_could_not_take_the_edit_asks_nobody(blocker, agent, draft, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # root may write to any file
    assert "not writable" in blocker(*SEND, "--editable").failed(1)
    assert agent.list() == []


def test_an_edit_keeps_the_link_and_the_mode(blocker, answered, draft):
    script = draft.rename("deploy.sh")
    script.chmod(0o750)
    draft.symlink_to(script)
    answered("approve", body=EDIT)
    blocker(*SEND, "--editable").ok()
    assert (draft.is_symlink(), script.stat().st_mode & 0o777) == (True, 0o750)
    assert script.read_bytes() == EDIT.encode()


@pytest.mark.parametrize(
    ("word", "edit", "status"), [("approve", None, 0), ("hold", EDIT, 5), ("deny", EDIT, 5)]
)
def test_only_an_approved_edit_touches_the_file(blocker, answered, draft, word, edit, status):
    before = draft.stat().st_ino
    answered(word, body=edit)
    result = blocker(*SEND, "--editable")
    assert (result.status, draft.stat().st_ino, draft.read_bytes()) == (status, before, DRAFT.encode())
    assert ("we refunded" in result.err) == (word == "hold")


@pytest.mark.parametrize(("flags", "edit"), [([], None), (["--editable"], None), (["--editable"], EDIT)])
@pytest.mark.parametrize("theirs", [b"Someone else's text", None])
def test_a_file_that_changed_meanwhile_is_left_alone_and_not_approved(
    blocker, agent, person, meanwhile, draft, flags, edit, theirs
):
    def change_and_approve():
        (number,) = person.sees(1)
        draft.write_bytes(theirs) if theirs else draft.unlink()
        person.answers(number, "approve", body=edit)

    meanwhile(change_and_approve)
    said = blocker(*SEND, *flags).failed(1)
    assert (draft.read_bytes() if draft.exists() else None) == theirs
    assert Path(said.split("The approved text is in ")[1].strip()).read_bytes() == (edit or DRAFT).encode()


def test_an_edit_that_the_encoding_cannot_hold_is_not_mangled(blocker, answered, draft):
    draft.write_bytes(DRAFT.encode("cp1252"))
    answered("approve", body="Dear Łucja")
    assert "lacks the edit's 'Ł'" in blocker(*SEND, "--editable").failed(1)
    assert draft.read_bytes() == DRAFT.encode("cp1252")


def test_the_edit_is_saved_though_the_reply_to_the_claim_is_lost(blocker, front, answered, draft):
    front.once(LOSE_REPLY, path="/close")
    answered("approve", body=EDIT)
    assert blocker(*SEND, "--editable").ok() == "approve"
    assert (draft.read_bytes(), len(front.seen("/close"))) == (EDIT.encode(), 2)


def test_a_used_approval_gives_no_edit_again(blocker, answered, draft):
    answered("approve", body=EDIT)
    blocker(*SEND, "--editable", "--idempotency-key", "k").ok()
    draft.write_bytes(DRAFT.encode())
    again = blocker(*SEND, "--editable", "--idempotency-key", "k", "--json")
    assert (again.status, json.loads(again.out)["edited_body"]) == (4, None)
    assert draft.read_bytes() == DRAFT.encode()


def test_the_approval_of_a_revised_body_is_not_for_the_first(
    blocker, agent, account, person, meanwhile, draft
):
    meanwhile(lambda: person.answers(account.edits(person.sees(1)[0], body="Other"), "approve", body=EDIT))
    assert "another question" in blocker(*SEND, "--editable", "--print", "body").failed(4)
    assert draft.read_bytes() == DRAFT.encode()


def test_of_several_callers_one_gets_the_edit_and_the_values(agent, person, meanwhile):
    asking = [
        meanwhile(lambda: Client().ask("Send", body=DRAFT, editable=True, inputs="to")) for _ in range(3)
    ]
    (number,) = person.sees(1)
    eventually(lambda: agent.get(number).repeats == 2)
    person.answers(number, "done", body=EDIT, values={"to": "zoe"})
    got = [(row.approved_body, row.edited_body, row.values) for row in (each.result() for each in asking)]
    assert (got.count((EDIT, EDIT, {"to": "zoe"})), got.count((None, None, {}))) == (1, 2)


@pytest.mark.parametrize(
    ("word", "edit", "status", "printed"),
    [("approve", None, 0, DRAFT), ("approve", EDIT, 0, EDIT), ("hold", EDIT, 5, ""), ("deny", None, 5, "")],
)
def test_print_body_gives_only_an_approved_text(blocker, answered, word, edit, status, printed):
    answered(word, body=edit)
    result = blocker("ask", "Send it", *APPROVAL, "--body", "-", "--editable", "--print", "body", stdin=DRAFT)
    assert (result.status, result.out) == (status, printed)


def test_print_body_is_utf8_in_any_locale(answered, draft):
    answered("approve", body=EDIT)
    with start("blocker", *SEND, "--editable", "--print", "body", PYTHONIOENCODING="ascii") as command:
        assert (command.stdout.buffer.read(), command.wait()) == (EDIT.encode(), 0)


def test_wait_prints_the_body_until_the_row_is_closed(blocker, agent, person):
    row = agent.file("Send it", body=DRAFT, editable=True, options=["send", "deny"])
    person.answers(row.id, "send", body=EDIT)
    wait = ("wait", str(row.id), "--print", "body")
    assert "add --approve send" in blocker(*wait).failed(5)
    assert "with an edited body" in blocker("list", "--status", "answered").ok()
    assert [blocker(*wait, "--approve", "send", *more).out for more in ([], ["--close"], [])] == [
        EDIT,
        EDIT,
        "",
    ]


def test_a_masked_copy_is_never_given_as_the_approved_body(blocker, agent, person, answered, draft):
    draft.write_text(WITH_A_KEY)
    answer = answered("approve")
    assert blocker(*SEND, "--editable", "--print", "body").out == draft.read_text() == WITH_A_KEY
    assert "a1B2a1B2" not in answer.result().body

    number = agent.file("Call it", body=WITH_A_KEY).id
    person.answers(number, "done")
    assert "masked" in blocker("wait", str(number), "--close", "--print", "body").failed(1)
    row = agent.wait(number, 0)
    assert (row.status, row.approved_body) == ("answered", None)
