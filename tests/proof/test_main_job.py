"""The main job, and its races, on two web processes; with Celery, on two workers and two beats too."""

import json
import subprocess
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from tests.proof.stack import MODES, Stack, rows_named_in
from tests.support.callers import Caller
from tests.support.processes import eventually
from tests.support.services import installed

OPEN_LIMIT = 12

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=MODES)
def stack(request, tmp_path_factory):
    postgres = request.getfixturevalue("postgres") if request.param == "celery" else None
    folder = tmp_path_factory.mktemp("pair")
    with Stack(folder, postgres=postgres, copies=2, INBOX_MAX_OPEN_PER_AGENT=OPEN_LIMIT) as running:
        yield running
        assert running.tracebacks() == []


def days_ago(days):
    """And an hour, since a tick that is under way counts from a moment before now."""
    return (datetime.now(UTC) - timedelta(days=days, hours=1)).isoformat()


def at_each_door(stack, caller, count):
    """The same caller `count` times, at the two web processes in turn."""
    return [Caller(stack.doors[n % 2].http, caller.token, name=caller.name) for n in range(count)]


def at_once(calls):
    start = threading.Barrier(len(calls))

    def run(call):
        start.wait()
        return call()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def statuses(responses):
    return Counter(response.status_code for response in responses)


def events(stack, row, kind):
    return stack.ask(f"Event.objects.filter(blocker_id={row['id']}, kind={kind!r}).count()")


def test_five_rows_stand_in_order_and_a_click_wakes_a_waiting_curl(stack, browser):
    agent, person = stack.agent(), stack.person()
    filed = [("CRITICAL", 1), ("HIGH", 2), ("MEDIUM", 3), ("PREREQ", 9), ("MEDIUM", 6)]
    rows = [
        agent.files(f"Release part {days}", impact=impact, filed_at=days_ago(days), options=["ship", "hold"])
        for impact, days in filed
    ]
    # The agent waits at the other web process than the one that takes the click.
    address = f"{stack.doors[1].url}/api/v1/blockers/{rows[2].id}?wait=50"
    argv = [installed("curl", package="curl"), "-sS", "--noproxy", "*", address]
    argv += ["-H", f"Authorization: Bearer {agent.token}"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE) as curl, browser.new_context() as context:
        page = context.new_page()
        page.goto(stack.url + stack.sign_in_link(person))
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_selector(f"#row-{rows[0].id}")
        shown = page.locator("tr.row").evaluate_all("rows => rows.map(row => Number(row.dataset.id))")
        in_order = [rows[position].id for position in (0, 1, 4, 2, 3)]
        assert [number for number in shown if number in in_order] == in_order

        assert curl.poll() is None
        page.locator(f"#row-{rows[2].id}").get_by_role("button", name="hold", exact=True).click()
        woken = json.loads(curl.communicate(timeout=20)[0])
    assert (woken["id"], woken["verdict"], woken["answered_by"]) == (rows[2].id, "hold", person.name)


def test_an_old_critical_row_escalates_once_and_only_an_urgent_row_is_texted(stack):
    agent = stack.agent()
    old = agent.files("Map the price id", impact="CRITICAL", filed_at=days_ago(4))
    urgent = agent.files("Renew the card processor key", impact="MEDIUM", urgent=True)
    eventually(lambda: agent.reads(old).escalated_at and stack.texts_about(urgent))
    stack.wait_until_all_is_sent()

    assert agent.reads(old).guidance == "reroute"
    assert events(stack, old, "escalated") == 1
    assert stack.notices.subjects.count(f"#{old.id} has waited 4 days") == 1
    assert (len(stack.texts_about(old)), len(stack.texts_about(urgent))) == (0, 1)


def test_a_row_answered_before_its_page_goes_out_is_not_texted(stack):
    agent, person = stack.agent(), stack.person()
    stack.twilio.fail(status=503)
    row = agent.files("Top up the account", urgent=True)
    eventually(lambda: any(row.id in rows_named_in(text) for text in stack.twilio.refused))
    person.answers(row, "done")
    # A try that was claimed just before the answer still meets the refusal.
    stack.wait_until("not Message.objects.filter(state='sending').exists()")
    stack.twilio.recover()
    stack.wait_until_all_is_sent()
    assert stack.texts_about(row) == []


def test_with_two_of_every_process_nothing_is_sent_twice(stack, receiver):
    agent, person = stack.agent(None, "--callback", receiver.url), stack.person()
    earlier_notices = len(stack.notices.requests)
    callers = enumerate(at_each_door(stack, agent, OPEN_LIMIT))
    rows = at_once([partial(caller.files, f"Restart shard {n}", urgent=True) for n, caller in callers])
    stack.wait_until_all_is_sent()
    assert [len(stack.texts_about(row)) for row in rows] == [1] * len(rows)
    notices = stack.notices.bodies[earlier_notices:]
    assert [sum(f"/b/{row.id}\n" in f"{body}\n" for body in notices) for row in rows] == [1] * len(rows)

    callers = at_each_door(stack, person, len(rows))
    at_once([partial(caller.answers, row, "done") for caller, row in zip(callers, rows, strict=True)])
    stack.wait_until_all_is_sent()
    pushed = [request.json["data"]["id"] for request in receiver.requests]
    assert sorted(pushed) == sorted(row.id for row in rows)


def test_47_filings_that_differ_only_by_timestamp_are_one_row(stack):
    agent = stack.agent()
    filings = [
        partial(caller.post, "/blockers", {"action": f"The deploy failed at 2026-05-10T03:00:{second:02}Z"})
        for second, caller in enumerate(at_each_door(stack, agent, 47))
    ]
    replies = at_once(filings[:20]) + [file() for file in filings[20:]]
    assert statuses(replies) == {201: 1, 200: 46}
    assert [row.repeats for row in agent.lists()] == [46]


def test_orders_1234_and_1235_are_two_rows(stack):
    first, second = at_each_door(stack, stack.agent(), 2)
    rows = at_once([partial(first.files, "Refund order 1234"), partial(second.files, "Refund order 1235")])
    assert {row.id for row in first.lists()} == {rows[0].id, rows[1].id} != {rows[0].id}


def test_two_people_answering_at_once_give_one_verdict(stack):
    agent, ana = stack.agent(), stack.person()
    ben = at_each_door(stack, stack.person(), 2)[1]
    for number in range(10):
        row = agent.files(f"Ship release {number}?", options=["ship", "hold"])
        path = f"/blockers/{row.id}/verdict"
        replies = at_once(
            [partial(ana.post, path, {"verdict": "ship"}), partial(ben.post, path, {"verdict": "hold"})]
        )
        assert statuses(replies) == {200: 1, 409: 1}
        winner, word = (ana, "ship") if replies[0].is_success else (ben, "hold")
        refusal = next(reply for reply in replies if not reply.is_success)
        assert f'"{word}" by {winner.name}' in refusal.json()["detail"]
        assert agent.reads(row).verdict == word
        assert events(stack, row, "answered") == 1


def test_an_agent_cannot_answer_nor_read_anothers_row(stack):
    agent, other = stack.agent(), stack.agent()
    row = agent.files("Approve the refund")
    assert agent.post(f"/blockers/{row.id}/verdict", {"verdict": "done"}).status_code == 403
    assert other.get(f"/blockers/{row.id}").status_code == 404
    assert other.lists(status="all") == []
    assert agent.reads(row).status == "open"


def test_racing_retries_of_one_request_make_one_filing_and_one_decision(stack):
    callers = at_each_door(stack, stack.agent(), 10)
    for path, body in [("/blockers", {"action": "Sign it"}), ("/decisions", {"chose": "a", "rejected": "b"})]:
        replies = at_once(
            [partial(one.post, path, body, headers={"Idempotency-Key": path}) for one in callers]
        )
        assert statuses(replies) == {201: 1, 200: 9}
        assert len({reply.json()["id"] for reply in replies}) == 1
    assert [row.repeats for row in callers[0].lists()] == [0]


def test_of_racing_claims_one_takes_the_approval(stack):
    agent = stack.agent()
    row = stack.person().answers(agent.files("Pay the invoice", options=["approve", "deny"]), "approve")
    callers = enumerate(at_each_door(stack, agent, 10))
    replies = at_once(
        [partial(one.post, f"/blockers/{row.id}/close", {"claim": f"c{n}"}) for n, one in callers]
    )
    assert statuses(replies) == {200: 1, 409: 9}


def test_an_answer_is_either_undone_or_collected(stack):
    agent, person = at_each_door(stack, stack.agent(), 2)[1], stack.person()
    session = stack.signed_in(person)
    for number in range(10):
        row = person.answers(agent.files(f"Delete backup {number}?", options=["delete", "keep"]), "delete")
        undo = partial(session.post, f"/b/{row.id}/undo", data={"revision": row.revision})
        _, seen = at_once([undo, partial(agent.reads, row)])
        stored = person.reads(row)
        assert (seen.verdict, stored.status) in {("delete", "answered"), (None, "open")}
        assert events(stack, row, "undone") + events(stack, row, "collected") == 1

    row = person.answers(agent.files("Delete the last backup?"), "done")
    session.post(f"/b/{row.id}/undo", data={"revision": row.revision})
    assert agent.reads(row).status == "open"


def test_the_limit_of_open_rows_holds_against_a_burst(stack):
    agent = stack.agent()
    callers = enumerate(at_each_door(stack, agent, 2 * OPEN_LIMIT))
    replies = at_once([partial(one.post, "/blockers", {"action": f"Fix test {n}"}) for n, one in callers])
    assert statuses(replies) == {201: OPEN_LIMIT, 429: OPEN_LIMIT}
    assert len(agent.lists()) == OPEN_LIMIT
