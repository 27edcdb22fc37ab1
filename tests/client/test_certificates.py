"""A certificate that is not trusted is a wrong setting. One that has expired is an outage."""

import json
import ssl
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from blocker_client import Client, Refused
from blocker_client.cli import main


class Me(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"agent": "ada"}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def url(request, tmp_path):
    """Of a server whose own certificate, in `inbox.pem`, ends in so many days."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=localhost")
    ends = datetime.now(UTC) + timedelta(days=getattr(request, "param", 1))
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, ends - timedelta(days=9), ends)
    draft = draft.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "inbox.pem").write_bytes(draft.sign(key, hashes.SHA256()).public_bytes(pem) + secret)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "inbox.pem")
    with HTTPServer(("127.0.0.1", 0), Me) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"https://localhost:{server.server_port}"
        server.shutdown()


def test_login_fails_until_the_certificate_is_trusted(url, home, tmp_path, monkeypatch, capsys):
    assert main(["login", url, "--token", "bia_token"]) != 0
    said = capsys.readouterr().err
    assert ("SSL_CERT_FILE" in said, "Signed in" in said, list(home.iterdir())) == (True, False, [])
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "inbox.pem"))
    assert main(["login", url, "--token", "bia_token"]) == 0
    assert f"Signed in to {url} as ada" in capsys.readouterr().err


def test_each_filing_fails_aloud_and_is_kept_until_the_certificate_is_trusted(url, tmp_path):
    for action in ("Rotate the key", "Renew the domain"):
        with pytest.raises(Refused, match="is not trusted"):
            Client(url, "bia_token").file(action)
        assert any(action in path.read_text() for path in tmp_path.glob("**/spool/*.json"))


@pytest.mark.parametrize("url", [-1], indirect=True)
def test_a_filing_is_kept_while_a_trusted_certificate_has_lapsed(url, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "inbox.pem"))
    assert Client(url, "bia_token").file("Rotate the key").spooled
    assert main(["login", url, "--token", "bia_token"]) == 0
    assert "Signed in" not in capsys.readouterr().err
