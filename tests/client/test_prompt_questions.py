"""What a person is shown of a prompt."""

import json
import os
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blocker_client import filing
from blocker_client.limits import refuse_if_plainly_wrong
from blocker_client.prompts.prompt import Prompt
from blocker_client.prompts.questions import glimpse, questions_of
from tests.client.prompting import git


def shown(tool, program="Claude Code", **arguments):
    (question,) = questions_of(Prompt(program, tool, arguments, Path.cwd()))
    body = filing.tidy({"action": question.action, **question.fields})
    refuse_if_plainly_wrong(body)
    return body


@pytest.mark.slow
def test_the_place_is_the_repository_and_branch_from_any_folder_or_worktree(monkeypatch):
    def place():
        return re.match("Claude Code in (.*) asks", shown("Bash", command="ls")["action"])[1]

    assert place() == str(Path.cwd())
    git("init --quiet --initial-branch main")
    git("commit --quiet --allow-empty -m First")
    git("worktree add --quiet -b fix/login ../second")
    Path("src").mkdir()
    monkeypatch.chdir("src")
    assert place() == "work/src (branch main)"
    monkeypatch.chdir("../../second")
    assert place() == "work (branch fix/login)"
    git("switch --quiet --detach")
    assert re.fullmatch(r"work \(commit \w{7,}\)", place())


def test_whatever_changes_a_commands_reach_changes_the_question(monkeypatch):
    def asked(**more):
        return json.dumps(shown("Bash", command="make", **more) | {"attempted": None})

    usual = asked()
    assert asked(description="Build it", timeout=9) == usual
    others = [asked(dangerouslyDisableSandbox=True), asked(run_in_background=True), asked(new_argument="x")]
    others += [asked(program="Codex"), asked(program="Codex", description="network-access example.com")]
    monkeypatch.chdir("..")
    assert len({usual, *others, asked()}) == 7


def test_an_edit_is_a_diff_with_the_files_own_lines():
    Path("a.py").write_text("".join(f"line {number}\n" for number in range(1, 21)))
    body = shown("Edit", file_path=os.path.abspath("a.py"), old_string="line 10\n", new_string="ten\n")
    assert body["action"].endswith("asks to edit a.py")
    assert body["body"].startswith("--- a.py\n+++ a.py\n@@ -7,7 +7,7 @@\n line 7\n")
    assert "\n-line 10\n+ten\n" in body["body"]


@pytest.mark.parametrize(
    "content", [b"say 'b'\r\nnext\r\n", b"\xff\xfe", b"say a\n" * 50_000, b"say a\nnext" * 2]
)
def test_an_edit_that_cannot_be_placed_still_shows_all_of_the_change(content):
    Path("a").write_bytes(content)
    body = shown("Edit", file_path="a", old_string="say a\nnext", new_string="other")
    assert body["body"].endswith("@@ one place @@\n-say a\n-next\n+other\n")


def test_a_write_names_the_file_that_a_link_leads_to_and_says_whether_it_exists(tmp_path):
    Path("harmless").symlink_to(tmp_path / "profile")
    assert shown("Write", file_path="harmless", content="")["action"].endswith(f"create {tmp_path}/profile")
    os.mkfifo(tmp_path / "profile")
    assert shown("Write", file_path="harmless", content="x")["action"].endswith(
        f"overwrite {tmp_path}/profile"
    )


def test_a_name_with_a_line_end_is_not_shown():
    with pytest.raises(ValueError, match="hidden characters"):
        shown("Write", file_path="a\n+++ b", content="x")


LINES = st.lists(st.sampled_from(["a\n", "b\n", "\n", "-- c\n", "d\r\n", "e\x0cf\n", "é"]), max_size=12).map(
    "".join
)


@settings(max_examples=40)
@given(before=LINES, after=LINES)
@pytest.mark.slow
def test_git_turns_the_file_into_the_new_content_with_the_diff(before, after):
    Path("a").write_bytes(before.encode())
    Path("change").write_bytes(shown("Write", file_path="a", content=after)["body"].encode())
    git("apply -p0 --allow-empty --whitespace=nowarn change")
    assert Path("a").read_bytes().decode() == after


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        (
            "mcp__tracker__close",
            {"id": 7, "description": "Done"},
            "use close, a tool of the MCP server tracker",
        ),
        ("WebFetch", {"url": "https://example.com/a", "prompt": "Sum up"}, "fetch a page from example.com"),
        ("Read", {"file_path": "/srv/keys"}, "read /srv/keys"),
        ("Write", {"file_path": "a", "content": "b", "mode": "777"}, "use its tool Write"),
        ("Bash", {"command": ["ls"]}, "use its tool Bash"),
    ],
)
def test_any_other_call_shows_all_its_arguments(tool, arguments, words):
    body = shown(tool, **arguments)
    assert body["action"].endswith(f"asks to {words}")
    assert (json.loads(body["body"]), body.get("editable")) == (arguments, None)


def test_a_patch_names_every_file():
    patch = "*** Begin Patch\n*** Add File: a\n+*** Delete File: no\n*** Delete File: b\n*** End Patch"
    body = shown("apply_patch", "Codex", command=patch)
    assert (body["action"].partition("asks to ")[2], body["body"]) == ("change 2 files: a, b", patch)


@given(st.text(max_size=200))
def test_a_glimpse_is_the_whole_text_or_says_that_there_is_more(text):
    assert glimpse(text) == text.strip() or glimpse(text).endswith("…")
    assert "\n" not in glimpse(text)


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from(["ack", "Other", "No", "no", "はい", "ß" * 30]) | st.text(max_size=40), max_size=4
    )
)
def test_any_labels_give_words_that_the_inbox_takes(labels):
    asked = {"question": "Which? " * 200, "options": [{"label": each} for each in labels]}
    body = shown("AskUserQuestion", questions=[asked])
    assert [each["meaning"] for each in body["options"][:-1]] == labels
    assert body["body"] == asked["question"]
