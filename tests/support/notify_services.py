"""A real ntfy and a real SMTP server, on loopback."""

import json
import shutil
from collections import Counter
from pathlib import Path

import httpx
import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.processes import Process, accepts_connections, free_port
from tests.support.services import installed

_NTFY_BIN = str(Path(__file__).parents[2] / ".venv/ntfy/bin")


class Ntfy(Process):
    """As it comes, so it takes no attachments. The topic `locked` is closed to everyone."""

    def __init__(self, folder):
        self.port = free_port()
        if not (shutil.which("ntfy") or shutil.which("ntfy", path=_NTFY_BIN)):
            pytest.skip("ntfy is not installed: with micromamba on the PATH, run make .venv/.ntfy")
        settings = {
            "listen-http": f"127.0.0.1:{self.port}",
            "auth-file": str(folder / "users.db"),
            "auth-access": ["*:locked:deny"],
        }
        (config := folder / "server.yml").write_text(json.dumps(settings))
        super().__init__(
            [installed("ntfy", package="ntfy", also_in=[_NTFY_BIN]), "serve", "--config", config],
            log=folder / "log",
            is_ready=lambda: accepts_connections(self.port),
        )

    def notify_url(self, topics, more=""):
        return f"ntfy://127.0.0.1:{self.port}/{topics}?mode=private{more}"

    def messages(self, topic):
        lines = httpx.get(f"http://127.0.0.1:{self.port}/{topic}/json?poll=1", trust_env=False).text
        return [json.loads(line) for line in lines.splitlines()]


class MailServer:
    """`received` counts the mails of each name. `refusals` holds the reply for a name that it refuses."""

    PASSWORD = "s3cret"

    def __init__(self):
        self.received, self.refusals = Counter(), {}
        self.port = free_port()
        self._controller = Controller(
            self,
            hostname="127.0.0.1",
            port=self.port,
            server_hostname="mail.example",
            ready_timeout=60,
            authenticator=self._signs_in,
            auth_require_tls=False,
        )

    def notify_url(self, recipients, password=PASSWORD):
        return f"mailto://inbox:{password}@127.0.0.1:{self.port}?from=inbox@mail.example&{recipients}"

    def _signs_in(self, server, session, envelope, mechanism, given):
        return AuthResult(success=given.password.decode() == self.PASSWORD, handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if refusal := self.refusals.get(address.partition("@")[0]):
            return refusal
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.received.update(address.partition("@")[0] for address in envelope.rcpt_tos)
        return "250 OK"

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()
