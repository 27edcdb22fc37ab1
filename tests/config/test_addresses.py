"""The addresses of PostgreSQL and Redis."""

import pytest
from kombu import Connection

from inbox.celery import _checking_certificates, redis_trouble
from inbox.config import readers
from tests.support.certificates import self_signed
from tests.support.live import LiveInbox
from tests.support.processes import eventually
from tests.support.services import Redis


@pytest.mark.parametrize(
    ("servers", "hosts", "ports"),
    [
        ("one:5433,two:5434", "one,two", "5433,5434"),
        ("one,two", "one,two", "5432,5432"),
        ("[::1]:6432,two", "::1,two", "6432,5432"),
    ],
)
def test_a_database_url_may_list_hosts(servers, hosts, ports):
    read = readers.database_settings(f"postgresql://me:a,b%40c@{servers}/inbox?sslmode=require")
    assert [read[name] for name in ("HOST", "PORT", "PASSWORD", "NAME")] == [hosts, ports, "a,b@c", "inbox"]
    assert read["OPTIONS"] == {"sslmode": "require", "target_session_attrs": "read-write"}


def test_a_comma_in_a_password_lists_no_hosts():
    read = readers.database_settings("postgres://me:a,b@one/inbox")
    assert (read["HOST"], read["PASSWORD"], read.get("OPTIONS")) == ("one", "a,b", None)


@pytest.mark.parametrize("servers", ["one,", "one:x,two"])
def test_a_bad_list_of_hosts_is_refused(servers):
    with pytest.raises(ValueError, match="must be postgres://"):
        readers.database_url(f"postgres://me@{servers}/inbox")


@pytest.mark.slow
def test_the_certificate_of_redis_is_checked(tmp_path):
    certificate, key = self_signed(tmp_path)

    def trouble(url):
        try:
            with Connection(_checking_certificates(url)) as broker:
                broker.ensure_connection(max_retries=0)
        except Exception as error:
            return redis_trouble(error)
        return ""

    with Redis(tmp_path, tls=(certificate, key)) as redis:
        trusting = f"{redis.url}?ssl_ca_certs={certificate}"
        assert trouble(trusting) == trouble(f"{redis.url}?ssl_cert_reqs=none") == ""
        assert "mismatch" in trouble(trusting.replace("127.0.0.1", "localhost"))
        inbox = LiveInbox(tmp_path, INBOX_REDIS_URL=redis.url)
        inbox._copy_migrated_database()
        try:
            worker = inbox.process("worker").launch()
            said = inbox.run("doctor").stdout
            eventually(lambda: "?ssl_ca_certs=/path/to/ca.pem" in worker.output)
        finally:
            inbox.close()
    assert "CERTIFICATE_VERIFY_FAILED" in said
    assert "?ssl_ca_certs=" in said
