import contextlib
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest

from tests.support.callers import open_wait
from tests.support.live import LiveInbox
from tests.support.processes import accepts_connections, eventually

WAITERS_ELSEWHERE = (
    "from django.utils.timezone import now; from inbox.operations.metrics import waiters_elsewhere;"
    "print(waiters_elsewhere(now()))"
)


def waiters(inbox, person):
    return float(inbox.http.get("/metrics", headers=person.headers).text.rpartition("inbox_waiters ")[2])


def reply_on(connection):
    with connection, connection.makefile(encoding="utf-8") as reply:
        return reply.read()


@pytest.fixture(scope="module")
def inbox(tmp_path_factory):
    with LiveInbox(tmp_path_factory.mktemp("waits")) as running:
        yield running


@contextlib.contextmanager
def outlasted_by_an_earlier_wait(inbox, agent, person):
    """A full-length wait begins first and is still parked afterwards, so no wait inside ran that long."""
    with open_wait(inbox.port, agent, agent.files("Something else")):
        eventually(lambda: waiters(inbox, person) == 1)
        yield
        assert waiters(inbox, person) == 1
    eventually(lambda: waiters(inbox, person) == 0)


@pytest.mark.parametrize("ending", ["answered", "returned", "closed"])
def test_whatever_settles_a_row_wakes_its_waiter(inbox, ending):
    agent, person = inbox.agent(), inbox.person()
    row = agent.files("Ship it?")
    with outlasted_by_an_earlier_wait(inbox, agent, person), ThreadPoolExecutor() as pool:
        waiting = pool.submit(agent.reads, row, wait=50)
        eventually(lambda: waiters(inbox, person) == 2)
        {
            "answered": lambda: person.answers(row, "done"),
            "returned": lambda: person.sends_back(row, "No"),
            "closed": lambda: agent.closes(row),
        }[ending]()
        assert waiting.result().status == ending


def test_a_question_back_ends_one_wait_and_the_next_one_parks(inbox):
    agent, person = inbox.agent(), inbox.person()
    row = agent.files("Ship it?")
    with outlasted_by_an_earlier_wait(inbox, agent, person), ThreadPoolExecutor() as pool:
        for step, guidance in ((person.says, "reply"), (person.answers, "act")):
            waiting = pool.submit(agent.reads, row, wait=50)
            eventually(lambda: waiters(inbox, person) == 2)
            step(row, "done")
            assert waiting.result().guidance == guidance
            eventually(lambda: waiters(inbox, person) == 1)


def test_an_answer_from_another_process_wakes_the_waiter(inbox):
    agent, person = inbox.agent(), inbox.person()
    row = agent.files("Ship it?")
    connection = open_wait(inbox.port, agent, row)
    eventually(lambda: waiters(inbox, person) == 1)
    inbox.python(
        "from inbox.blockers.actions.answering import give_verdict; from inbox.models import Person;"
        f"give_verdict(blocker_id={row.id}, word='done', revision=1, by=Person.objects.first(), via='web')"
    )
    assert '"verdict": "done"' in reply_on(connection)


def test_a_wait_that_runs_out_gives_the_row_as_it_is(inbox):
    agent = inbox.agent()
    row = agent.files("Ship it?")
    with outlasted_by_an_earlier_wait(inbox, agent, inbox.person()):
        reply = agent.get(f"/blockers/{row.id}", wait=0.3)
    assert reply.json() == row
    assert not [name for name in reply.headers if "park" in name]


def test_a_wait_that_runs_out_shows_what_changed_meanwhile(inbox):
    agent, person = inbox.agent(), inbox.person()
    row = agent.files("Ship it?")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(agent.reads, row, wait=3)
        eventually(lambda: waiters(inbox, person) == 1)
        agent.files("Ship it?")
        assert waiting.result() == row | {"repeats": 1}


def test_waiters_hold_no_threads_and_those_that_leave_collect_nothing(inbox):
    agent, person = inbox.agent(), inbox.person()
    row = agent.files("Ship it?")
    connections = [open_wait(inbox.port, agent, row) for _ in range(200)]
    eventually(lambda: waiters(inbox, person) == 200)
    assert psutil.Process(inbox.web.child.pid).num_threads() < 30
    for connection in connections:
        connection.close()
    eventually(lambda: waiters(inbox, person) == 0)
    person.answers(row, "done")
    assert person.reads(row).collected_at is None


@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_body_is_refused(inbox, chunked):
    body = b'{"action": "a", "missing": "' + b"x" * 3_000_000 + b'"}'
    reply = inbox.agent().post("/blockers", content=iter([body]) if chunked else body)
    assert (reply.status_code, reply.json()["field"]) == (413, "body")


def test_a_chunked_body_is_read(inbox):
    assert (
        inbox.agent().post("/blockers", content=iter([b'{"action"', b': "Help"}'])).json()["action"] == "Help"
    )


def test_clients_that_never_finish_their_bodies_hold_up_nobody(inbox):
    agent, stalled = inbox.agent(), [socket.create_connection(("127.0.0.1", inbox.port)) for _ in range(20)]
    for connection in stalled:
        connection.sendall(
            b"POST /api/v1/blockers HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{"
        )
    assert agent.files("Help").status == "open"
    for connection in stalled:
        connection.close()


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.slow
def test_sigterm_releases_the_waiters_and_ends_cleanly(tmp_path, workers):
    with LiveInbox(tmp_path, workers=workers) as inbox:
        agent, person = inbox.agent(), inbox.person()
        row = agent.files("Ship it?")
        connections = [open_wait(inbox.port, agent, row) for _ in range(20)]
        eventually(lambda: waiters(inbox, person) == 20)
        eventually(lambda: inbox.python(WAITERS_ELSEWHERE) == "20")
        assert inbox.web.stop() == 0
        assert all('"status": "open"' in reply_on(connection) for connection in connections)
        assert "Traceback" not in inbox.web.output
        with pytest.raises(httpx.TransportError):
            agent.reads(row)
        assert inbox.python(WAITERS_ELSEWHERE) == "0"


@pytest.mark.slow
def test_workers_give_up_the_port_when_their_parent_is_killed(tmp_path):
    with LiveInbox(tmp_path, workers=2) as inbox:
        inbox.web.child.kill()
        eventually(lambda: not accepts_connections(inbox.port))
        assert inbox.web.start().is_running
