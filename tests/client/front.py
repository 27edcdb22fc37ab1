"""A proxy on a port of our own, which can misbehave in the ways that real ones and real networks do."""

import http.client
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

BAD_GATEWAY = (502, {"Content-Type": "text/html"}, b"<html><h1>502 Bad Gateway</h1></html>")
NOT_FOUND_PAGE = (404, {"Content-Type": "text/plain"}, b"404 page not found")
HANG_UP, LOSE_REPLY, STAY_SILENT = "hang up", "lose the reply", "stay silent"


class Front:
    """Passes requests on to `upstream`. `fault` is a name above, a reply, or a function giving one."""

    def __init__(self, upstream=None):
        self.upstream = upstream
        self.fault = None
        self.requests = []
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.front = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def go_away(self):
        self.fault = HANG_UP

    def come_back(self):
        self.fault = None

    def once(self, fault, *, path):
        """Misbehave for the next request whose path ends so."""
        pending = [fault]
        self.fault = lambda request: pending.pop() if pending and request.path.endswith(path) else None

    def seen(self, fragment):
        return [request for request in self.requests if fragment in request.path]

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def relay(self):
        front = self.server.front
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = front.fault(self) if callable(front.fault) else front.fault
        self.is_answered = False
        front.requests.append(self)
        if fault == STAY_SILENT:
            front.closing.wait()
        elif fault in (None, LOSE_REPLY):
            with suppress(OSError, http.client.HTTPException):
                reply = self.ask_upstream(front.upstream)
                self.is_answered = True
                if fault is None:
                    self.reply(*reply)
        elif fault != HANG_UP:
            self.reply(*fault)

    do_GET = do_POST = do_PATCH = relay

    def ask_upstream(self, url):
        headers = {name: value for name, value in self.headers.items() if name != "Host"}
        connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)
        try:
            connection.request(self.command, self.path, self.body or None, headers)
            reply = connection.getresponse()
            kept = {
                name: value for name in ("Content-Type", "Retry-After") if (value := reply.getheader(name))
            }
            return reply.status, kept, reply.read()
        finally:
            connection.close()

    def reply(self, status, headers, body):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
