"""Filings, repeats and lists a second on PostgreSQL with two workers, beside Alerta in the same set-up."""

import secrets
import subprocess
import sys
from pathlib import Path
from typing import Any

import httpx
import psycopg

from bench.figures import Figure
from bench.inboxes import many_agents, running_inbox, stock
from bench.load import OUTPUT, UNIQUE, Load, filing, rates
from tests.support.live import clean_environment
from tests.support.processes import Process, accepts_connections, free_port
from tests.support.services import Postgres

ROWS = 10_000
_PACKAGES = ("alerta-server==9.1.0", "Flask==3.1.3", "gunicorn==27.0.1", "psycopg2-binary==2.9.13")
_VENV = Path(sys.prefix) / "peer"


def measure() -> list[Figure]:
    with (
        Postgres(durable=True) as postgres,
        running_inbox(workers=2, INBOX_DATABASE_URL=postgres.new_database()) as inbox,
    ):
        agent = inbox.agent()
        stock(inbox, agent, open_rows=ROWS)
        ours, token = f"{inbox.url}/api/v1/blockers", [f"Bearer {agent.token}"]
        peer, key = _start_alerta(inbox, postgres.new_database())
        # Lists go first, while both sides hold the same number of rows.
        contests = {
            "Lists of 50": (Load(ours, token), Load(f"{peer}/alerts?status=open&page-size=50", key)),
            "Repeats": (Load(ours, token, filing("1")), Load(f"{peer}/alert", key, _alert("1"))),
            "New filings": (
                Load(ours, many_agents(inbox), filing()),
                Load(f"{peer}/alert", key, _alert(UNIQUE)),
            ),
        }
        results = {name: rates(*sides) for name, sides in contests.items()}
    return [
        Figure(
            f"{name}, PostgreSQL", a / b, "times Alerta's", at_least=4, detail=f"{a:.0f} and {b:.0f} a second"
        )
        for name, (a, b) in results.items()
    ]


def _alert(number: str) -> dict[str, Any]:
    return {
        "resource": f"order-{number}",
        "event": "refund",
        "environment": "Production",
        "service": ["shop"],
        "severity": "major",
        "text": filing(number)["action"],
        "rawData": OUTPUT,
        "attributes": {"missing": filing()["missing"], "options": "refund, deny"},
    }


def _start_alerta(inbox: Any, database: str) -> tuple[str, list[str]]:
    """Its address, and the Authorization header of a key."""
    programs, port, key = _installed(), free_port(), secrets.token_hex(20)
    settings = {
        "DATABASE_URL": database,
        "AUTH_REQUIRED": True,
        "SECRET_KEY": secrets.token_hex(32),
        "ADMIN_USERS": ["bench"],
    }
    settings_file = inbox.folder / "alerta.conf"
    settings_file.write_text("".join(f"{name} = {value!r}\n" for name, value in settings.items()))
    how = {"env": clean_environment(ALERTA_SVR_CONF_FILE=settings_file), "cwd": inbox.folder}
    subprocess.run(
        [programs / "alertad", "key", "-u", "bench", "-K", key], check=True, capture_output=True, **how
    )
    serve = [
        programs / "gunicorn",
        "-w2",
        f"-b127.0.0.1:{port}",
        "--no-control-socket",
        "alerta.app:create_app()",
    ]
    alerta = Process(
        serve, log=inbox.folder / "alerta.log", is_ready=lambda: accepts_connections(port), **how
    )
    inbox.processes.append(alerta.start())
    url, headers = f"http://127.0.0.1:{port}", {"Authorization": f"Key {key}"}
    httpx.post(
        f"{url}/alert", json=_alert("1"), headers=headers, timeout=60, trust_env=False
    ).raise_for_status()
    with psycopg.connect(database, autocommit=True) as connection:
        connection.execute(
            "INSERT INTO alerts SELECT copy.* FROM alerts, generate_series(2, %s) AS n, "
            "jsonb_populate_record("
            "alerts, jsonb_build_object('id', gen_random_uuid(), 'resource', 'stock-' || n)) AS copy",
            [ROWS],
        )
        connection.execute("VACUUM ANALYZE")
    return url, [headers["Authorization"]]


def _installed() -> Path:
    """Alerta gets an environment of its own, inside ours."""
    programs = _VENV / "bin"
    if not (programs / "gunicorn").exists():
        subprocess.run([sys.executable, "-m", "venv", _VENV], check=True)
        subprocess.run([programs / "pip", "install", "--quiet", *_PACKAGES], check=True, stdout=sys.stderr)
    return programs
