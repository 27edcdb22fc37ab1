"""The rules that read one text: masking, errors and similarity."""

from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blocker_client.stuck.masking import mask_action, mask_output
from blocker_client.stuck.outcomes import error_in
from blocker_client.stuck.similarity import shared_in_order


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("2026-05-10T09:01:00.123Z", "2026-05-11T10:12:31.9+02:00"),
        ("2026-05-10 09:01", "2026-05-10 09:02"),
        ("Sun May 10 09:01:00 UTC 2026", "Mon May 11 09:01:07 UTC 2026"),
        ("Sun, 10 May 2026 09:01:00 GMT", "Mon, 11 May 2026 09:01:07 GMT"),
        ("May 10 09:01:00 host", "May 11 09:01:07 host"),
        ("[10/May/2026:09:01:00 +0000]", "[11/May/2026:09:01:07 +0000]"),
        ("5/10/2026, 9:01:00 AM", "5/11/2026, 1:01:07 PM"),
        ("[09:01]", "[09:02]"),
        ("ts=1778403660", "ts=1778403671.25"),
        ("post_20260510_090100.md", "post_20260510_090110.md"),
        ("post-2026-05-10T09-01-00-123456.md", "post-2026-05-10T09-01-10-654321.md"),
        ("in 0.52s", "in 1m 12.1s"),
        ("after 3 seconds", "after 250 ms"),
        ('{"duration_ms": 12}', '{"duration_ms": 340}'),
        ("X-Request-ID: 8f3a", "X-Request-ID: c91b"),
        ('{"requestId": "17"}', '{"requestId": "18"}'),
        ("req_011CQx7", "req_011DZa9"),
        ("req-000017", "req-000018"),
        ("(0b6f1c2e-1111-4222-8333-444455556666)", "(9a0d7e31-aaaa-4bbb-8ccc-ddddeeeeffff)"),
        ("attempt 1/5", "attempt 2/5"),
        ("Retry #9", "Retry #10"),
        ("attempt number 1", "attempt number 2"),
        ("after 2 attempts", "after 3 attempts"),
        ("rid=8f3a", "rid=c91b"),
        ("2026-5-10 9:1:5", "2026-5-10 9:2:15"),
        ("2nd attempt", "3rd attempt"),
        ("<A at 0x7f3a9c0012d0>", "<A at 0x7f3a9c004410>"),
        ("\x1b[31mfailed\x1b[0m", "failed"),
    ],
)
def test_volatile_parts_are_masked(first, second):
    assert mask_output(f"saw {first} end") == mask_output(f"saw {second} end")


@pytest.mark.parametrize(
    "text",
    [
        "file_{}.txt",
        "record {}",
        "order #123{}",
        "a.py:12:3{}",
        "page {}/20",
        "2026-05-1{}",
        "entry {}",
        "pull request 12345{}",
    ],
)
def test_file_and_record_numbers_are_kept(text):
    assert mask_output(text.format(1)) != mask_output(text.format(2))
    assert mask_action(text.format(1)) != mask_action(text.format(2))


def test_an_editors_line_range_is_not_a_time():
    assert mask_action("edit 12:30") != mask_action("edit 12:31")


@pytest.mark.parametrize(
    ("output", "failed"),
    [
        ("Error: no such order", True),
        ('{"error": "no such order"}', True),
        ("ERROR:\nNo replacement was performed", True),
        ("cat: a.txt: No such file or directory", True),
        ("...\n=== 2 failed, 8 passed in 1.2s ===", True),
        ("<returncode>2</returncode>\n<output>\nusage: tool\n</output>", True),
        ("<returncode>0</returncode>\n<output>\nHTTP/2 503\n</output>", True),
        ('{"error": null, "rows": 3}', False),
        ("Command failed with exit code 1", True),
        ("KeyError: 'a'\n[Current working directory: /app]\n[Command finished with exit code 1]", True),
        ("passed: 10\nfailed: 0", False),
        ("Tests run: 9, Failures: 0, Errors: 0", False),
        ("404 tests passed", False),
        ("wrote 500 rows", False),
        ("response: 512 bytes", False),
        ("<returncode>1</returncode>\n<output>\n</output>", False),
        ("<returncode>0</returncode>\n<output>\nValueError: as expected\n</output>", False),
        ('views.py:12:    return "404 Not Found"', False),
        ('   403\tlog("permission denied")\n   404\treturn', False),
        ("404: pass\n405: pass", False),
    ],
)
def test_errors_are_told_from_talk_of_errors(output, failed):
    assert bool(error_in(mask_output(output))) is failed


@given(st.text("abc", min_size=1, max_size=12), st.text("abc", max_size=12))
def test_similarity_agrees_with_the_textbook_longest_common_subsequence(first, second):
    @cache
    def longest(i, j):
        if not (i and j):
            return 0
        if first[i - 1] == second[j - 1]:
            return longest(i - 1, j - 1) + 1
        return max(longest(i - 1, j), longest(i, j - 1))

    assert shared_in_order(first, second) == 2 * longest(len(first), len(second)) / len(first + second)
