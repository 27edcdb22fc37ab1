"""A loopback relay in front of the inbox, so that an outage does not need a server to restart."""

import contextlib
import select
import socket
import socketserver
import threading


class Line(socketserver.ThreadingTCPServer):
    """`calls` counts the connections. While `is_cut`, each is dropped unanswered."""

    daemon_threads = True

    def __init__(self, port, inbox_port):
        super().__init__(("127.0.0.1", port), _Relay)
        self.port, self.inbox_port = port, inbox_port
        self.is_cut, self.calls = False, 0
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        self.server.calls += 1
        if self.server.is_cut:
            return
        with (
            socket.create_connection(("127.0.0.1", self.server.inbox_port)) as inbox,
            contextlib.suppress(OSError),
        ):
            other = {self.request: inbox, inbox: self.request}
            while True:
                source = select.select(list(other), [], [])[0][0]
                if not (chunk := source.recv(65536)):
                    return
                other[source].sendall(chunk)
