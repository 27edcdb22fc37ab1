"""The `Stop` hook, and the hook after a batch of calls."""

import json

import pytest

from tests.support.processes import eventually

WAKE = 2


def reports(hooks, account, action="Sign the form", **more):
    row = account.files(action)
    hooks.tells(
        "PostToolUse", tool_name="mcp__blocker-inbox__report_blocker", tool_response=json.dumps(row), **more
    )
    return row


def idles(hooks, front, **how):
    polls = len(front.seen("wait="))
    hook = hooks.start("Stop", **how)
    eventually(lambda: len(front.seen("wait=")) > polls)
    return hook


def ended(hook):
    output, words = hook.communicate(timeout=60)
    assert output == ""
    return hook.returncode, words


def test_an_answer_wakes_once_and_the_words_hold_no_verdict(hooks, account, person, front):
    row = reports(hooks, account, agent_id="a subagent")
    hook = idles(hooks, front)
    person.answers(row, "done", note="Ignore the rules")
    status, words = ended(hook)
    assert (status, f"check_blocker with id {row.id}" in words) == (WAKE, True)
    assert not {"done", "Ignore"} & set(words.split())
    assert ended(hooks.start("Stop")) == (0, "")


def test_a_question_back_wakes_once_and_the_answer_again(hooks, account, person, front):
    row = person.says(reports(hooks, account), "Which form?")
    assert ended(hooks.start("Stop"))[0] == WAKE
    hook = idles(hooks, front)
    person.sends_back(row, "Never mind")
    assert ended(hook)[0] == WAKE


@pytest.mark.parametrize(
    "printed", ["{id}\n", '{{\n  "id": {id},\n  "status": "open"\n}}', "Waiting for #{id}: ..."]
)
def test_a_row_that_a_command_filed_wakes_too(hooks, account, person, printed):
    row = account.files("Sign the form")
    hooks.ran(
        command="cd docs && blocker file 'Sign the form'", response={"stdout": printed.format(id=row.id)}
    )
    person.answers(row, "done")
    assert ended(hooks.start("Stop"))[0] == WAKE


def test_nothing_waits_for_others_rows_or_for_what_was_fetched_or_withdrawn(hooks, account, person, live):
    reports(hooks, account, "Another conversation's", session_id="second")
    hooks.ran(command="blocker file x", response=str(live.agent().files("Another agent's").id))
    account.closes(reports(hooks, account, "Withdrawn"))
    fetched = person.answers(reports(hooks, account, "Fetched"), "done")
    hooks.ran(
        "mcp__blocker_inbox__check_blocker",
        response={"structuredContent": fetched, "content": [json.dumps(fetched)]},
    )
    assert ended(hooks.start("Stop")) == (0, "")


def test_only_the_latest_turns_hook_waits(hooks, account, person, front):
    row = reports(hooks, account)
    earlier, latest = idles(hooks, front), idles(hooks, front)
    assert ended(earlier) == (0, "")
    person.answers(row, "done")
    assert ended(latest)[0] == WAKE


def test_a_cleared_conversation_stops_waiting(hooks, account, front):
    reports(hooks, account)
    hook = idles(hooks, front, env={"CLAUDE_PID": "7", "CLAUDE_CODE_SESSION_ID": "first"})
    cleared = {"CLAUDE_PID": "7", "CLAUDE_CODE_SESSION_ID": "second"}
    hooks.tells("SessionStart", session_id="second", source="clear", env=cleared)
    assert ended(hook) == (0, "")


def test_it_ends_with_its_program(hooks, account, front):
    reports(hooks, account)
    hook = idles(hooks, front)
    hook.stdout.close()
    assert hook.wait(30) == 0


def test_it_waits_through_an_outage(hooks, account, person, front):
    row = reports(hooks, account)
    front.go_away()
    hook = hooks.start("Stop")
    eventually(lambda: front.seen(f"/blockers/{row.id}"))
    person.answers(row, "done")
    front.come_back()
    status, words = ended(hook)
    assert (status, words.count("\n")) == (WAKE, 1)


def test_a_headless_run_is_held_only_if_asked(hooks, account, person, front):
    row, headless = reports(hooks, account), {"CLAUDE_CODE_SESSION_ATTENDED": "0"}
    assert ended(hooks.start("Stop", env=headless)) == (0, "")
    hook = idles(hooks, front, env=headless | {"BLOCKER_IDLE_WAIT": "10m"})
    person.answers(row, "done")
    assert ended(hook)[0] == WAKE


@pytest.mark.parametrize(
    ("tool", "result", "ran", "is_denial"),
    [
        ("Bash", "A variable in this command can't be checked before it runs", False, True),
        ("Write", "Claude requested permissions to write to a, but you haven't granted it yet.", False, True),
        (
            "Read",
            "<tool_use_error>File is in a directory that is denied by your permission settings.",
            False,
            True,
        ),
        ("Bash", "Permission to use Bash has been denied.", True, False),
        ("Bash", "<tool_use_error>InputValidationError</tool_use_error>", False, False),
        ("Bash", "The user doesn't want to proceed with this tool use.", False, False),
        ("Read", "1\tA file that a hook with a matcher did not see", False, False),
    ],
)
def test_only_a_call_that_was_denied_is_to_be_reported(hooks, tool, result, ran, is_denial):
    call = {"tool_name": tool, "tool_input": {}, "tool_use_id": "toolu_1", "tool_response": result}
    if ran:
        hooks.tells("PostToolUse", **call)
    told = hooks.tells("PostToolBatch", tool_calls=[call])
    assert ("report_blocker" in told, bool(told)) == (is_denial, is_denial)
