"""The pure parts of the reports: cells, chart geometry and grouping."""

import csv
import io
import re
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inbox.reports.rules import chart, insights
from inbox.reports.rules.spreadsheet import as_text, csv_lines

NOON = datetime(2026, 6, 2, 12, tzinfo=UTC)
cells = st.lists(st.text(alphabet='=+-@;,"\n\t |(a1é', max_size=8), min_size=2, max_size=4)


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("=1+1", "'=1+1"),
        ("+1 555", "'+1 555"),
        ("-rf", "'-rf"),
        ("@ana", "'@ana"),
        ("  =1", "'  =1"),
        ("\tx", "'\tx"),
        ("＝1", "'＝1"),
        ("a;=1+1", "a;'=1+1"),
        ("a\n-2+cmd|' /C calc'!A0", "a\n'-2+cmd|' /C calc'!A0"),
        ("a;@SUM(A1)", "a;'@SUM(A1)"),
        ("a;+HYPERLINK (A1)", "a;+HYPERLINK (A1)"),
        ("Steps:\n- one (or two)\n- x = 1; y", "Steps:\n- one (or two)\n- x = 1; y"),
        ("", ""),
    ],
)
def test_only_what_could_run_gets_an_apostrophe(typed, written):
    assert as_text(typed) == written


@given(cells)
def test_a_sheet_gives_back_the_text_and_no_cell_starts_a_formula(row):
    (read,) = csv.reader(io.StringIO(csv_lines([row]), newline=""))
    assert [cell.replace("'", "") for cell in read] == row
    assert not any(cell.strip().startswith(tuple("=+-@")) for cell in read)


@given(cells)
def test_a_spreadsheet_that_splits_at_semicolons_finds_no_formula_either(row):
    assert not any(cell.lstrip('" ').startswith("=") for cell in re.split("[;\n]", csv_lines([row])))


@given(st.integers(0, 10**9))
def test_a_count_scale_holds_its_largest_value_in_a_few_steps(largest):
    scale = chart.count_scale(largest)
    assert 2 <= len(scale.ticks) <= 5
    assert largest <= max(scale.labels) <= 2 * max(largest, 1)
    assert (scale.ticks[0].at, scale.ticks[-1].at) == (100, 0)


def test_a_wait_scale_spans_round_durations_in_equal_ratios():
    assert [tick.label for tick in chart.wait_scale([900, 13 * 3600]).ticks] == ["10m", "1h", "6h", "1d"]
    assert chart.points([600, None, 3600, 21600], chart.wait_scale([600, 21600])) == [
        (12.5, 100),
        (62.5, 50),
        (87.5, 0),
    ]


@given(st.lists(st.floats(-1, 1e10), max_size=4))
def test_every_wait_stays_inside_the_plot(seconds):
    assert all(0 < x < 100 and 0 <= y <= 100 for x, y in chart.points(seconds, chart.wait_scale(seconds)))


@given(st.integers(1, 90))
def test_dates_are_few_enough_for_a_phone_and_end_with_today(slots):
    labels = chart.spaced([str(n) for n in range(slots)])
    assert len(labels) <= 5
    assert labels[-1].label == str(slots - 1)


def wait(number=1, *, action="Sign", key=None, start=0, hours=1):
    filed_at = NOON + timedelta(hours=start)
    settled_at = filed_at + timedelta(hours=hours)
    return insights.Wait(number, "p", "other", "A", key, action, [], "", "", filed_at, None, settled_at)


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 9)), min_size=1, max_size=6))
def test_an_item_waited_for_each_hour_in_which_any_of_its_rows_was_open(spans):
    (item,) = insights.longest_items([wait(start=start, hours=hours) for start, hours in spans], NOON)
    held_up = {hour for start, hours in spans for hour in range(start, start + hours)}
    assert item.waited == timedelta(hours=len(held_up))


@given(st.permutations([("a", "k"), ("b", "k"), ("b", "l"), ("c", "l"), ("c", None), ("d", None)]))
def test_causes_join_through_keys_and_wording_in_any_order(asked):
    (cause,) = insights.recurring_causes([wait(action=action, key=key) for action, key in asked], NOON)
    assert {row.action for row in cause.rows} == set("abc")


@pytest.mark.parametrize(
    ("one", "other", "is_one_cause"),
    [
        ("Delete s3-test-logs", "Delete ec2-prod-database", False),
        ("Delete logs-2024", "Delete users-2024", False),
        ("Restart db1", "Restart db2", False),
        ("Read /etc/app/v2/keys.pem", "Read /tmp/v2/notes.txt", False),
        ("Restart web-a-1", "Restart web-b-1", False),
        ("Wait 5min", "Wait 5days", False),
        ("本番データベースを3台削除しますか", "テストを2回実行しますか", False),
        ("删除3个生产数据库", "发送5封邮件", False),
        ("ลบฐานข้อมูล3ตัว", "ส่งอีเมล3ฉบับ", False),
        ("Tag #", "Tag 7", False),
        (f"{'Long ' * 70}keep it", f"{'Long ' * 70}drop it", False),
        ("注文1234を返金しますか", "注文９８を返金しますか", True),
        ("Refund 1,250.50 EUR on order #77.", "refund 9 EUR on order 1234", True),
        ("Deploy v1.2.3 on 2026-06-02T10:00:00Z", "Deploy 2.0 on 2026-07-01T09:30:00Z", True),
        ("Close SHOP-219 for cus_A10023", "Close SHOP-7 for cus_A99871", True),
        ("Revert 3f2a9c1", "Revert b07e44d9", True),
        ("Stop 123e4567-e89b-12d3-a456-426614174000", "Stop f47ac10b-58cc-4372-a567-0e02b2c3d479", True),
    ],
)
def test_rows_are_one_cause_only_if_nothing_but_their_numbers_differs(one, other, is_one_cause):
    assert bool(insights.recurring_causes([wait(action=one), wait(action=other)], NOON)) is is_one_cause
