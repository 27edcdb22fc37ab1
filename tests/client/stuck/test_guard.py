"""The guard against a real inbox: nudge, one row, and what each answer does."""

import json
import time
from contextlib import closing

import pytest
import time_machine

from blocker_client import Client, Guard, StuckDetector
from blocker_client.stuck.report import Report
from tests.client.front import NOT_FOUND_PAGE, Front


def loop(guard, times=1):
    """The kind of advice given for each of so many repeats."""
    advice = [guard.observe("git push", "rejected: non-fast-forward") for _ in range(times)]
    return [each and each.kind for each in advice]


def work(guard, steps):
    return [guard.observe(f"cat {n}.py", f"module {n}") for n in range(steps)]


@pytest.fixture
def filed(bot):
    guard = Guard(name="The release bot")
    loop(guard, 5)
    return guard, bot.lists()[0]


def test_the_first_alarm_nudges_and_an_exact_loop_soon_files_one_row_with_the_steps(bot):
    guard = Guard(name="The release bot")
    assert loop(guard, 4) == [None, None, "nudge", None]
    assert bot.lists() == []
    assert loop(guard, 4) == ["filed", "waiting", "waiting", "waiting"]
    [row] = bot.lists()
    assert (row.kind, row.urgent, row.thin, row.repeats) == ("stuck", False, False, 0)
    assert row.action.startswith("The release bot seems stuck")
    assert [option["word"] for option in row.options] == ["continue", "rethink", "stop"]
    assert row.attempted == [{"command": "git push", "output": "rejected: non-fast-forward"}] * 5


def test_an_agent_that_tries_other_things_has_eight_alarms_of_room(bot):
    guard = Guard()
    advice = [guard.observe(f"make {n}.o", f"error {n}", failed=True) for n in range(12)]
    assert [each and each.kind for each in advice][3:] == ["nudge", *[None] * 7, "filed"]
    assert "What has changed since your first try? If nothing has" in advice[3]
    assert "file a blocker yourself" in advice[3]


def test_a_guard_that_the_released_client_saved_goes_on(bot, tmp_path):
    path = tmp_path / "guard.json"
    loop(Guard(path=path), 3)
    saved = json.loads(path.read_text())
    del saved["alarms"]
    path.write_text(json.dumps(saved))
    assert loop(Guard(path=path), 2) == [None, "filed"]


def test_a_nudge_that_worked_does_not_count_against_a_later_loop(bot):
    guard = Guard()
    loop(guard, 3)
    work(guard, 20)
    assert loop(guard, 3) == [None, None, "nudge"]


def test_continue_silences_that_pattern_for_a_while_and_no_other(filed, bot, ana):
    guard, row = filed
    ana.answers(row, "continue")
    assert loop(guard, 30) == ["continue"] + [None] * 29
    assert bot.reads(row).status == "closed"
    with time_machine.travel(time.time() + 3601):
        assert loop(guard) == ["nudge"]
    guard.reset()
    assert [guard.observe_effect("tune", before=1, after=1) for _ in range(3)][-1].kind == "nudge"


def test_rethink_reaches_the_agent_with_its_note_and_gives_it_a_fresh_start(filed, ana):
    guard, row = filed
    ana.answers(row, "rethink", note="Pull first")
    advice = guard.observe("git push", "rejected: non-fast-forward")
    assert (advice.kind, advice.blocker_id) == ("rethink", row.id)
    assert advice.endswith("Their note: Pull first")
    assert loop(guard, 3) == [None, None, "nudge"]


def test_stop_holds_and_files_nothing_more(filed, bot, ana):
    guard, row = filed
    ana.answers(row, "stop")
    assert loop(guard, 3) == ["stop"] * 3
    assert guard.stopped
    assert bot.lists() == []
    guard.reset()
    assert not guard.stopped


def test_a_row_that_was_sent_back_does_not_swallow_the_next_loop(filed, bot, ana):
    guard, row = filed
    ana.sends_back(row, "Use the other remote")
    assert loop(guard, 6) == ["sent_back", None, None, "nudge", None, "filed"]
    assert [other.id != row.id for other in bot.lists()] == [True]


def test_an_answer_reaches_an_agent_that_has_moved_on(filed, ana):
    guard, row = filed
    ana.answers(row, "stop")
    with time_machine.travel(time.time() + 11):
        assert work(guard, 1)[0].kind == "stop"


def test_the_row_is_withdrawn_when_the_agent_gets_going_by_itself(filed, bot):
    guard, row = filed
    work(guard, 49)
    assert bot.reads(row).status == "open"
    guard.observe("git push", "pushed 3 commits")
    assert bot.reads(row).close_reason == "withdrawn"


def test_a_guard_with_a_file_nudges_files_and_hears_across_processes(bot, ana, tmp_path):
    def next_process():
        return loop(Guard(detector=StuckDetector(window=7), path=tmp_path / "guard.json"))[0]

    assert [next_process() for _ in range(7)] == [None, None, None, "nudge", None, "filed", "waiting"]
    ana.answers(bot.lists()[0], "continue")
    assert [next_process(), next_process()] == ["continue", None]


def test_with_the_inbox_away_the_row_is_kept_and_arrives_once(line, bot, ana):
    guard = Guard()
    line.is_cut = True
    assert loop(guard, 5)[-1] == "filed"
    calls = line.calls
    assert loop(guard, 5) == ["waiting"] * 5
    assert line.calls == calls
    line.is_cut = False
    Client().flush()
    [row] = bot.lists()
    ana.answers(row, "rethink")
    with time_machine.travel(time.time() + 11):
        assert loop(guard) == ["rethink"]
    assert len(bot.lists(status="all")) == 1


def test_a_guard_with_no_login_still_nudges_and_says_why_it_cannot_file(state_dir, caplog):
    assert loop(Guard(), 5)[2:] == ["nudge", None, "filed"]
    assert "BLOCKER_URL is not set" in caplog.text


def test_a_proxys_404_does_not_count_as_having_closed_the_row(live, bot):
    report = Report(action="It seems stuck", fields={"key": "stuck-1"})
    with closing(Front(live.url)) as front:
        client = Client(front.url, bot.token)
        front.once(NOT_FOUND_PAGE, path="/close")
        assert [report.close(client, "Moot"), report.close(client, "Moot")] == [False, True]
    assert bot.reads(report.blocker_id).status == "closed"
