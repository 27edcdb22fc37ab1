"""What the detector flags, and the honest work that it leaves alone."""

import json

import pytest

from blocker_client import StuckDetector
from tests.client.stuck.samples import ARTICLE, PAGE_404, fresh_writing, reworded, stamp

EDITS = ["headline", "colours", "button", "footer", "images", "pricing table", "fonts", "layout"]
BANNER = "converter version 6.1, built with gcc 12\n" + "configuration: --enable-shared --enable-gpl\n" * 20


def first_alarm(steps, **settings):
    """The step's number, from 1, and the pattern."""
    detector = StuckDetector(**settings)
    for number, (action, output) in enumerate(steps, 1):
        if stuck := detector.observe(action, output):
            return number, stuck.pattern
    return None


SUMMARY = "Small teams lose an afternoon each week to reports that a script could write."

ARTICLE_LOOPS = {
    "a numbered summary": lambda n: ("", f"Article #{n} ({stamp(n)}): {SUMMARY}"),
    "a summary in numbered files": lambda n: (f"write_article --out {n}.md", SUMMARY),
    "a word count": lambda n: ("publish", f"Published 'Weekly reports' ({800 + 7 * n} words)"),
    "a title in a call": lambda n: (
        f"write_article('{['why', 'how', 'when', 'where'][n % 4]} small teams automate the weekly report')",
        "saved",
    ),
    "stamped": lambda n: ("write_article", f"{stamp(n)} {ARTICLE}"),
    "outputs alone": lambda n: ("", f"{ARTICLE}\nGenerated {stamp(n)} in {n + 8}.3s"),
    "reworded": lambda n: ("write_article", f"{stamp(n)} {reworded(n)}"),
    "reworded, outputs alone": lambda n: ("", reworded(n)),
    "numbered files": lambda n: (f"write posts/{n}.md", ARTICLE),
    "numbered and reworded": lambda n: (f"write posts/{n}.md", f"Post {n}. {reworded(n)}"),
    "numbered headings": lambda n: ("", f"Post {n}. {ARTICLE}"),
    "text in the action": lambda n: (f"Write posts/{n}.md {reworded(n)}", f"File created at posts/{n}.md"),
    "time in the file name": lambda n: (f"write post-20260510-0901{n:02}.md", "saved"),
    "a script without spaces": lambda n: ("", "小团队应该把每周的报告自动化。" * 15 + "甲乙丙丁戊"[n % 5]),
    "title only": lambda n: (
        "publish",
        f"Wrote article: Why {['small', 'lean', 'tiny', 'new'][n % 4]} teams automate weekly reports",
    ),
}


@pytest.mark.parametrize("step", ARTICLE_LOOPS.values(), ids=ARTICLE_LOOPS)
def test_47_articles_on_one_topic_are_flagged_by_the_fifth(step):
    number, _ = first_alarm(map(step, range(47)))
    assert 3 <= number <= 5


HONEST_WORK = {
    "moves with a wordy receipt": lambda n: (f"move file {n}", ARTICLE),
    "files named like counters": lambda n: ("", f"Moved retry_{n}.json"),
    "files named like errors": lambda n: ("", f"invalid-{n}.csv moved"),
    "records numbered like times": lambda n: (f"archive record {1700000000 + n}", "done"),
    "publishing what is written": lambda n: (f"publish post {n}", f"It is live, and says: {SUMMARY}"),
    "bad records among good": lambda n: (f"import row {n}", "Error: bad email" if n % 3 else "imported"),
    "a retry that works each time": lambda n: (f"send {n // 2}", "sent" if n % 2 else "Error: busy"),
    "a search of each file": lambda n: (f"grep TODO {n}.py", "No matches found"),
    "rising coverage": lambda n: ("check", f"Error: coverage {n / 2:.1f}% is too low"),
    "silent moves": lambda n: (f"mv in/file_{n:03}.txt done/", ""),
    "verbose moves": lambda n: (f"mv -v in/{n}.txt done/", f"renamed 'in/{n}.txt' -> 'done/{n}.txt'"),
    "moves, outputs alone": lambda n: ("", f"{stamp(n)} Moved the file report-{n}.csv to the archive folder"),
    "photos named by time": lambda n: (f"mv IMG_20260510_09{n // 60:02}{n % 60:02}.jpg album/", ""),
    "one result for each file": lambda n: (f"pylint part{n}.py", "Your code has been rated at 10.00/10"),
    "a long banner": lambda n: (f"convert clip{n}.mov", f"{BANNER}Input: clip{n}.mov"),
    "a queue": lambda n: ("next-job", f"{BANNER}Processed record {1000 + n}"),
    "records by uuid": lambda n: (f"archive {n:08x}-aaaa-4bbb-8ccc-0123456789ab", "OK"),
    "uuids, outputs alone": lambda n: ("", f"Archived order {n:08x}-aaaa-4bbb-8ccc-0123456789ab"),
    "a report for each day": lambda n: (f"report --day 2026-{1 + n // 28:02}-{1 + n % 28:02}", "0 rows"),
    "a form letter": lambda n: (f"mail customer {n}", f"To customer {n}: {ARTICLE}"),
    "different articles": lambda n: ("write_article", fresh_writing(n)),
    "fewer failures": lambda n: (
        "pytest",
        f"FAILED tests/a.py\n=== {200 - n} failed, {n} passed in 3.1s ===",
    ),
    "fewer Java failures": lambda n: ("mvn test", f"[ERROR] Tests run: 300, Failures: {200 - n}, Errors: 0"),
    "fewer type errors": lambda n: ("mypy .", f"a.py:1: error: Bad type\nFound {200 - n} errors in 3 files"),
    "a flaky import that advances": lambda n: ("import", f"Error: connection lost after {n}/200"),
    "paging through a file": lambda n: ("scroll_down", f"[File: a.py]\n{n}00:    raise Error: cannot open"),
    "JSON arguments": lambda n: (json.dumps({"tool": "view", "path": f"/src/{n}.java"}), f"class C{n} {{}}"),
    "nothing at all": lambda n: ("", ""),
}


@pytest.mark.parametrize("step", HONEST_WORK.values(), ids=HONEST_WORK)
def test_200_steps_of_honest_work_raise_nothing(step):
    assert first_alarm(map(step, range(200))) is None


@pytest.mark.parametrize(
    "silence",
    [
        "",
        "OK",
        "<returncode>0</returncode>\n<output>\n</output>",
        "Your command ran successfully and did not produce any output.",
        "[The command completed with exit code 0.]\n[Current working directory: /app]",
        "(Open file: /app/a.py)\n(Current directory: /app)\nbash-$",
        '{"stdout": "", "stderr": "", "exit_code": 0}',
    ],
)
def test_different_commands_that_succeed_in_silence_raise_nothing(silence):
    commands = [
        "cd app",
        "git add -A",
        "mkdir out",
        "sync",
        *(f"systemctl restart web-{x}" for x in "abcdef"),
    ]
    assert first_alarm((command, silence) for command in commands) is None


def test_running_the_tests_after_each_edit_raises_nothing():
    steps = [step for edit in EDITS for step in [(f"edit {edit}", ""), ("make test", "Ran 40 tests in 2.1s")]]
    assert first_alarm(steps) is None


def test_the_same_chores_after_each_piece_of_work_raise_nothing():
    chores = [("sleep 1", ""), ("sync", ""), ("git add -A", ""), ("df /", "plenty of room")]
    assert first_alarm(step for n in range(20) for step in [(f"mv {n}.txt done/", ""), *chores]) is None


def test_twice_is_a_retry_and_three_times_is_a_loop():
    steps = [(f"deploy --attempt {n}", f"Queue is full (request id: r{n}x, took {n}ms)") for n in range(9)]
    assert first_alarm(steps) == (3, "repeat")


@pytest.mark.parametrize(("length", "flagged_at"), [(2, 5), (3, 7), (4, 8), (5, 10), (6, 12)])
def test_cycles_of_up_to_six_steps_are_flagged(length, flagged_at):
    lap = [(f"open {edit}", f"the {edit} view") for edit in EDITS[:length]]
    assert first_alarm(lap * 5) == (flagged_at, "cycle")


def test_four_different_errors_in_a_row_are_a_streak():
    steps = [
        ("make", "make: *** [all] Error 2\nexit code 2"),
        ("python build.py", "Traceback (most recent call last):\n  File 'b'\nKeyError: 'target'"),
        ("gradle build", "bash: gradle: command not found"),
        ("mvn package", "[INFO] Scanning\n[INFO] BUILD FAILURE\n[ERROR] See the log"),
    ]
    assert first_alarm(steps) == (4, "error_streak")


def between_new_work(steps):
    return [each for n, step in enumerate(steps) for each in [(f"read {n}", f"page {n}"), step]]


def test_different_searches_known_to_have_failed_in_silence_are_not_one_error():
    detector = StuckDetector()
    for action, output in between_new_work((f"grep {edit}", "Exit code 1") for edit in EDITS):
        assert detector.observe(action, output, failed=action.startswith("grep")) is None


def test_one_exception_is_one_error_though_edits_move_its_line_numbers():
    def runs(error):
        frames = '  File "/app/shop/views.py", line {0}, in price\n    total = lookup(cart)\n' * 6
        trace = f"Traceback (most recent call last):\n{frames}{error}"
        return between_new_work(("python check.py", trace.format(n, edit)) for n, edit in enumerate(EDITS))

    assert first_alarm(runs("KeyError: 'total'")) == (8, "same_error")
    assert first_alarm(runs("KeyError: '{1}'")) is None


def test_a_count_of_failures_that_gets_worse_is_no_excuse():
    assert first_alarm(("pytest", f"{n} failed, 9 passed") for n in range(1, 9)) == (4, "error_streak")


def test_different_questions_with_one_answer_show_nothing_new():
    assert first_alarm((f"search {edit}", "Nothing matches.") for edit in EDITS) == (5, "nothing_new")


@pytest.mark.parametrize(
    "look",
    [
        lambda n: (f"curl -i https://shop.example/pricing?v={n}", PAGE_404),
        lambda n: ("curl -so /dev/null -w '%{http_code}' https://shop.example/pricing", "404"),
        lambda n: (
            f'fetch {{"url": "https://shop.example/pricing", "n": {n}}}',
            f'{{"status": 404, "n": {n}}}',
        ),
        lambda n: ("check the page", "<Response [404]>"),
        lambda n: ("check the page", "Page not found (404)"),
        lambda n: ("check the page", "The page returned a 404."),
        lambda n: ("curl shop.example/pricing", "<h1>Not Found</h1>"),
        lambda n: ("check the page", "GET /pricing returned 404"),
        lambda n: (f"check the {EDITS[n]}", "https://shop.example/pricing responded with 404"),
        lambda n: ("", "GET https://shop.example/pricing: 404 Not Found"),
        lambda n: ("curl shop.example/pricing", "<html>\n<head><title>404 Not Found</title></head>\n</html>"),
    ],
)
def test_improving_a_page_that_stays_404_is_flagged(look):
    steps = []
    for n, edit in enumerate(EDITS):
        steps += [
            (f"improve the {edit}", f"{edit}: {n + 2} lines"),
            ("deploy", f"Release {n} is live"),
            look(n),
        ]
    assert first_alarm(steps) == (12, "same_error")


def test_varied_actions_that_each_meet_the_404_are_flagged_with_the_target_named():
    detector = StuckDetector()
    alarms = [detector.observe(f"set {edit} on https://shop.example/pricing", PAGE_404) for edit in EDITS[:4]]
    assert alarms[:3] == [None] * 3
    assert alarms[3].reason == "shop.example/pricing gave the same error 4 times, whatever was tried."
    assert [output for _, output in alarms[3].steps] == [PAGE_404] * 4


def test_a_page_that_works_in_between_and_404s_of_different_pages_are_not_a_dead_target():
    flaky = [("curl https://a.example/x", PAGE_404 if n % 2 else f"version {n}") for n in range(20)]
    crawl = [(f"curl https://a.example/{n}", PAGE_404 if n % 2 else f"page {n}") for n in range(20)]
    assert first_alarm(flaky) is None
    assert first_alarm(crawl) is None


def test_the_threshold_and_the_window_can_be_adjusted():
    steps = [("", reworded(n)) for n in range(12)]
    assert first_alarm(steps) == (4, "near_repeat")
    assert first_alarm(steps, window=3) == (3, "near_repeat")
    assert first_alarm(steps, window=10) == (9, "near_repeat")
    assert first_alarm(steps, threshold=0.995) is None
