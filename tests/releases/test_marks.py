"""Release 0.1.0 kept small facts in the key-value table `inbox_mark`. Each kind reaches its typed place."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import psycopg
import pytest

from tests.releases.reading import unpacked
from tests.support.live import LiveInbox

AT = "2026-03-01 09:00:00+00:00"
JOBS = ["listening", "new-rows-notice", "reminder", "serving", "tick", "worker-tick"]
THROTTLES = ["asked-again-1-" + "f" * 64, "page-cap-1", "twilio-error-20003", "twilio-error-None"]
NOTICED_AT = ["2026-03-01T08:59:00.250000+00:00", "2026-03-01T08:59:30+00:00"]
MARKS = dict.fromkeys([*JOBS, *THROTTLES, "new-rows-since"], "") | {
    "serving": "http://10.0.0.5:8000",
    "team-rules": "Geprüft:\nnever on a Friday.",
    "digest": "2026-02-28",
    # A row is listed twice if it was lowered and raised again while it waited.
    "escalation-backlog": json.dumps({"version": 1, "waiting": [1, 1, 999999], "noticed_at": NOTICED_AT}),
    "result:notice:0123456789abcdef": "",
    "result:callback:1": "The receiver answered 410 Gone.",
    "callback-gone:1": "a" * 64,
    "waiters:00ff00ff00ff00ff": "20",
}
EXPECTED = {
    "InboxState": [[1, MARKS["team-rules"], MARKS["serving"], "2026-02-28", AT, ""]],
    "LastRun": [[job, AT] for job in JOBS],
    "PendingEscalation": [[1]],
    "ChannelResult": [["0123456789abcdef", AT, ""], ["1", AT, MARKS["result:callback:1"]]],
    "WaiterCount": [["00ff00ff00ff00ff", AT, 20]],
    "ThrottleHit": sorted(
        [[key, AT] for key in THROTTLES] + [["escalation-notice", at.replace("T", " ")] for at in NOTICED_AT]
    ),
    "Agent": [[1, "a" * 64]],
}
READ = """
import json
from inbox.models import *
whole = (InboxState, LastRun, PendingEscalation, ChannelResult, WaiterCount)
tables = [model.objects.values_list() for model in whole] + [
    ThrottleHit.objects.values_list("key", "at"),
    Agent.objects.exclude(gone_callback_hash="").values_list("pk", "gone_callback_hash"),
]
print(json.dumps({rows.model.__name__: sorted(rows) for rows in tables}, default=str))
"""
OLD_SCHEMA_WITH_A_BLOCKER = """
import django
django.setup()
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils.timezone import now
apps = MigrationExecutor(connection).migrate([("inbox", "0002_open_rows_of_an_agent")]).apps
agent = apps.get_model("inbox", "Agent").objects.create(name="atlas")
apps.get_model("inbox", "Blocker").objects.create(
    agent=agent, kind="policy", impact="CRITICAL", action="Go?", options=[{"word": "yes"}],
    filed_at=now(), created_at=now(),
)
"""


def released_database(path):
    with closing(sqlite3.connect(unpacked("0.1.0.sqlite3.gz", path))) as database, database:
        database.execute("DELETE FROM inbox_mark")
        insert = "INSERT INTO inbox_mark (name, text, at) VALUES (?, ?, '2026-03-01 09:00:00')"
        database.executemany(insert, MARKS.items())
    return path


def assert_every_mark_arrived(inbox):
    try:
        assert json.loads(inbox.python(READ)) == EXPECTED
    finally:
        inbox.close()


def test_an_upgrade_on_sqlite(tmp_path):
    released_database(tmp_path / "data" / "inbox.sqlite3")
    inbox = LiveInbox(tmp_path)
    inbox.command("migrate", "--verbosity=0")
    assert_every_mark_arrived(inbox)


def test_an_upgrade_on_postgres(tmp_path, postgres):
    url = postgres.new_database()
    inbox = LiveInbox(tmp_path, INBOX_DATABASE_URL=url)
    environment = inbox.env | {"DJANGO_SETTINGS_MODULE": "inbox.settings"}
    subprocess.run([sys.executable, "-c", OLD_SCHEMA_WITH_A_BLOCKER], env=environment, check=True)
    with psycopg.connect(url) as database:
        insert = f"INSERT INTO inbox_mark (name, text, at) VALUES (%s, %s, '{AT}')"
        database.cursor().executemany(insert, MARKS.items())
    inbox.command("migrate", "--verbosity=0")
    assert_every_mark_arrived(inbox)


@pytest.mark.parametrize("database", ["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def test_a_restore(tmp_path, request, database):
    settings = {}
    if database == "postgres":
        settings["INBOX_DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
    inbox = LiveInbox(tmp_path, **settings)
    assert inbox.run("restore", released_database(tmp_path / "backup")).returncode == 0
    assert_every_mark_arrived(inbox)
