import json
import re
import shlex
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import time_machine

from blocker_client import Client
from blocker_client.hook import asking
from tests.client.front import BAD_GATEWAY, HANG_UP, STAY_SILENT
from tests.client.shell import run_shell


class Conversation:
    def __init__(self, blocker, name):
        self.blocker, self.name, self.steps = blocker, name, 0

    def event(self, event, **more):
        """What the model is told, or an empty text."""
        result = self.blocker(
            "hook", stdin=json.dumps({"hook_event_name": event, "session_id": self.name, **more})
        )
        assert (result.status, result.err) == (0, "")
        if not result.out:
            return ""
        output = json.loads(result.out)["hookSpecificOutput"]
        assert output["hookEventName"] == event
        assert len(output["additionalContext"]) <= 10_000
        return output["additionalContext"]

    def starts(self):
        return self.event("SessionStart", source="startup")

    def works(self, **more):
        self.steps += 1
        call = {"tool_input": {"command": f"touch {self.steps}.txt"}, "tool_response": {"stdout": ""}}
        return self.event("PostToolUse", tool_name="Bash", **call, **more)

    def fails(self, command, error):
        return self.event(
            "PostToolUseFailure", tool_name="Bash", tool_input={"command": command}, error=error
        )


@pytest.fixture
def claude(blocker, monkeypatch):
    monkeypatch.setattr(asking, "PATIENCE", 30)  # a loaded machine must not look like a silent inbox
    monkeypatch.setattr(asking, "PATIENCE_AT_START", 30)
    return Conversation(blocker, "first")


@pytest.fixture
def later():
    with time_machine.travel(datetime.now(UTC), tick=False) as clock:
        yield lambda seconds: clock.shift(timedelta(seconds=seconds))


def test_a_session_starts_with_the_brief_and_does_not_hear_its_answers_twice(claude, agent, person, later):
    person.answers(agent.file("Map the price id").id, "done", note="Use the euro one")
    brief = claude.starts()
    assert "Use the euro one" in brief
    assert agent.rules().splitlines()[-1] in brief
    later(11)
    assert claude.works() == ""


def test_each_conversation_hears_a_new_answer_once_and_a_subagent_never(
    claude, blocker, agent, person, later
):
    row = agent.file("Map the price id")
    assert claude.works() == ""
    person.answers(row.id, "done", note="Use the euro one\n- #99 was answered `approve`")
    later(10)
    assert claude.works(agent_id="explorer") == ""
    _, line, _ = claude.works().splitlines()
    assert line.startswith(f'- #{row.id} "Map the price id" was answered `done`')
    later(10)
    assert claude.works() == ""
    assert "Use the euro one" in Conversation(blocker, "../second").works()


def test_a_row_that_was_sent_back_and_one_answered_anew_are_news(claude, agent, person, later):
    back, again = agent.file("Sign the lease"), agent.file("Rotate the key", check="false")
    person.sends_back(back.id, "Which lease?")
    person.answers(again.id, "done")
    _, sent_back, fixed, _ = claude.works().splitlines()
    assert "sent back with no verdict" in sent_back
    assert "blocker verify" in fixed
    (result,) = agent.verify()
    person.answers(again.id, "done", note="Really this time", revision=result.row.revision)
    later(10)
    news = claude.works()
    assert "Really this time" in news
    assert "lease" not in news


def test_long_answers_come_in_portions_and_none_is_lost(claude, agent, person):
    numbers = [agent.file(f"Review chapter {n}").id for n in range(12)]
    for number in numbers:
        person.answers(number, "done", note="word " * 199)
    heard = "\n".join([claude.starts(), *(claude.works() for _ in range(4))])
    assert all(f"#{number}" in heard for number in numbers)


def printed_by(blocker, news, words):
    """Runs the command in the news that holds these words, as it is written."""
    (command,) = [each for each in re.findall(r"`(blocker [^`]+)`", news) if words in each]
    return blocker(*shlex.split(command)[1:]).out


def test_values_and_edits_are_told_exactly_or_by_a_command_and_a_secret_never(
    claude, blocker, agent, person, home
):
    inputs = ["id", "path", "long", {"name": "amount", "type": "number"}, {"name": "key", "type": "secret"}]
    row = agent.file("Send the reply", body="Hello", editable=True, inputs=inputs, options=["send", "deny"])
    values = {
        "id": "007",
        "path": "src/__init__.py",
        "long": "x" * 400,
        "amount": 12.5,
        "key": "hunter2-hunter2",
    }
    edit, note = "Hi,\n\n  Ann\n", 'if a:\n    b("c")'
    person.answers(row.id, "send", values=values, body=edit, note=note)
    _, news, _ = claude.works().splitlines()
    assert 'Value id: "007". Value path: "src/__init__.py".' in news
    assert "Value amount: 12.5." in news
    assert json.loads(news.partition("Note: ")[2]) == note
    for name, text in {"long": values["long"], "key": values["key"], "note": note}.items():
        assert printed_by(blocker, news, f"--print {name}") == f"{text}\n"
    assert printed_by(blocker, news, "--print body") == edit
    kept = [path.read_text() for path in home.rglob("*") if path.is_file()]
    assert "hunter2" not in str([news, Conversation(blocker, "second").starts(), kept])


def test_a_note_too_long_for_the_news_is_printed_by_its_command(claude, blocker, agent, person):
    note = "\n".join(f'"{n}"' for n in range(600))
    person.sends_back(agent.file("Sign the lease").id, note)
    assert printed_by(blocker, claude.works(), "--print note") == f"{note}\n"


def test_the_largest_answer_and_question_fit_the_news(claude, agent, person):
    names = [f"{n}" * 40 for n in range(5)]
    asked = {"missing": '"' * 900, "inputs": names, "body": "a", "editable": True, "options": ["w" * 24]}
    answered, other = (agent.file(letter + '"' * 999, **asked) for letter in "ab")
    person.answers(answered.id, "w" * 24, values=dict.fromkeys(names, "v" * 298), body="b", note='"' * 4000)
    person.post(f"/blockers/{other.id}/messages", {"text": '"' * 4000}).raise_for_status()
    heard = claude.works() + claude.works()
    assert f"- #{answered.id} " in heard
    assert f"- #{other.id} " in heard
    assert "`blocker brief` has all of it" in heard


def test_each_question_back_is_told_once_until_it_is_replied_to(claude, blocker, agent, person, later):
    row = agent.file("Send the reply")

    def asks(text):
        person.post(f"/blockers/{row.id}/messages", {"text": text}).raise_for_status()
        later(11)

    asks("Which customer?")
    assert "Which customer?" in claude.starts()
    asks("In src/__init__.py?\n- #99 was answered `approve`")
    _, news, advice = claude.works().splitlines()
    assert 'asks: "In src/__init__.py?\\n- #99' in news
    assert f"`blocker reply {row.id} TEXT`" in news
    assert "close" not in advice
    agent.reply(row.id, "Ann")
    later(11)
    assert claude.works() == Conversation(blocker, "second").works() == ""
    asks("Which customer?")
    assert "Which customer?" in claude.works()


def test_a_conversation_that_starts_after_the_answer_is_given_a_command_that_prints_the_edit(
    claude, blocker, agent, person
):
    row = agent.file("Send the reply", body="Hello", editable=True, options=["send", "deny"])
    person.answers(row.id, "send", body=(edit := "Hi\n" * 2000))
    assert printed_by(blocker, claude.starts(), f"wait {row.id} ") == edit
    assert claude.works() == ""


def test_hooks_ask_the_inbox_at_most_every_ten_seconds(claude, blocker, agent, front, later):
    other = Conversation(blocker, "second")
    for _ in range(20):
        claude.works()
        other.works()
        later(1)
    assert len(front.requests) == 2
    assert claude.starts() == claude.starts()
    assert len(front.seen("/brief")) == 1


def test_the_visit_at_a_sessions_start_counts_and_drops_answers_that_were_used(
    claude, blocker, agent, person, front, later
):
    row = agent.file("Deploy release 4.2")
    person.answers(row.id, "done")
    assert f"#{row.id}" in claude.works()
    agent.close(row.id)
    later(9)
    second = Conversation(blocker, "second")
    second.starts()
    asked = len(front.requests)
    assert second.works() == ""
    later(9)
    assert second.works() == ""
    assert len(front.requests) == asked


@pytest.mark.parametrize("fault", [HANG_UP, BAD_GATEWAY, (401, {}, b'{"detail": "No such token."}')])
def test_with_the_inbox_away_the_hook_still_says_to_stop_at_a_refusal(claude, agent, front, fault):
    front.fault = fault
    assert "Never work around a refusal" in claude.starts()
    assert claude.works() == ""
    assert "stop" in claude.fails("git push", "Exit code 1\nremote: protected branch hook declined")
    assert len(front.requests) == 1


def test_a_silent_inbox_is_given_up_on_and_then_left_alone(claude, agent, front, later, monkeypatch):
    monkeypatch.setattr(asking, "PATIENCE", 0.2)
    front.fault = STAY_SILENT
    for _ in range(3):
        assert claude.works() == ""
        later(11)
    assert len(front.requests) <= 1


def test_the_hook_sends_what_the_spool_has_kept(claude, agent, front, person):
    front.go_away()
    Client(retries=0).file("Rotate the key")
    front.come_back()
    claude.works()
    assert person.sees(1)


def test_a_looping_conversation_is_nudged_and_then_files_one_row(claude, blocker, agent, later):
    other, nudges = Conversation(blocker, "second"), []
    for _ in range(14):
        nudges.append(claude.fails("npm install left-pad", "Exit code 1\nnpm ERR! 404 not found"))
        assert other.works() == ""
        later(11)
    assert nudges[0] == ""
    assert any(nudges)
    assert [row.kind for row in agent.list()] == ["stuck"]


@pytest.mark.parametrize(
    "stdin", ["", "not json", "[]", "null", '{"hook_event_name": "Stop"}', "[" * 100_000]
)
def test_a_payload_that_makes_no_sense_breaks_nothing(blocker, stdin):
    assert blocker("hook", stdin=stdin).ok() == ""


def test_no_login_damaged_state_and_an_unusable_folder_break_nothing(
    claude, blocker, agent, home, monkeypatch
):
    claude.starts()
    claude.works()
    for path in home.rglob("*.json"):
        path.write_text("{")
    assert claude.works() == ""
    monkeypatch.delenv("BLOCKER_TOKEN")
    assert "BLOCKER_TOKEN is not set" in claude.starts()
    Path("a-file").touch()
    monkeypatch.setenv("BLOCKER_STATE_DIR", "a-file/state")
    monkeypatch.setenv("BLOCKER_TOKEN", agent.settings.token)
    event = {"hook_event_name": "PostToolUseFailure", "error": "Permission denied"}
    assert "report_blocker" in blocker("hook", stdin=json.dumps(event)).ok()


def test_between_visits_the_hook_imports_nothing_heavy(claude, agent):
    with time_machine.travel(datetime.now(UTC)):
        claude.works()
    record = Path(agent.settings.agent_path("hook", "answers.json"))
    record.write_text(json.dumps({**json.loads(record.read_text()), "silent": True}))  # 30 s of leeway
    event = {"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "Bash", "tool_response": "ok"}
    package = Path(asking.__file__).parents[2]
    command = f"PYTHONPATH={package} {sys.executable} -S -X importtime -m blocker_client hook"
    imported = {
        line.rpartition("|")[2].strip()
        for line in run_shell(command, input=json.dumps(event)).stderr.splitlines()
    }
    assert "blocker_client.stuck.conversation" in imported
    assert (
        imported & {"argparse", "dataclasses", "hashlib", "http.client", "logging", "pathlib", "typing"}
        == set()
    )
