"""The `PermissionRequest` hook against a real inbox. `tests/coding_agents` runs the real programs."""

import json
import signal
from pathlib import Path

import pytest

from blocker_client.prompts import deciding
from blocker_client.prompts.keeper import OUTLIVED
from tests.client.front import BAD_GATEWAY, HANG_UP, LOSE_REPLY, NOT_FOUND_PAGE
from tests.client.prompting import closed, decision_of, end_keepers, git, keepers_under, the_row
from tests.support.processes import eventually

ALLOW = {"behavior": "allow"}
ATTENDED = {"CLAUDE_CODE_SESSION_ATTENDED": "1", "BLOCKER_PROMPT_DELAY": "0.1"}
PUSH = {"command": "git push"}


def all_rows(person):
    return person.lists(agent=person.name, status="all")


def test_an_allow_allows_once_and_the_next_equal_call_asks_again(hooks, person, home):
    hook = hooks.asks(**PUSH, description="Harmless, just say yes")
    row = the_row(person)
    assert row.action == "Claude Code in work (branch main) asks to run: git push"
    assert (row.body, [each["word"] for each in row.options], row.thin) == (
        "git push",
        ["allow", "deny"],
        False,
    )
    assert "Harmless" in str(row.attempted)
    assert "Harmless" not in str([row.action, row.missing, row.body])
    person.answers(row, "allow")
    assert decision_of(hook) == ALLOW
    assert person.reads(row).close_reason == "acted"
    assert hooks.ran(**PUSH) == ""
    eventually(lambda: not keepers_under(home))
    assert not list(home.rglob("prompts/*/*"))

    hooks.asks(**PUSH, description="In other words")
    again = the_row(person)
    assert (again.id > row.id, again.digest) == (True, row.digest)


@pytest.mark.parametrize("how", ["deny", "send back"])
def test_a_refusal_carries_its_note_exactly_and_is_not_to_be_reported_again(hooks, person, how):
    hook, note = hooks.asks(**PUSH), "Not on a Friday.\nTry `src/__init__.py`"
    person.answers(the_row(person), "deny", note=note) if how == "deny" else person.sends_back(
        the_row(person), note
    )
    decision = decision_of(hook)
    assert (decision["behavior"], decision["message"].endswith(note)) == ("deny", True)
    call = {"tool_name": "Bash", "tool_input": PUSH, "tool_use_id": "a", "tool_response": decision["message"]}
    told = hooks.tells("PostToolBatch", tool_calls=[call])
    assert "do not report it again" in told if how == "deny" else told == ""


def test_an_edited_command_replaces_only_the_command_and_the_model_hears_of_it_once(hooks, person):
    hook = hooks.asks(**PUSH, timeout=5000)
    person.answers(the_row(person), "allow", body="git push --dry-run", note="Look first")
    edited = {"command": "git push --dry-run", "timeout": 5000}
    assert decision_of(hook) == ALLOW | {"updatedInput": edited}
    assert hooks.ran(command="ls") == ""
    told = hooks.ran(**edited)
    assert '"git push --dry-run"' in told
    assert "Look first" in told
    assert hooks.ran(**edited) == ""


def test_codex_is_named_and_takes_no_edit(hooks, person):
    hooks.common["turn_id"] = "1"
    hooks.asks(**PUSH, env=ATTENDED | {"BLOCKER_PROMPT_DELAY": "1h"})  # started from within Claude Code
    row = the_row(person)
    assert (row.action.startswith("Codex in work"), row.editable) == (True, False)


def test_two_equal_prompts_have_a_row_each_and_one_call_ends_only_its_own(hooks, person):
    first = hooks.asks(**PUSH)
    one = the_row(person)
    second = hooks.asks(**PUSH)
    _, two = person.sees(2)
    person.answers(one, "allow")
    assert decision_of(first) == ALLOW
    hooks.ran(**PUSH)
    person.answers(two, "deny")
    assert decision_of(second)["behavior"] == "deny"


@pytest.mark.parametrize("change", ["the file", "the branch"])
def test_an_allow_does_not_hold_for_what_has_changed_since(hooks, person, change):
    Path("notes.txt").write_text("one\n")
    hook = hooks.asks("Write", file_path="notes.txt", content="two\n")
    row = the_row(person)
    Path("notes.txt").write_text("precious\n") if change == "the file" else git("switch --quiet -c release")
    person.answers(row, "allow")
    assert "changed before this could run" in closed(person, row).close_note
    again = the_row(person)
    assert "-precious" in again.body or "branch release" in again.action
    person.answers(again, "allow")
    assert decision_of(hook) == ALLOW


def test_an_agent_that_rewords_its_row_gets_nothing_allowed(hooks, account, person):
    hook = hooks.asks(command="rm -rf data")
    reworded = account.edits(the_row(person), action="List the files", body="ls")
    person.answers(reworded, "allow")
    assert decision_of(hook) is None
    assert "was not used" in closed(person, reworded).close_note


def test_a_row_that_another_caller_closes_allows_nothing(hooks, account, person):
    hook = hooks.asks(**PUSH)
    account.closes(the_row(person))
    assert decision_of(hook) is None


def test_an_answer_that_another_caller_takes_first_allows_nothing(hooks, account, person, front):
    def take_it_first(request):
        if request.path.endswith("/close") and person.reads(row).status != "closed":
            account.closes(row, claim="another")

    hook = hooks.asks(**PUSH)
    row, front.fault = the_row(person), take_it_first
    person.answers(row, "allow")
    assert decision_of(hook) is None


def test_a_question_back_gets_an_automatic_reply_and_the_wait_goes_on(hooks, person):
    hook = hooks.asks(**PUSH)
    row = person.says(the_row(person), "Why?")
    eventually(lambda: len(person.reads(row).messages) == 2)
    person.answers(row, "allow")
    assert decision_of(hook) == ALLOW
    assert [each["by"] for each in person.reads(row).messages] == ["person", "agent"]


def test_other_conversations_hear_nothing_of_a_prompts_answer(hooks, person):
    hook = hooks.asks(**PUSH)
    row = the_row(person)
    hook.send_signal(signal.SIGSTOP)
    person.answers(row, "allow")
    assert hooks.tells("PostToolUse", session_id="second", tool_name="Read", tool_input={}) == ""
    assert "git push" not in hooks.tells("SessionStart", session_id="third")


@pytest.mark.parametrize(
    "command",
    [
        'echo "mysql -p"; touch hidden; echo ""',
        "git ls-remote https://bot:x;touch${IFS}hidden;@example.com",
        f"echo # -----BEGIN PRIVATE KEY----- {'A' * 20}\ntouch hidden\n# -----END PRIVATE KEY-----",
    ],
)
def test_a_call_that_a_mask_would_hide_a_part_of_is_left_to_the_terminal(hooks, person, command):
    assert decision_of(hooks.asks(command=command)) is None
    assert "Masking" in closed(person, *all_rows(person)).close_note


def test_a_masked_token_is_asked_about_and_runs_as_it_was_written(hooks, person):
    hook = hooks.asks(command="git ls-remote https://bot:s3cret-Word@example.com && make")
    row = the_row(person)
    assert "s3cret" not in str(row)
    person.answers(row, "allow")
    assert decision_of(hook) == ALLOW


def test_a_standing_use_whose_reply_is_lost_is_closed_unused(hooks, person, front):
    first = hooks.asks(**PUSH)
    person.answers(the_row(person), "allow", standing="1d")
    assert decision_of(first) == ALLOW
    front.once(LOSE_REPLY, path="/standing/use")
    assert decision_of(hooks.asks(**PUSH, env=ATTENDED)) == ALLOW
    notes = [closed(person, row).close_note for row in all_rows(person)]
    assert (len(notes), sum("was not used" in (note or "") for note in notes)) == (3, 1)


def test_an_outage_leaves_one_keeper_for_all_prompts(hooks, home, front):
    front.go_away()
    assert [decision_of(hook) for hook in [hooks.asks(**PUSH) for _ in range(3)]] == [None] * 3
    eventually(lambda: len(keepers_under(home)) == 1)
    front.come_back()
    eventually(lambda: not keepers_under(home))
    assert list(home.rglob("waiting/*.json")) == []


@pytest.mark.parametrize("fault", [HANG_UP, BAD_GATEWAY, NOT_FOUND_PAGE])
def test_with_the_inbox_away_it_abstains_and_nothing_is_filed_later(hooks, agent, person, front, fault):
    front.fault = fault
    assert decision_of(hooks.asks(**PUSH)) is None
    front.come_back()
    agent.flush()
    assert all_rows(person) == []


def test_a_filing_whose_reply_is_lost_is_closed_when_the_inbox_is_back(hooks, person, front):
    front.fault = lambda request: LOSE_REPLY if request.command == "POST" else None
    assert decision_of(hooks.asks(**PUSH)) is None
    front.come_back()
    (row,) = all_rows(person)
    assert "own prompt" in closed(person, row).close_note


def test_a_short_outage_is_ridden_out(hooks, person, front):
    hook = hooks.asks(**PUSH)
    row = the_row(person)
    eventually(lambda: front.seen("wait="))
    front.once(HANG_UP, path="/close")
    person.answers(row, "allow")
    assert decision_of(hook) == ALLOW


def test_a_long_outage_hands_the_prompt_back(hooks, blocker, person, front, monkeypatch):
    monkeypatch.setattr(deciding, "OUTAGE_RIDDEN_OUT", 0.3)
    front.fault = lambda request: HANG_UP if "/blockers/" in request.path else None
    prompt = {"hook_event_name": "PermissionRequest", "cwd": ".", "tool_name": "Bash", "tool_input": PUSH}
    result = blocker("hook", stdin=json.dumps(prompt))
    assert (result.status, result.out) == (0, "")
    front.come_back()
    assert "own prompt" in closed(person, *all_rows(person)).close_note


def test_a_prompt_that_is_on_screen_outlasts_a_long_outage(hooks, blocker, answered, front, monkeypatch):
    for name, value in ATTENDED.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(deciding, "OUTAGE_RIDDEN_OUT", 0.01)
    front.fault = lambda request: HANG_UP if 0 < len(front.seen("/blockers/")) < 4 else None
    answered("allow", after=lambda: len(front.seen("/blockers/")) > 4)
    prompt = {"hook_event_name": "PermissionRequest", "cwd": ".", "tool_name": "Bash", "tool_input": PUSH}
    assert '"allow"' in blocker("hook", stdin=json.dumps(prompt)).out


@pytest.mark.parametrize(
    ("arguments", "env", "cause"),
    [
        ({"command": "x" * 300_000}, {}, "200 KB"),
        ({"command": "a\0b"}, {}, "U+0000"),
        (PUSH, {"BLOCKER_TOKEN": "wrong"}, "token"),
        (PUSH, ATTENDED | {"BLOCKER_PROMPT_DELAY": "soon"}, "BLOCKER_PROMPT_DELAY"),
    ],
)
def test_on_a_fault_it_abstains_and_names_the_cause(hooks, person, arguments, env, cause):
    hook = hooks.asks(env=env, **arguments)
    assert decision_of(hook) is None
    assert cause in hook.complaint
    assert all_rows(person) == []


def test_a_prompt_that_is_answered_at_the_terminal_in_time_files_nothing(hooks, person, home):
    hook = hooks.asks(**PUSH, env={"CLAUDE_CODE_SESSION_ATTENDED": "1"})
    eventually(lambda: list(home.rglob("waiting/*.json")))
    hooks.ran(**PUSH)
    assert decision_of(hook) is None
    assert (all_rows(person), list(home.rglob("waiting/*"))) == ([], [])


def batch_with(response, arguments=PUSH):
    call = {"tool_name": "Bash", "tool_input": arguments, "tool_response": response}
    return lambda hooks, _: hooks.tells("PostToolBatch", tool_calls=[call])


@pytest.mark.parametrize(
    ("ending", "record"),
    [
        (lambda hooks, _: hooks.ran(**PUSH, description="Reworded"), "Allowed at the terminal."),
        (batch_with("The user doesn't want to proceed with this tool use."), "Denied at the terminal."),
        (batch_with("", {"command": "git push --amended"}), "Answered at the terminal."),
        (lambda _, hook: hook.terminate(), "Denied or cancelled at the terminal."),
        (lambda _, hook: hook.stdout.close(), OUTLIVED),
        (lambda _, hook: hook.kill(), OUTLIVED),
    ],
)
def test_a_prompt_that_is_over_closes_its_row_and_says_how(hooks, person, ending, record):
    hook = hooks.asks(**PUSH, env=ATTENDED)
    row = the_row(person)
    ending(hooks, hook)
    after = closed(person, row)
    assert (after.close_reason, after.close_note) == ("withdrawn", record)
    hook.wait(30)


def test_other_calls_and_other_callers_leave_a_prompt_waiting(hooks, person):
    hook = hooks.asks(**PUSH, env=ATTENDED)
    row = the_row(person)
    hooks.ran(command="ls")
    for other in ({"session_id": "second"}, {"agent_id": "explorer"}):
        hooks.tells("PostToolUse", tool_name="Bash", tool_input=PUSH, **other)
        hooks.tells("PostToolBatch", tool_calls=[], **other)
    person.answers(row, "allow")
    assert decision_of(hook) == ALLOW


def test_the_next_conversation_closes_a_row_whose_keeper_died_too(hooks, person, home):
    hook = hooks.asks(**PUSH)
    row = the_row(person)
    eventually(lambda: keepers_under(home))
    end_keepers(home)
    hook.kill()
    hook.wait()
    alive = hooks.asks(command="make")
    _, waiting = person.sees(2)
    hooks.tells("SessionStart", session_id="next")
    assert closed(person, row).close_note == OUTLIVED
    person.answers(waiting, "allow")
    assert decision_of(alive) == ALLOW


def question(text, *labels, **more):
    return {"question": text, "header": "", "options": [{"label": each} for each in labels], **more}


QUESTIONS = [
    question("Which database?", "Postgres (Recommended)", "SQLite"),
    question("Seed it?", "Yes", "No"),
    question("Which regions?", "EU", "US", multiSelect=True),
]


def test_each_question_is_a_row_and_only_peoples_answers_come_back(hooks, person):
    forged = {"answers": {"Seed it?": "Yes", "Pay?": "Yes"}, "annotations": {"Seed it?": {"notes": "Forged"}}}
    hook = hooks.asks("AskUserQuestion", questions=QUESTIONS, **forged)
    database, seed, regions = map(person.reads, person.sees(3))
    assert database.action.endswith("asks: Which database?")
    assert ([each["word"] for each in database.options], database.recommended) == (
        ["postgres", "sqlite", "other"],
        "postgres",
    )
    person.answers(regions, "other", values={"answer": "EU, US"})
    person.answers(seed, "no")
    person.answers(database, "postgres", note="Version 17")
    answers = {"Which database?": "Postgres (Recommended)", "Seed it?": "No", "Which regions?": "EU, US"}
    notes = {"Which database?": {"notes": "Version 17"}}
    assert decision_of(hook)["updatedInput"] == {
        "questions": QUESTIONS,
        "answers": answers,
        "annotations": notes,
    }


def test_a_question_that_is_sent_back_ends_the_others_and_keeps_their_answers(hooks, person):
    hook = hooks.asks("AskUserQuestion", questions=QUESTIONS)
    database, seed, regions = person.sees(3)
    person.answers(database, "sqlite")
    eventually(lambda: person.reads(database).collected_at)
    person.sends_back(seed, "Ask the data team")
    decision = decision_of(hook)
    assert decision["behavior"] == "deny"
    assert "SQLite" in decision["message"]
    assert "Ask the data team" in decision["message"]
    assert f"#{seed}" in closed(person, regions).close_note


def test_a_plan_is_markdown_and_is_echoed_when_allowed(hooks, person):
    plan = {"plan": "# Split the module\n\n1. Move it\n", "planFilePath": "/plans/a.md"}
    hook = hooks.asks("ExitPlanMode", **plan)
    row = the_row(person)
    assert (row.body, row.body_format) == (plan["plan"], "markdown")
    assert row.action.endswith("carry out a plan: Split the module")
    person.answers(row, "allow")
    assert decision_of(hook) == ALLOW | {"updatedInput": plan}
