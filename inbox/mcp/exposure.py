"""Tells `blocker setup` whether its user can read the data folder, without saying where that is."""

import hashlib
import os
import socket
import stat
from pathlib import Path
from typing import Any

from inbox.config import current

METHOD = "blocker-inbox/exposure"


def is_readable_by(asker: dict[str, Any]) -> bool:
    """By the owners and modes alone. Access lists and `sudo` are not seen."""
    user, groups = asker.get("user"), asker.get("groups")
    if asker.get("machine") != _this_machine() or not isinstance(groups, list):
        return False

    def may(path: Path, others_bit: int) -> bool:
        found = path.stat()
        bit = others_bit << 3 if found.st_gid in groups else others_bit
        return user in (0, found.st_uid) or bool(found.st_mode & bit)

    folder = current().data_dir.resolve()
    return all(may(each, stat.S_IXOTH) for each in (folder, *folder.parents)) and any(
        file.is_file() and may(file, stat.S_IROTH) for file in folder.iterdir()
    )


def _this_machine() -> str:
    """As the client works it out. Containers share a boot id, but not a host name."""
    boot = Path("/proc/sys/kernel/random/boot_id")
    return hashlib.sha256(
        os.fsencode(socket.gethostname()) + (boot.read_bytes() if boot.exists() else b"")
    ).hexdigest()
