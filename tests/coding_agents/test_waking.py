"""A conversation that has ended its turn, and the answer that comes later."""

import re

from tests.client.prompting import the_row
from tests.support.processes import eventually


def test_an_idle_conversation_resumes_and_fetches_the_verdict(program, model, person, front):
    def fetches():
        return program.calls(
            "check_blocker", id=int(re.findall(r"check_blocker with id (\d+)", model.heard)[-1])
        )

    program.connect()
    terminal = program.terminal()
    eventually(lambda: front.seen("/mcp"))
    model.plays(program.calls("report_blocker", action="Sign the form"), "I will wait.", "Still waiting.")
    terminal.says("Begin")
    row = the_row(person)
    terminal.shows("I will wait.")
    terminal.says("Is the terminal free")
    terminal.shows("Still waiting.")

    model.plays(fetches, "Carrying on.")
    person.answers(row, "done", note="Signed in blue")
    terminal.shows("Carrying on.")
    assert "Signed in blue" in model.heard
    assert model.heard.count("has news of") == 1


def test_a_headless_run_ends_though_its_row_is_open(program, model, person):
    program.connect()
    model.plays(program.calls("report_blocker", action="Sign the form"))
    program.run()
    assert the_row(person).action == "Sign the form"
