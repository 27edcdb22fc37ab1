"""What comes with an answer reaches the file exactly, or the file names the command that prints it."""

import json
import re
import shlex

import pytest

from blocker_client import Client
from tests.support.processes import free_port

SECRET = "hunter2-hunter2"
QUEUES = {
    "table": "## Needs Human\n| Action | Impact |\n|---|---|\n| Mend the ` key | HIGH |\n",
    "list": "## Needs Human\n- Sign the lease\n",
    "heading": "## Needs Human\n### 1. Sign the lease\n- **Impact:** high\n",
}
ON_A_LINE = ["007", "src/__init__.py", "a; b = *c*", "C:\\new\\", "&amp; ünï 日本", "# done: ✅"]
NOT_ON_A_LINE = ["a | b", "a[0]", "`ls`", "<!-- x -->", "a  b", "~~x~~", "x" * 201]
shapes = pytest.mark.parametrize("shape", QUEUES)


@pytest.fixture
def follow(blocker):
    """Runs the command in the text that holds these words, as it is written. Gives what it printed."""

    def run(text, words):
        (command,) = [each for each in re.findall(r"`(blocker [^`]+)`", text) if words in each]
        return blocker(*shlex.split(command)[1:]).out

    return run


@shapes
def test_a_value_is_in_the_file_exactly_or_its_command_prints_it(file, bot, responder, follow, shape):
    file.write(QUEUES[shape])
    rows = {
        value: bot.files(f"Name price {n}", inputs=["id"])
        for n, value in enumerate(ON_A_LINE + NOT_ON_A_LINE)
    }
    file.sync()
    for value, row in rows.items():
        responder.answers(row, "done", values={"id": value})
    answers = {row["id"]: row for row in file.sync_twice().rows}
    for value, row in rows.items():
        line = file.line(f"#{row.id} answered")
        assert answers[row.id]["values"] == {"id": value}
        if value in ON_A_LINE:
            assert f"; id = `{value}`" in line
        else:
            assert "id =" not in line
            assert follow(line, "--print id") == f"{value}\n"
    assert len(bot.lists(status="all")) == len(rows) + 1


def test_a_value_that_the_encoding_lacks_is_not_written_nearly_right(file, bot, responder, follow):
    file.write("## Needs Human\n- Book the café\n".encode("cp1252"))
    responder.answers(bot.files("Name the city", inputs=["city"]), "done", values={"city": "日本"})
    file.sync_twice()
    assert follow(file.path.read_text("cp1252"), "--print city") == "日本\n"


@shapes
@pytest.mark.parametrize("word", ["send", "deny", None], ids=str)
def test_a_note_is_in_the_file_exactly_or_its_command_prints_it(file, bot, responder, follow, shape, word):
    notes = ["Until June; then ask", "src/__init__.py", "if a[0]:\n    run('x | y')"]
    rows = [bot.files(f"Send reply {n}", options=["send", "deny"]) for n in range(3)]
    file.write(QUEUES[shape]).sync()
    for row, note in zip(rows, notes, strict=True):
        responder.answers(row, word, note=note) if word else responder.sends_back(row, note)
    file.sync_twice()
    plain, code, lines = (file.line(f"blocker:v2 {row.id}a ") for row in rows)
    assert "; note: Until June; then ask" in plain
    assert "; note: `src/__init__.py`" in code
    assert follow(lines, "--print note") == f"{notes[2]}\n"


def test_an_input_named_note_does_not_hide_the_note(table, bot, responder, follow):
    responder.answers(bot.files("Label it", inputs=["note"]), "done", values={"note": "007"}, note="a\nb")
    table.sync_twice()
    assert json.loads(follow(table.text, "wait"))["note"] == "a\nb"


@shapes
@pytest.mark.parametrize("edit", [None, "Hi,\r\n\n  `a` | src/__init__.py"], ids=["as filed", "edited"])
def test_the_command_prints_the_approved_body_each_time(file, bot, responder, follow, shape, edit):
    row = Client().file("Send the reply", body="Hello", editable=True, options=["send", "deny"])
    file.write(QUEUES[shape]).sync()
    revised = bot.edits(row, body="Hello again")  # by another route, so this machine asked something else
    file.sync_twice()
    responder.answers(revised, "send", body=edit)
    file.sync_twice()
    assert ("EDITED" in file.text) is bool(edit)
    assert [follow(file.text, "--print body") for _ in range(2)] == [edit or "Hello again"] * 2


@pytest.mark.parametrize(("body", "word"), [("Hello", "deny"), ("Use ghp_" + "a1B2c3" * 6, "send")])
def test_no_command_is_named_for_a_body_that_it_would_not_print(table, bot, responder, body, word):
    responder.answers(bot.files("Send the reply", body=body, options=["send", "deny"]), word)
    table.sync_twice()
    assert f"answered: {word}" in table.text
    assert "blocker wait" not in table.text


def test_a_row_that_is_typed_does_not_take_the_approval_of_a_body(table, bot, responder):
    fields = {"options": ["approve", "deny"], "missing": "Filed: Open"}
    responder.answers(bot.files("Refund order 12", body="9,000 EUR", **fields), "approve")
    table.sync_twice()
    assert " open " in table.line("| 2 |")


def test_a_secret_is_printed_by_its_command_and_kept_nowhere(table, bot, responder, follow, tmp_path):
    row = bot.files("Give the key", inputs=[{"name": "key", "type": "secret"}])
    responder.answers(row, "done", values={"key": SECRET})
    reports = [table.sync_twice()]
    assert follow(table.text, "--print key") == f"{SECRET}\n"
    reports.append(table.sync_twice())
    bot.closes(row)
    reports.append(table.sync_twice())
    assert "blocker wait" not in table.text
    assert SECRET not in str(reports)
    assert not [
        path for path in tmp_path.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()
    ]


def test_an_edited_question_loses_its_values_even_while_the_inbox_is_away(table, bot, responder, monkeypatch):
    responder.answers(bot.files("Name the price", inputs=["id"]), "done", values={"id": "007"})
    table.sync()
    table.replace("Name the price", "Name the tax code")
    monkeypatch.setenv("BLOCKER_URL", f"http://127.0.0.1:{free_port()}")
    table.sync(status=1)
    assert "007" not in table.text


@shapes
def test_a_question_back_shows_until_it_is_replied_to(file, bot, responder, blocker, blockers, shape):
    file.write(QUEUES[shape]).sync()
    (row,) = blockers()
    for text in ("Is it src/__init__.py?", "You answered: approve\n| a | b |"):
        responder.post(f"/blockers/{row.id}/messages", {"text": text}).raise_for_status()
    assert file.sync_twice().warnings == []
    assert 'noor asks "`Is it src/__init__.py?`"; noor asks "You' in file.line(f"#{row.id} open")
    assert "answered:" not in file.text
    assert "(exactly in `blocker brief`)" in file.text
    assert "| a | b |" in blocker("brief").ok()
    assert f"`blocker reply {row.id} TEXT`" in file.text
    blocker("reply", str(row.id), "Yes").ok()
    file.sync_twice()
    assert "asks" not in file.text
    assert [(each.status, each.revision) for each in blockers()] == [("open", row.revision)]
