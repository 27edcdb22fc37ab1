"""PostgreSQL and Redis, started on loopback from what is installed."""

import glob
import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from tests.support.processes import Process, accepts_connections, free_port

# False during a test of the quick set, so that a missing mark shows even where everything is installed.
programs_are_allowed = True


def installed(*names, package, also_in=()):
    """The path of the first of these programs that is there. Without one, the test is skipped."""
    if not programs_are_allowed:
        pytest.fail(f"This test runs {names[0]}, so it needs @pytest.mark.slow.")
    path = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin", *also_in])
    for name in names:
        if found := shutil.which(name, path=path):
            return found
    pytest.skip(f"{names[0]} is not installed: apt-get install {package}")


class Postgres(Process):
    """A cluster of its own. With `durable`, it keeps the stock fsync settings."""

    def __init__(self, *, durable=False):
        folders = sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True)
        programs = Path(installed("initdb", package="postgresql", also_in=folders)).resolve().parent
        self.folder = Path(tempfile.mkdtemp(prefix="inbox-postgres-"))
        self.port = free_port()
        self._names = (f"inbox_{number}" for number in itertools.count())
        # PostgreSQL refuses to run as root.
        owner = {"user": "postgres", "cwd": self.folder} if os.geteuid() == 0 else {}
        if owner:
            shutil.chown(self.folder, "postgres")
        data = self.folder / "data"
        initdb = [programs / "initdb", "-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8"]
        subprocess.run([*initdb, "--no-locale", "--no-sync"], check=True, capture_output=True, **owner)
        options = ["-h", "127.0.0.1", "-p", self.port, "-k", "", *([] if durable else ["-F"])]
        super().__init__(
            [programs / "postgres", "-D", data, *options],
            log=self.folder / "log",
            is_ready=self._answers,
            stop_signal=signal.SIGINT,
            **owner,
        )

    def url(self, name="postgres"):
        return f"postgres://postgres@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        """Returns its URL."""
        name = next(self._names)
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _answers(self):
        try:
            psycopg.connect(self.url(), connect_timeout=5).close()
        except psycopg.OperationalError:
            return False
        return True

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)


class Redis(Process):
    """It saves nothing, so it comes back empty from a restart."""

    def __init__(self, folder):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        program = installed("redis-server", "valkey-server", package="redis-server")
        super().__init__(
            [program, "--bind", "127.0.0.1", "--port", self.port, "--save", "", "--dir", folder],
            log=Path(folder) / "redis.log",
            is_ready=lambda: accepts_connections(self.port),
        )

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
