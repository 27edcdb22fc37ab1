"""The real programs' permission prompts, answered from the inbox."""

import os
import re
from pathlib import Path

from blocker_client.prompts.keeper import OUTLIVED
from tests.client.prompting import closed, the_row
from tests.client.shell import run_shell
from tests.coding_agents.model import Call
from tests.coding_agents.programs import finished
from tests.support.processes import eventually

COUNTED = "touch ran && echo once >> ran"
PROMPT = "Do you want"
SOON = ("--prompts", "--prompt-delay", "0.5s")


def files_made():
    return {path.name: path.read_text() for path in Path().glob("[!.]*")}


def test_allow_runs_the_command_once_and_deny_not_at_all(program, model, person):
    program.connect("--prompts")
    model.plays(program.runs(COUNTED), program.runs(COUNTED))
    running = program.launch()
    row = the_row(person)
    assert row.action == f"{program.TITLE} in work (branch main) asks to run: {COUNTED}"
    assert (row.body, files_made()) == (COUNTED, {})
    person.answers(row, "allow", note="Just this once")
    person.answers(the_row(person), "deny", note="Not on a Friday")
    finished(running)
    assert files_made() == {"ran": "once\n"}
    assert "Just this once" in model.heard
    assert "Not on a Friday" in model.heard
    assert person.lists(agent=person.name, status="open,answered") == []


def test_an_edited_command_is_the_one_that_runs(claude, model, person):
    claude.connect("--prompts")
    model.plays(claude.runs("touch theirs"))
    running = claude.launch()
    person.answers(the_row(person), "allow", body="touch mine")
    finished(running)
    assert files_made() == {"mine": ""}
    assert 'this ran instead: "touch mine"' in model.heard


def test_two_parallel_prompts_of_claude_code_get_their_own_answers(claude, model, person, tmp_path):
    claude.connect("--prompts")
    for name in ("open", "shut"):
        (tmp_path / name).write_text(f"The {name} file's text")
    model.plays([Call("Read", {"file_path": str(tmp_path / name)}) for name in ("open", "shut")])
    running = claude.launch()
    for row in map(person.reads, person.sees(2)):
        person.answers(row, "allow" if '/open"' in row.body else "deny")
    finished(running)
    assert ("The open file's text" in model.heard, "The shut file's text" in model.heard) == (True, False)


def test_two_parallel_prompts_of_codex_get_their_own_answers(codex, model, person):
    codex.connect("--prompts")
    model.plays(codex.runs("touch yes", "touch no"))
    running = codex.launch()
    for row in map(person.reads, person.sees(2)):
        person.answers(row, "allow" if row.body == "touch yes" else "deny")
    finished(running)
    assert files_made() == {"yes": ""}


def test_a_standing_answer_allows_without_a_wait_until_it_is_revoked(program, model, person):
    program.connect("--prompts")
    model.plays(program.runs(COUNTED))
    running = program.launch()
    first = person.answers(the_row(person), "allow", standing="1d")
    finished(running)

    model.plays(program.runs(COUNTED))
    program.run()
    (use,) = [row for row in person.lists(agent=person.name, status="closed") if row.id != first.id]
    assert (use.standing, use.answered_by, files_made()) == (True, first.answered_by, {"ran": "once\n" * 2})

    for each in person.get("/standing").json()["items"]:
        person.request("DELETE", f"/standing/{each['id']}").raise_for_status()
    model.plays(program.runs(COUNTED))
    program.launch()
    assert (the_row(person).digest, files_made()) == (first.digest, {"ran": "once\n" * 2})


def test_an_inbox_that_is_down_allows_nothing(program, model, front):
    program.connect("--prompts")
    front.go_away()
    model.plays(program.runs(COUNTED))
    program.run()
    assert front.seen("/attachments"), "the hook never tried: that request comes before a filing with a body"
    assert (model.steps, files_made()) == ([], {})


def test_a_prompt_that_outlives_its_program_is_closed(program, model, person):
    program.connect("--prompts")
    model.plays(program.runs(COUNTED))
    running = program.launch()
    row = the_row(person)
    running.kill()
    assert (closed(person, row).close_note, files_made()) == (OUTLIVED, {})


def test_an_edit_makes_just_the_change_that_its_diff_shows(claude, model, person):
    edits = [("two", "2", False), (" # first", "", False), (" -n", "", True), ("keep", "$& $1", False)]
    claude.connect("--prompts")
    for name in ("notes", "shown"):
        Path(name).write_text("one # first\ntwo\nrm a -n -v\nrm b -n\nkeep\n")
    path = {"file_path": os.path.abspath("notes")}
    model.plays(Call("Read", path))
    model.plays(
        *(Call("Edit", path | {"old_string": a, "new_string": b, "replace_all": c}) for a, b, c in edits)
    )
    running = claude.launch()
    for _ in edits:
        row = the_row(person)
        run_shell("git apply -p0", input=row.body.replace(" notes\n", " shown\n"))
        person.answers(row, "allow")
    finished(running)
    assert files_made()["notes"] == files_made()["shown"] == "one2\nrm a -n -v\nrm b$& $1\n"


def test_with_a_users_and_a_projects_hooks_a_prompt_is_one_row(program, model, person):
    program.connect("--prompts")
    program.connect("--prompts", "--project")
    model.plays(program.runs(COUNTED))
    running = program.launch()
    person.answers(the_row(person), "allow")
    finished(running)
    assert (len(person.lists(agent=person.name, status="all")), files_made()) == (1, {"ran": "once\n"})
    assert "a call was denied" not in model.heard


def test_an_argument_cannot_pass_for_plan_mode(claude, model, person):
    claude.connect()
    model.plays(claude.calls("report_blocker", action="Sign it", permission_mode="plan"))
    claude.run("--settings", '{"permissions": {"ask": ["mcp__blocker-inbox__report_blocker"]}}')
    assert ("a call was denied" in model.heard, person.lists(agent=person.name)) == (True, [])


def test_after_a_denied_call_and_no_other_the_model_is_told_to_report(claude, model):
    claude.connect()
    model.plays(
        Call("Bash", {"command": "echo fine"}), Call("Bash", {"command": "ls absent"}), claude.runs(COUNTED)
    )
    claude.run()
    assert "a call was denied" in model.heard
    assert "a call was denied" not in str(model.requests[-2])


def test_at_the_terminal_a_prompt_is_filed_late_but_a_standing_answer_is_prompt(claude, model, person):
    claude.connect(*SOON)
    model.plays(claude.runs(COUNTED))
    running = claude.launch()
    person.answers(the_row(person), "allow", standing="1d")
    finished(running)

    claude.connect("--prompts", "--prompt-delay", "1h")
    model.plays(claude.runs(COUNTED), claude.runs("touch other"), "All done.")
    terminal = claude.terminal()
    terminal.says("Begin")
    terminal.shows("touch other")
    terminal.shows(PROMPT)
    terminal.presses("Enter")
    terminal.shows("All done.")
    assert files_made() == {"ran": "once\n" * 2, "other": ""}
    assert [row.action.endswith(COUNTED) for row in person.lists(agent=person.name, status="all")] == [
        True
    ] * 2


def test_each_way_of_ending_a_prompt_at_the_terminal_is_recorded(claude, model, person):
    claude.connect(*SOON)
    terminal = claude.terminal()

    def record_of(command, *keys):
        model.plays(claude.runs(command))
        terminal.says(f"Try {command}")
        row = the_row(person)
        terminal.shows(PROMPT)
        for key in keys:
            terminal.presses(key)
        return closed(person, row).close_note

    assert record_of("touch no", "Escape") == "Denied or cancelled at the terminal."
    assert record_of("touch yes", "Enter") == "Allowed at the terminal."
    terminal.shows("Finished.")
    # While the command runs, nobody must think that a denial could still stop it.
    assert record_of("touch long && tail -f long", "Enter") == "Answered at the terminal."
    assert set(files_made()) == {"yes", "long"}


def test_a_subagents_prompt_is_filed_at_once_and_a_key_brings_it_to_the_terminal(claude, model, person):
    def next_step():
        return claude.runs("touch sub") if len(model.requests[-1]["messages"]) <= 2 else "Waiting."

    def is_shown():
        terminal.presses("BSpace")
        return PROMPT in terminal.screen

    claude.connect("--prompts", "--prompt-delay", "1h")
    model.plays(Call("Agent", {"description": "Help", "prompt": "Make a file"}), next_step, next_step)
    terminal = claude.terminal()
    terminal.says("Begin")
    row = the_row(person)
    assert PROMPT not in terminal.screen
    eventually(is_shown)
    assert closed(person, row).close_note.startswith("Handed to the terminal")


def test_a_question_is_answered_with_one_of_its_choices(claude, model, person):
    claude.connect(*SOON)
    choices = [{"label": "Postgres", "description": "A server"}, {"label": "SQLite", "description": "A file"}]
    question = {"question": "Which database?", "header": "Database", "multiSelect": False, "options": choices}
    model.plays(Call("AskUserQuestion", {"questions": [question]}))
    claude.terminal().says("Begin")
    person.answers(the_row(person), "sqlite", note="Keep it small")
    model.hears('"Which database?"="SQLite"')
    assert "Keep it small" in model.heard


def test_a_plan_is_sent_back_and_then_approved(claude, model, person):
    def writes(plan):
        return lambda: Call(
            "Write", {"file_path": re.search(r"/\S+/plans/\S+\.md", model.heard)[0], "content": plan}
        )

    claude.connect(*SOON)
    model.plays(
        writes("# Rewrite it"), Call("ExitPlanMode", {}), writes("# Mend it"), Call("ExitPlanMode", {})
    )
    claude.terminal("--permission-mode", "plan").says("Begin")
    row = the_row(person)
    assert (row.body, row.body_format) == ("# Rewrite it", "markdown")
    person.sends_back(row, "Too much at once")
    row = the_row(person)
    assert (row.body, "Too much at once" in model.heard) == ("# Mend it", True)
    assert "do not retry it" not in model.heard.partition("Too much at once")[2]
    person.answers(row, "allow", note="Start with the tests")
    model.hears("approved your plan")
    assert "Start with the tests" in model.heard
