"""Reading and replacing a file that another program may be editing."""

from __future__ import annotations

import os
import shutil
import stat
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

from blocker_client.statefile.model import StateFileError

MAX_BYTES = 5_000_000
_SETTLING = 0.3


class Changed(StateFileError):
    """The file is no longer what was read."""

    def __init__(self) -> None:
        super().__init__("the file kept changing during the sync, so it was left as it is. Sync again.")


def read(path: Path) -> bytes:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise StateFileError("this is not a regular file.")
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise StateFileError("the file does not exist.") from None
    except OSError as error:
        raise StateFileError(f"the file cannot be read: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise StateFileError(f"the file is larger than the limit of {MAX_BYTES // 1_000_000} MB.")
    return data


def confirm(path: Path, data: bytes) -> None:
    """Make sure that what was read is the whole file, and not the first half of someone's save."""
    with suppress(OSError):
        age = time.time() - path.stat().st_mtime
        if abs(age) < _SETTLING:
            time.sleep(_SETTLING - max(age, 0))
    if read(path) != data:
        raise Changed


def replace(path: Path, *, old: bytes, new: bytes) -> None:
    """Put `new` in place in one step, unless the file no longer holds `old`. `path` is not a symlink."""
    draft = path.with_name(f".blocker-{uuid.uuid4().hex[:12]}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(new)
            file.flush()
            os.fsync(file.fileno())
        _copy_ownership(path, draft)
        with path.open("rb", buffering=0) as original:
            if original.read() != old or not os.path.samestat(os.fstat(original.fileno()), path.stat()):
                raise Changed
            if sys.platform == "win32":
                original.close()  # Windows replaces no file that is open
            os.replace(draft, path)
            if original.closed:
                return
            # A write that slipped in after the comparison went to the old file, which is still open here.
            original.seek(0)
            if original.read() != old:
                time.sleep(_SETTLING)
                original.seek(0)
                replace(path, old=new, new=original.read())
                raise Changed
    except FileNotFoundError:
        raise Changed from None
    except OSError as error:
        raise StateFileError(f"the answers cannot be written back: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _copy_ownership(path: Path, draft: Path) -> None:
    theirs, ours = path.stat(), draft.stat()
    if sys.platform != "win32" and (theirs.st_uid, theirs.st_gid) != (ours.st_uid, ours.st_gid):
        try:
            os.chown(draft, theirs.st_uid, theirs.st_gid)
        except PermissionError:
            raise StateFileError(
                "the answers cannot be written back without changing the file's owner. Sync as its owner."
            ) from None
    shutil.copystat(path, draft)
    os.utime(draft)
