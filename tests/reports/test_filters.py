import json
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from inbox.models import Blocker, Person
from inbox.reports.queries import history
from inbox.reports.rules.period import Period, read_days
from tests.reports.test_history import listed, sheet
from tests.support.visitors import next_page, words


def test_dates_are_read_as_people_type_them():
    for typed in (
        "2026-12-31",
        "2026/12/31",
        "20261231",
        "31st Dec. 2026",
        "December 31, 2026",
        "31.12.2026",
    ):
        assert read_days(typed) == (date(2026, 12, 31),) * 2
    assert read_days("feb 2028") == read_days("2028-2") == (date(2028, 2, 1), date(2028, 2, 29))


def test_a_day_that_has_no_midnight_starts_when_the_clocks_have_changed():
    day = Period(date(2026, 9, 6), date(2026, 9, 6), ZoneInfo("America/Santiago"))
    assert (day.start, day.end) == (datetime(2026, 9, 6, 4, tzinfo=UTC), datetime(2026, 9, 7, 3, tzinfo=UTC))


def test_a_period_is_whole_days_of_the_reader_on_every_page_and_in_exports(agent, person, ana, monkeypatch):
    monkeypatch.setattr(history, "PAGE_ROWS", 1)
    monkeypatch.setattr(history, "_BATCH_ROWS", 1)
    Person.objects.update(time_zone="Europe/Berlin")
    ids = []
    for moment in ("24T21:59:59", "24T22:00:00", "25T22:59:59", "25T23:00:00"):  # The 25th has 25 hours.
        row = agent.files(f"Sign at {moment}", key=moment)
        agent.checks(row, passed=False)
        ids.append(person.answers(row, "done").id)
        Blocker.objects.filter(pk=row.id).update(settled_at=f"2026-10-{moment}Z")
    period = {"from": "2026-10-25", "to": "25 Oct 2026"}

    first = ana.opens("/history", **period)
    second = ana.opens(next_page(first))
    exported = json.loads(ana.downloads("/history.json", **period))["items"]

    assert (listed(first), listed(second), next_page(second)) == ([ids[2]], [ids[1]], None)
    assert "on 25 Oct 2026 (Europe/Berlin), whenever they were filed" in words(first)
    assert 'href="/history.csv?from=2026-10-25&amp;to=2026-10-25"' in second.text
    times = ["2026-10-25T23:59:59+01:00", "2026-10-25T00:00:00+02:00"]
    assert [row["settled_at"] for row in exported] == times
    assert [row["settled_at"] for row in sheet(ana, **period)] == [each.replace("T", " ") for each in times]
    assert exported[0]["last_check"]["at"].endswith(("+01:00", "+02:00"))
    assert json.loads(ana.downloads("/history.json"))["items"][0]["settled_at"] == "2026-10-25T23:00:00Z"


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"to": "2026-02-30"}, "February 2026 has 28 days"),
        ({"to": "9999-12-31"}, "a year from 1970 to 2999"),
        ({"from": "03/04/2026"}, "its day or its month first"),
        ({"from": "1 Dec"}, "a date with its year"),
        ({"from": "2026-12-31", "to": "2026-12-01"}, "ends on 2026-12-01, before it starts on 2026-12-31"),
        ({"answered_by": "anna"}, "names nobody"),
        ({"outcome": "closed"}, "one of answered, returned, unanswered"),
    ],
)
def test_a_bad_filter_is_named_and_nothing_is_exported(ana, query, cause):
    page, export = ana.opens("/history", **query), ana.opens("/history.csv", **query)
    assert cause in words(page)
    assert "/history.csv" not in page.text
    assert (export.status_code, cause in export.text) == (422, True)


def test_an_outcome_outlasts_the_closing_and_a_status_means_what_it_did(agent, person, ana):
    acted, waiting, vague, gone = (agent.files(action) for action in ("Pay", "Sign", "Vague", "Gone"))
    person.answers(acted, "done")
    person.answers(waiting, "done")
    person.sends_back(vague, "Which?")
    for row in (acted, vague, gone):
        agent.reads(row)
        agent.closes(row)

    found = [listed(ana.opens("/history", outcome=each)) for each in ("answered", "returned", "unanswered")]
    by_status = ana.opens("/history", status="answered")

    assert found == [[waiting.id, acted.id], [vague.id], [gone.id]]
    assert listed(by_status) == [waiting.id]
    assert 'href="?outcome=answered"' in by_status.text


def test_each_approver_is_shown_and_found_even_once_deactivated(agent, person, new_person, ana):
    bo = new_person("bo")
    both = agent.files("Migrate", options=[{"word": "go", "approvals": 2}, "deny"], assignee="bo")
    bo.answers(both, "go")
    person.answers(both, "go")
    alone = person.answers(agent.files("Sign"), "done")
    Person.objects.filter(username="bo").update(is_active=False)

    page = ana.opens("/history", answered_by="Bo")
    (line,) = sheet(ana, answered_by="bo")

    assert listed(page) == [both.id]
    assert listed(ana.opens("/history", answered_by="ana")) == [alone.id, both.id]
    for said in ("bo (deactivated)", "for bo", "go by bo and ana"):
        assert said in words(page)
    assert list(line.items())[-2:] == [("assignee", "bo"), ("approved_by", "bo, ana")]


def test_an_export_takes_a_date_that_was_picked_and_not_applied(person, open_page):
    page = open_page(person, "/history")
    page.fill("[name=from]", "2026-12-01")
    with page.expect_download() as download:
        page.get_by_text("Export CSV").click()
    assert download.value.suggested_filename == "blockers-from-2026-12-01.csv"
