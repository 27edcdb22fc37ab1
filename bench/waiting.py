"""Thousands of agents waiting on one embedded process, and how soon a verdict wakes one."""

import asyncio
import gc
import itertools
import json
import random
import re
import resource
import time
from contextlib import ExitStack, closing
from typing import Any

import psutil

from bench.figures import Figure, percentile
from bench.inboxes import running_inbox, stock

MEGABYTES_FOR = {5_000: 250, 10_000: 300}
MILLISECONDS_FOR = {5_000: 100, 10_000: 250}
VERDICTS_FOR = {5_000: 200, 10_000: 1_000}
# The larger crowd's verdicts so take 50 seconds, in which every wait runs out and is renewed.
_SECONDS_APART = 0.05
_GIVE_UP_SECONDS = 300
_ARRIVING_TOGETHER = 250


def measure() -> list[Figure]:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with running_inbox() as inbox, ExitStack() as afterwards:
        # This process's own collections, over thousands of connections, would be timed as the server's.
        gc.disable()
        afterwards.callback(gc.enable)
        agent = inbox.agent()
        stock(inbox, agent, open_rows=max(MEGABYTES_FOR) + sum(VERDICTS_FOR.values()))
        return asyncio.run(asyncio.wait_for(_measure(inbox, agent, inbox.person()), _GIVE_UP_SECONDS))


async def _measure(inbox: Any, agent: Any, person: Any) -> list[Figure]:
    server, chance = psutil.Process(inbox.web.child.pid), random.Random(1)
    waiting: dict[int, asyncio.Task[float]] = {}
    rows, figures = itertools.count(1), []

    def start_waiting() -> None:
        row = next(rows)
        waiting[row] = asyncio.create_task(_wait(inbox.port, agent.token, row, chance.randint(40, 50)))

    for count, megabytes in MEGABYTES_FOR.items():
        while len(waiting) < count:
            for _ in range(min(_ARRIVING_TOGETHER, count - len(waiting))):
                start_waiting()
            while await asyncio.to_thread(_waiters, inbox, person) < len(waiting) - _ARRIVING_TOGETHER // 2:
                await asyncio.sleep(0.5)
        delays = []
        for row in chance.sample(sorted(waiting), VERDICTS_FOR[count]):
            sent = await asyncio.to_thread(_answer, person, row)
            delays.append((await waiting.pop(row) - sent) * 1000)
            start_waiting()
            await asyncio.sleep(sent + _SECONDS_APART - time.perf_counter())
        memory, threads = server.memory_info().rss / 1e6, server.num_threads()
        name = f"{count:,} waiting agents"
        spread = f"median {percentile(delays, 0.5):.0f} ms, slowest {max(delays):.0f} ms"
        figures += [
            Figure(f"{name}: memory", memory, "MB", at_most=megabytes),
            Figure(f"{name}: threads", threads, "", at_most=29),
            Figure(
                f"{name}: wake-up at p99",
                percentile(delays, 0.99),
                "ms",
                at_most=MILLISECONDS_FOR[count],
                detail=spread,
            ),
        ]
    for task in waiting.values():
        task.cancel()
    return figures


def _answer(person: Any, row: int) -> float:
    """The wake-up is timed from the sending of the verdict, so it includes storing it."""
    sent = time.perf_counter()
    person.answers(row, "deny")
    return sent


def _waiters(inbox: Any, person: Any) -> float:
    return float(
        re.findall(r"^inbox_waiters (.+)", inbox.http.get("/metrics", headers=person.headers).text, re.M)[0]
    )


async def _wait(port: int, token: str, row: int, seconds: int) -> float:
    """Waits as the client does, on a new connection each time. Returns when it was woken."""
    headers = f"Host: bench\r\nAuthorization: Bearer {token}"
    request = f"GET /api/v1/blockers/{row}?wait={seconds} HTTP/1.1\r\n{headers}\r\n\r\n".encode()
    while True:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        with closing(writer):
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
            if json.loads(body)["verdict"]:
                return time.perf_counter()
