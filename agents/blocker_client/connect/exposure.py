"""Whether this user can read the inbox's data folder, which would let its agents answer themselves.

The inbox is told who asks, and says only yes or no: an agent has no need to learn where the folder is.
"""

from __future__ import annotations

import hashlib
import os
import socket
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from blocker_client.connect import rpc
from blocker_client.errors import BlockerError
from blocker_client.settings import REQUEST_TIMEOUT, Settings
from blocker_client.transport import Transport

_USUAL_PLACES = ("~/.local/share", "~/Library/Application Support", "~/AppData/Local")


def can_read_data_folder(settings: Settings, *, ask_inbox: bool) -> bool:
    if ask_inbox and sys.platform != "win32":
        asker = {"machine": _this_machine(), "user": os.geteuid(), "groups": [os.getegid(), *os.getgroups()]}
        with suppress(BlockerError):
            transport = Transport(settings, timeout=REQUEST_TIMEOUT)
            result = rpc.send(transport, rpc.request_for("blocker-inbox/exposure", asker)).get("result")
            if isinstance(result, dict) and result.get("readable"):
                return True
    # An inbox that is away, older or in a container cannot tell.
    return urlsplit(settings.url).hostname in ("localhost", "127.0.0.1", "::1") and _finds_a_data_folder()


def _this_machine() -> str:
    """As the inbox works it out. Containers share a boot id, but not a host name."""
    boot = Path("/proc/sys/kernel/random/boot_id")
    return hashlib.sha256(
        os.fsencode(socket.gethostname()) + (boot.read_bytes() if boot.exists() else b"")
    ).hexdigest()


def _finds_a_data_folder() -> bool:
    places = filter(None, (os.environ.get("XDG_DATA_HOME"), *_USUAL_PLACES))
    folders = [os.environ.get("INBOX_DATA_DIR"), *(os.path.join(each, "blocker-inbox") for each in places)]
    return any(
        os.access(os.path.join(os.path.expanduser(folder), name), os.R_OK)
        for folder in filter(None, folders)
        for name in ("inbox.sqlite3", ".env")
    )
