import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from inbox.serving import wsgi

SCOPE = {"method": "GET", "path": "/", "query_string": b"", "http_version": "1.1", "headers": []}
PIECE = b"x" * 200_000


class Export:
    streaming = True

    def __init__(self):
        self.made, self.closed = 0, False

    def __call__(self, environ, start_response):
        start_response("200 OK", [])
        return self

    def __iter__(self):
        while self.made < 50:
            self.made += 1
            yield PIECE

    def close(self):
        self.closed = True


@pytest.mark.parametrize("leaves_after", [3, None])
def test_a_long_body_is_sent_as_it_is_made_and_dropped_when_its_client_leaves(leaves_after):
    export, ahead, sent = Export(), [], []

    async def download(pool):
        left = asyncio.Event()

        async def send(message):
            if message.get("body"):
                sent.append(message["body"])
                ahead.append(export.made - len(sent))
            if len(sent) == leaves_after:
                left.set()

        reply = await asyncio.wrap_future(wsgi.submit(export, pool, SCOPE, b"", {}))
        await reply.send_to(send, left.wait)

    with ThreadPoolExecutor(2) as pool:
        asyncio.run(download(pool))
    assert (set(ahead), set(sent), export.closed) == ({0}, {PIECE}, True)
    assert len(sent) in ((3, 4) if leaves_after else (50,))
