import asyncio
import json
import signal
import threading
from types import SimpleNamespace

import pytest

from blocker_client import Client
from tests.client.front import BAD_GATEWAY, LOSE_REPLY
from tests.client.shell import start
from tests.support.processes import eventually

DEPLOY = ("ask", "Deploy 4.2", "--kind", "policy", "--option", "approve", "--option", "hold")
FIELDS = {"kind": "policy", "options": ["approve", "hold"]}


@pytest.mark.parametrize(
    ("word", "flags", "status"),
    [
        ("approve", [], 0),
        ("hold", [], 5),
        ("hold", ["--approve", "HOLD"], 0),
        ("approve", ["--approve", "hold"], 5),
    ],
)
def test_ask_prints_only_the_word_and_closes_the_row(blocker, agent, person, meanwhile, word, flags, status):
    meanwhile(lambda: person.answers(person.sees(1)[0], word, note="After lunch"))
    result = blocker(*DEPLOY, *flags)
    assert (result.status, result.out) == (status, f"{word}\n")
    assert "After lunch" in result.err
    assert [(row.status, row.close_reason) for row in agent.list(status="all")] == [("closed", "acted")]


@pytest.mark.parametrize(
    ("ending", "said"),
    [
        (lambda agent, person, number: person.sends_back(number, "approve what?"), "sent back"),
        (lambda agent, person, number: agent.close(number), "withdrawn"),
        (lambda agent, person, number: agent.report_check(number, passed=True), "check"),
    ],
)
def test_a_row_that_ends_without_a_verdict_is_exit_4(blocker, agent, person, meanwhile, ending, said):
    meanwhile(lambda: ending(agent, person, person.sees(1)[0]))
    assert said in blocker("ask", "Rotate the key").failed(4)


def test_silence_is_exit_3_and_leaves_the_row_open(blocker, agent):
    assert "still open" in blocker(*DEPLOY, "--timeout", "0.1").failed(3)
    assert len(agent.list()) == 1


def test_a_spooled_question_is_exit_3_and_is_not_lost(blocker, agent, front):
    front.go_away()
    assert "has not reached the inbox" in blocker(*DEPLOY, "--timeout", "0").failed(3)
    front.come_back()
    assert [row.action for row in agent.list()] == ["Deploy 4.2"]


def test_a_text_that_reads_as_help_does_not_approve(blocker):
    assert blocker("ask", "-h", "--kind", "policy").status == 2


def test_of_many_callers_on_one_row_only_one_gets_the_approval(agent, person, meanwhile):
    asking = [meanwhile(lambda: Client().ask("Deploy 4.2", **FIELDS)) for _ in range(5)]
    (number,) = person.sees(1)
    eventually(lambda: agent.get(number).repeats == 4)
    person.answers(number, "approve")
    rows = [future.result() for future in asking]
    assert sorted((row.verdict or "", row.spent_verdict or "") for row in rows) == [
        *[("", "approve")] * 4,
        ("approve", ""),
    ]


def test_a_used_approval_is_not_given_again(blocker, agent, person, meanwhile):
    meanwhile(lambda: person.answers(person.sees(1)[0], "approve"))
    number = str(json.loads(blocker(*DEPLOY, "--idempotency-key", "k", "--json").ok())["id"])
    assert "used up" in blocker(*DEPLOY, "--idempotency-key", "k").failed(4)
    assert "used up" in blocker("wait", number).failed(4)
    assert json.loads(blocker("wait", number, "--json").out)["verdict"] is None
    blocker(*DEPLOY, "--timeout", "0").failed(3)


def test_a_decline_is_given_to_every_caller(blocker, agent, person, meanwhile):
    meanwhile(lambda: person.answers(person.sees(1)[0], "decline"))
    results = [blocker("ask", "Buy the domain") for _ in range(2)]
    assert [(result.status, result.out) for result in results] == [(5, "decline\n")] * 2


def test_the_approval_of_a_changed_question_goes_to_the_caller_who_changed_it(agent, person):
    old = agent.file("Deploy 4.2", key="deploy", **FIELDS)
    new = agent.file("Deploy 4.3", key="deploy", **FIELDS)
    person.answers(new.id, "approve", revision=new.revision)
    assert agent.take(old).verdict is None
    assert agent.take(new).verdict == "approve"


def test_a_claim_whose_reply_was_lost_still_gives_the_approval(agent, person, front):
    row = agent.file("Deploy 4.2", **FIELDS)
    person.answers(row.id, "approve")
    front.once(LOSE_REPLY, path="/close")
    assert agent.take(row, 0).verdict == "approve"
    assert len(front.seen("/close")) == 2


def test_wait_only_reads_unless_it_is_told_to_close(blocker, agent, person):
    row = agent.file("Deploy 4.2", **FIELDS)
    person.answers(row.id, "approve")
    assert [blocker("wait", str(row.id)).ok() for _ in range(2)] == ["approve", "approve"]
    assert [blocker("wait", str(row.id), "--close").status for _ in range(2)] == [0, 4]


@pytest.mark.parametrize("fault", [BAD_GATEWAY, (404, {}, b"404 page not found")])
def test_a_wait_rides_out_a_proxys_error_pages(agent, person, front, meanwhile, fault):
    row = agent.file("Deploy 4.2", **FIELDS)
    front.fault = fault
    waiting = meanwhile(lambda: agent.take(row))
    eventually(lambda: len(front.seen("wait=")) >= 2)
    person.answers(row.id, "hold")
    front.come_back()
    assert waiting.result().verdict == "hold"


@pytest.mark.parametrize("ending", ["stop", "kill"])
@pytest.mark.slow
def test_a_wait_rides_out_a_server_restart(agent, person, live, meanwhile, ending):
    waiting = meanwhile(lambda: Client(live.url).ask("Deploy 4.2", **FIELDS))
    (number,) = person.sees(1)
    getattr(live.web, ending)()
    live.web.start()
    person.answers(number, "approve")
    assert waiting.result().verdict == "approve"


def test_the_contracts_two_lines_work_through_an_outage(agent, person, front, meanwhile):
    front.go_away()
    row = Client().file(
        "Approve the price change", kind="policy", options=["ship", "hold"], recommended="hold"
    )
    assert Client().wait(row.id, timeout=0).spooled
    waiting = meanwhile(lambda: Client().wait(row.id, timeout=60))
    front.come_back()
    person.answers(person.sees(1)[0], "ship")
    assert (waiting.result().verdict, waiting.result().repeats, agent.flush().kept) == ("ship", 0, 0)


@pytest.mark.slow
def test_ctrl_c_approves_nothing_and_a_killed_ask_collects_its_answer_when_run_again(
    blocker, agent, person, live
):
    with start("blocker", *DEPLOY, BLOCKER_URL=live.url) as asking:
        while "Waiting for" not in asking.stderr.readline():
            assert asking.poll() is None
        asking.send_signal(signal.SIGINT)
        assert (asking.wait(30), asking.stdout.read()) == (130, "")
    person.answers(person.sees(1)[0], "approve")
    assert blocker(*DEPLOY, "--timeout", "10").ok() == "approve"


def test_many_async_waits_run_at_once(agent, person):
    async def story():
        asking = [asyncio.create_task(agent.ask_async(f"Deploy service {n}", **FIELDS)) for n in range(10)]
        for number in await asyncio.to_thread(person.sees, 10):
            await asyncio.to_thread(person.answers, number, "approve", note=f"note {number}")
        return await asyncio.gather(*asking)

    assert all((row.verdict, row.note) == ("approve", f"note {row.id}") for row in asyncio.run(story()))


def test_a_cancelled_async_ask_ends_its_thread_and_leaves_the_row_open(agent, front):
    async def story():
        asking = asyncio.create_task(agent.ask_async("Deploy 4.2", **FIELDS))
        await asyncio.to_thread(eventually, lambda: front.seen("wait="))
        asking.cancel()
        await asyncio.gather(asking, return_exceptions=True)

    asyncio.run(story())
    eventually(lambda: not any(t.name.startswith("blocker-wait") for t in threading.enumerate()))
    assert not front.seen("wait=")[-1].is_answered
    (row,) = agent.list()
    assert asyncio.run(agent.wait_async(row.id, 0)).status == "open"


def test_behind_a_proxy_that_drops_idle_requests_the_polls_get_shorter(
    agent, person, front, monkeypatch, caplog
):
    row, clock = agent.file("Rotate the key"), SimpleNamespace(monotonic=lambda: 0.0)
    monkeypatch.setattr("blocker_client.waiting.time", clock)

    def drop_after_30_seconds(request):
        if "wait=" not in request.path:
            return None
        if not request.path.endswith("wait=25"):
            clock.monotonic = lambda: 30.0
            return BAD_GATEWAY
        person.answers(row.id, "done")
        return None

    front.fault = drop_after_30_seconds
    assert agent.wait(row.id).verdict == "done"
    first, second = (int(request.path.partition("wait=")[2]) for request in front.seen("wait="))
    assert (40 <= first <= 50, second) == (True, 25)
    assert caplog.text == ""
