"""Whether another user of this machine can read the data folder."""

import os
import tempfile
from pathlib import Path

import pytest

from blocker_client.connect.exposure import _this_machine
from inbox.mcp.exposure import is_readable_by


@pytest.mark.parametrize(
    ("mode", "asker", "readable"),
    [
        (0o700, {"user": os.geteuid()}, True),
        (0o700, {"user": 0}, True),
        (0o700, {}, False),
        (0o750, {}, False),
        (0o750, {"groups": [os.getegid()]}, True),
        (0o755, {}, True),
        (0o755, {"machine": "another"}, False),
        (0o755, {"groups": None}, False),
    ],
)
def test_owners_and_modes_decide(configure, mode, asker, readable):
    with tempfile.TemporaryDirectory(dir="/tmp") as name:  # pytest's own folder shuts other users out
        configure(data_dir=(folder := Path(name)))
        (folder / "inbox.sqlite3").touch()
        (folder / "inbox.sqlite3").chmod(0o644)
        folder.chmod(mode)
        assert is_readable_by({"machine": _this_machine(), "user": 54321, "groups": [], **asker}) == readable
